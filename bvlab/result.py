"""A lab's result for a script or a notebook."""

import base64
import json
from dataclasses import replace
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

from bvlab import drawing
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import save_lesson, source_files
from engine.document.trimming import shared_json
from engine.export.best_estimator import best_estimator
from engine.export.csv_file import is_numbers_csv, numbers_csv
from engine.export.script import save_script
from engine.files import is_same_file, write_whole
from engine.labs.base.result import Result as LabResult
from engine.labs.diagnose.result import Diagnosis
from engine.messages import SetupError, SimulationError, folded, listed

_SUFFIXES = (".pdf", ".png", ".svg", ".html", ".json", ".csv", ".bvlab")


class Result:
    """It also has the attributes of the lab's result, such as `warnings` or a diagnosis's `advice`."""

    def __init__(self, step: Step, found: LabResult) -> None:
        self._step, self._found = step, found

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._found, name)

    def __repr__(self) -> str:
        return repr(self._found)

    def to_json(self) -> dict[str, Any]:
        """What `bvlab run --json` prints."""
        return self._found.to_json()

    def predictions(self) -> list[dict[str, Any]]:
        """A diagnosis's out-of-fold predictions, a record for each row. `row` counts from 1."""
        if not isinstance(self._found, Diagnosis):
            raise SetupError("lab", "only a diagnosis keeps its predictions.")
        return self._found.predictions()

    def best_estimator(self) -> Any:
        """A diagnosis's best remedy, unfitted, for the same X and y. Its own model, if none scored better."""
        if not isinstance(self._found, Diagnosis):
            raise SetupError("lab", "only a diagnosis tries remedies.")
        return best_estimator(self._found)

    def save(self, path: str | PathLike[str]) -> None:
        """In the format that the suffix names. For a diagnosis, .pdf is its report and .py its script."""
        file, found = Path(path), self._found
        suffix, known = file.suffix.lower(), (*_SUFFIXES, *[".py"] * isinstance(found, Diagnosis))
        if suffix not in known:
            raise SetupError("path", f"must end in one of {listed(known)}.")
        if any(is_same_file(file, source) for source in source_files(Lesson(steps=(self._step,)))):
            raise SetupError("path", f"that would overwrite {file.name}, which this result came from.")
        # A frame does not say which file it was read from.
        if suffix == ".csv" and file.is_file() and not is_numbers_csv(file):
            raise SetupError("path", f"that would overwrite {file.name}, which may be your table.")
        if suffix == ".bvlab":
            # A lesson holds no scorer, but it can name our metric of the same definition.
            setup, scorer = self._step.setup, getattr(self._step.setup, "scorer", None)
            setup = setup.changed(metric=scorer.twin.name) if scorer and scorer.twin else setup
            save_lesson(Lesson(steps=(replace(self._step, setup=setup),)), file)
        elif suffix == ".py" and isinstance(found, Diagnosis):
            save_script(found, file)
        elif suffix == ".json":
            write_whole(file, json.dumps(shared_json(found), indent=1).encode())
        elif suffix == ".csv":
            write_whole(file, numbers_csv(found))
        elif suffix == ".html":
            write_whole(file, f'<!doctype html><meta charset="utf-8">{self._html}'.encode(errors="replace"))
        else:
            write_whole(file, drawing.figure(self._step, found, suffix))

    def _repr_html_(self) -> str:
        return self._html

    @cached_property
    def _html(self) -> str:
        found = self._found
        words = " ".join(found.reading.sentences)
        parts = [f"<p>{escape(words)}</p>"]
        if isinstance(found, Diagnosis):
            parts = [
                f"<h3>{escape(found.headline)}</h3><p><b>{escape(found.advice)}</b></p>",
                f"<p>{escape(' '.join(dict.fromkeys((*found.details, *found.trust.in_full))))}</p>",
            ]
        parts += [f"<p>⚠ {escape(notice.text)}</p>" for notice in folded(n.shared for n in found.warnings)]
        has_table = isinstance(found, Diagnosis) or getattr(found, "contest", None)
        try:
            images = [base64.b64encode(png).decode() for png in drawing.pictures(self._step, found)]
            parts += [
                f'<img alt="Plots of this result" style="width:100%" src="data:image/png;base64,{image}">'
                for image in images
            ]
        except SimulationError as error:
            parts, has_table = [*parts, f"<p>{escape(str(error))}</p>"], True
        if has_table:
            parts.append(_table(found.table()))
        # MathJax would take a column's name with dollar signs for a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:1000px">{"".join(parts)}</div>'


def _table(rows: list[list[str]]) -> str:
    name_first = rows[0][-1] in ("model", "remedy")

    def line(tag: str, cells: list[str]) -> str:
        cells = [cells[-1], *cells[:-1]] if name_first else cells
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>"

    return f"<table>{line('th', rows[0])}{''.join(line('td', row) for row in rows[1:])}</table>"
