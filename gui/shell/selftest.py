"""`bvlab selftest`: whether this copy of the program is whole, and gets known answers right."""

import io
import lzma
import math
import sys
import tempfile
import traceback
import zipfile
from collections.abc import Callable
from contextlib import chdir, closing, redirect_stdout
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import NormalDist
from typing import Any

from PySide6.QtCore import QEventLoop, QSettings
from PySide6.QtGui import QFontInfo, QIcon, QPixmap
from PySide6.QtWidgets import QApplication

from engine import api
from engine.data.tables.opening import guess_data
from engine.document.exercise import Exercise, Response
from engine.document.gallery import GALLERY
from engine.document.lesson import Lesson, Step
from engine.document.lesson_file import BUILT_IN, find_lesson, find_step, load_lesson, save_lesson
from engine.execution.model_files import models_in
from engine.execution.pool import Pool
from engine.export.script import export_script
from engine.homework.copies import students_copy
from engine.homework.marking import mark_files
from engine.models import MODELS
from gui.export.figure import figure_bytes
from gui.export.offscreen import need_application, staged_view
from gui.export.slides import save_slides
from gui.export.web_page import save_page
from gui.glossary import define
from gui.lessons.maths import formula
from gui.shell.about import notices
from gui.shell.app import collect_garbage_here
from gui.shell.exceptions import shielded
from gui.shell.window import MainWindow
from gui.theme import font
from resources import ICON, MANUAL

_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_MODEL_FILE = """
import importlib.metadata, logging.config, scipy.fftpack
from joblib import Parallel, delayed
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

class Mine(LinearRegression): ...

importlib.metadata.version("scikit-learn")
Parallel(2)(map(delayed(abs), range(2)))
numbers = make_column_transformer(("passthrough", make_column_selector(dtype_include="number")))
model = make_pipeline(numbers.set_output(transform="pandas"), Mine())
"""


def run_checks() -> int:
    """Prints a line for each check, and returns how many failed."""
    need_application()
    collect_garbage_here()
    failed = 0
    for name, check in CHECKS.items():
        faults = _faults_of(check)
        failed += bool(faults)
        print(f"{'FAILED' if faults else 'ok':7}{name}", flush=True)
        for fault in faults:
            traceback.print_exception(fault)
    return failed


def _faults_of(check: Callable[[], None]) -> list[BaseException]:
    faults: list[BaseException] = []
    # Qt hands an exception in a slot or a paint event to this hook.
    previous, sys.excepthook = sys.excepthook, lambda _, error, __: faults.append(error)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        try:
            shielded(check)
        except Exception as error:  # Whatever is broken, the other checks still say how much.
            faults.append(error)
    sys.excepthook = previous
    return faults


def _expect(is_so: Any, what: str) -> None:
    if not is_so:
        raise AssertionError(f"Expected {what}.")


def _expect_near(found: float, known: float, tolerance: float) -> None:
    _expect(abs(found - known) <= tolerance, f"{known:.6g}, not {found:.6g}")


def _least_squares() -> None:
    """A line fitted to x² on [-1, 1] misses by 4/45, and its two coefficients each cost σ²/n."""
    data = {"f": "x^2", "low": -1, "high": 1, "sigma": 0.5, "n": 50, "design": "even"}
    found = api.run("tradeoff", {"data": data, "model.kind": "linear", "runs": 4000}).to_json()
    _expect_near(found["bias2"], 4 / 45, 0.001)
    _expect_near(found["variance"], 2 * 0.5**2 / 50, 0.001)


def _many_inputs() -> None:
    """Least squares on p normal inputs has no bias, and a variance that follows from the inverse Wishart."""
    data = {"kind": "multivariate", "n": 50, "p": 8, "sigma": 1}
    result = api.run("tradeoff", {"data": data, "model.kind": "linear", "sweep.values": [0], "runs": 1000})
    _expect_near(result.to_json()["bias2"], 0, 0.005)
    _expect_near(result.to_json()["variance"], 1 / 50 + (1 + 1 / 50) * 8 / (50 - 8 - 2), 0.02)
    _expect(figure_bytes(staged_view(Step("tradeoff", result.setup), result, None), ".png"), "its picture")


def _intervals() -> None:
    """With no mistake in n cases, both lower bounds have a closed form."""
    found = api.run("intervals", {"correct": 20, "total": 20, "level": 0.95}).to_json()
    _expect_near(found["wilson"][0], 20 / (20 + NormalDist().inv_cdf(0.975) ** 2), 1e-9)
    _expect_near(found["clopper_pearson"][0], 0.025 ** (1 / 20), 1e-9)


def _gaussian_classes() -> None:
    data = {"kind": "classes", "shape": "gaussians", "separation": 2, "n": 4000}
    found = api.run("classifier", {"data": data, "model.kind": "linear"}).to_json()
    best = NormalDist().cdf(2 / math.sqrt(2))
    _expect_near(found["best_auc"], best, 1e-3)
    _expect_near(found["auc"], best, 0.03)


def _pool() -> None:
    settings = {"data.kind": "classes", "runs": 2, "models": [{"kind": "forest"}, {"kind": "network"}]}
    with closing(Pool()) as pool:
        pooled, alone = (api.run("compare", settings, workers).to_json() for workers in (pool, None))
    for one, other in zip(pooled["models"], alone["models"], strict=True):
        _expect_near(one["test_error"], other["test_error"], 1e-3)


def _models() -> None:
    for kind, table in product(MODELS, ("example:diabetes", "example:iris")):
        found = api.run("validation", {"data.path": table, "model.kind": kind, "folds": 2}).to_json()
        _expect(found["estimate"] is not None, f"an estimate from {kind} on {table}")


def _model_file() -> None:
    """A class of the file's own has to reach the workers, and gets a frame. This one is least squares."""
    Path("mine.py").write_text(_MODEL_FILE)
    settings = {"data.path": "example:diabetes", "folds": 3}
    setup = find_step("validation", None, settings, models_in(["mine.py:model"])).setup
    with closing(Pool()) as pool:
        found = api.run("validation", dict(setup), pool).to_json()["estimate"]
    known = api.run("validation", {**settings, "model.kind": "linear", "model.alpha": 0}).to_json()
    _expect_near(found, known["estimate"], 1e-3)


def _homework() -> None:
    setup = find_step("intervals", None, {"correct": 16, "total": 20}).setup
    exercise = Exercise(kind="number", answer="{{accuracy}}", tolerance=0.001)
    lesson = Lesson("Homework", (Step("intervals", setup, question="Accuracy?", exercise=exercise),))
    copy = students_copy(lesson)
    for name, answer in (("Ada", "80%"), ("Ben", "0.7")):
        answered = replace(copy.steps[0], response=Response(text=answer))
        save_lesson(replace(copy, student=name, steps=(answered,)), Path(f"{name}.bvlab"))
    marks = {row.name: row.answers[1].verdict.is_right for row in mark_files(lesson, Path.cwd())}
    _expect(marks == {"Ada": True, "Ben": False}, f"one right and one wrong answer, not {marks}")


def _window() -> None:
    window = MainWindow(QSettings(str(Path("window.ini").absolute()), QSettings.Format.IniFormat))
    try:
        window.show()
        for lab in api.lab_names():
            window.document.apply(lambda workspace, lab=lab: workspace.in_lab(lab))  # type: ignore[misc]
            if lab == "diagnose":
                window.document.edit({"data.path": "example:iris"})
            while window.session.is_running and window.session.result is None:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            _expect(window.stage.currentWidget() is window.view, f"{lab} on screen: {window.session.fault}")
            window.grab()
    finally:
        window.shut()
        window.recovery.close(keeps_work=False)
        window.session.runner.wait()


def _tables() -> None:
    rows = [("größe", "y"), *((x / 2, x * 7 % 5 + 0.25) for x in range(12))]
    lines = (";".join(map(str, row)).replace(".", ",") for row in rows)
    Path("table.csv").write_text("\n".join(lines), encoding="utf-16")
    _write_workbook(Path("table.xlsx"), rows)
    _write_parquet(Path("table.parquet"), rows)
    Path("table.csv.xz").write_bytes(lzma.compress(Path("table.csv").read_bytes()))
    for name in ("table.csv", "table.csv.xz", "table.xlsx", "table.parquet"):
        columns = guess_data(str(Path(name).absolute())).read().columns
        found = [(column.name, *column.values) for column in columns]
        _expect(found == list(zip(*rows, strict=True)), f"the cells of {name}, not {found}")


def _write_parquet(path: Path, rows: list[tuple[Any, Any]]) -> None:
    from arro3.core import Array, DataType, Table
    from arro3.io import write_parquet

    columns: Any = {name: Array(values, DataType.float64()) for name, *values in zip(*rows, strict=True)}
    write_parquet(Table.from_pydict(columns), path, compression="snappy")


def _write_workbook(path: Path, rows: list[tuple[Any, Any]]) -> None:
    def cell(value: Any) -> str:
        return f'<c t="str"><v>{value}</v></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"

    def relation(kind: str, target: str) -> str:
        only = f'<Relationship Id="a" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        return f"<Relationships>{only}</Relationships>"

    cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
    sheets = '<sheets><sheet name="One" sheetId="1" r:id="a"/></sheets>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("_rels/.rels", relation("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml"))
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{_RELATIONS}">{sheets}</workbook>')
        book.writestr("xl/worksheets/sheet1.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>")


def _script() -> None:
    """Random features are the model whose script quotes this program's source."""
    Path("table.csv").write_text("x,y\n" + "".join(f"{x / 3},{x * 7 % 20 + x / 3}\n" for x in range(20)))
    data = {"path": str(Path("table.csv").absolute()), "target": "y"}
    result: Any = api.run("diagnose", {"data": data, "model": {"kind": "random-features", "count": 3}})
    with redirect_stdout(io.StringIO()) as printed:
        exec(export_script(result, Path("rows.json")), {})
    _expect(0 < float(printed.getvalue().split()[-1]) < math.inf, "the script to print its error")


def _figures() -> None:
    result = api.run("dartboard")
    for suffix, mark in ((".png", b"PNG"), (".svg", b"<svg"), (".pdf", b"%PDF")):
        content = figure_bytes(staged_view(Step("dartboard", result.setup), result, None), suffix)
        _expect(mark in content[:500], f"a {suffix} file")


def _publishing() -> None:
    lesson = Lesson("A lesson", (Step("dartboard", api.run("dartboard").setup, "A step", "$x^2$"),))
    for save, name, mark in (
        (save_page, "a.html", b"data:image/webp"),
        (save_slides, "a.pptx", b"ppt/slides"),
    ):
        save(lesson, lambda *_: None, Path(name))
        _expect(mark in Path(name).read_bytes(), f"the file {name}")


def _resources() -> None:
    _expect(all(load_lesson(find_lesson(name)).steps for name in BUILT_IN), "steps in every lesson")
    _expect(any(MANUAL.glob("*.md")) and any(MANUAL.glob("images/*.png")), "the manual")
    _expect(define("variance", "Trade-off"), "the glossary")
    thumbnails = (QPixmap(each.thumbnail(is_dark)) for each, is_dark in product(GALLERY, (False, True)))
    _expect(not any(picture.isNull() for picture in thumbnails), "the gallery's pictures")
    _expect(QFontInfo(font()).family() == "Inter", "the Inter font")
    _expect(formula(r"\frac{\sigma^2}{n}", 14, True, 1), "a typeset formula")
    _expect(not QIcon(str(ICON)).pixmap(32).isNull(), "the icon")
    _expect(all(file.stat().st_size for file in notices().values()), "the licence notices")
    if getattr(sys, "frozen", False):
        _expect({"Qt", "Qt third-party code", "ICU", "Rust crates"} <= notices().keys(), "Qt's notices")


CHECKS: dict[str, Callable[[], None]] = {
    "bias and variance of least squares": _least_squares,
    "least squares on many inputs": _many_inputs,
    "Wilson and Clopper-Pearson intervals": _intervals,
    "AUC of two Gaussians": _gaussian_classes,
    "fits in worker processes": _pool,
    "every model": _models,
    "a model file": _model_file,
    "homework, from the students' copy to its marks": _homework,
    "every lab in the window": _window,
    "text, compressed, Excel and Parquet tables": _tables,
    "an exported script": _script,
    "PNG, SVG and PDF figures": _figures,
    "a web page and slides": _publishing,
    "lessons, manual, glossary, gallery, font, maths, icon and notices": _resources,
}
