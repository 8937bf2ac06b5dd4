"""The Compare view: small plots on shared axes, and the parts of each model's error as bars."""

from functools import partial
from math import ceil
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QVBoxLayout, QWidget

from engine.labs.compare import CompareResult
from engine.labs.model_list import MOST_MODELS
from engine.studies.pictures import CurvePicture, PlanePicture
from gui.document import Document
from gui.plots.curves import bundle
from gui.plots.headings import Legend
from gui.plots.plane import ClassPoints, boundaries, frame_plane
from gui.plots.plot import DASHED, MODEL_DASHES, Plot
from gui.plots.steady import SteadyRange, drawable
from gui.theme import font
from gui.views.base import View, subject_of
from gui.views.error_bars import ErrorBars

_TRAINING_SETS = 9
_MOST_POINTS = 400


class CompareView(View[CompareResult]):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.panels: list[Panel] = []
        self._arrangement = 0, 0
        self._range = SteadyRange()
        self._legend = Legend()
        self._small = QGridLayout()
        self._small.setSpacing(0)
        pictures = QWidget()
        column = QVBoxLayout(pictures)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(2)
        column.addWidget(self._legend)
        column.addLayout(self._small, 1)
        self.bars = ErrorBars()
        self.bars.chosen.connect(self._open)
        self.bars.nudged.connect(self._edit_next)
        self._split = QBoxLayout(QBoxLayout.Direction.TopToBottom)
        self._split.addWidget(pictures)
        self._split.addWidget(self.bars)
        self.grid.addLayout(self._split, 0, 0)
        self.open = self.add_tool(
            "Open in Trade-off", "Sweep the model that is being edited", "Ctrl+T", lambda: self._open(None)
        )

    def draw(self, result: CompareResult) -> None:
        setup, picture = result.setup, result.errors.picture
        is_by_model = setup.panels == "models"
        count = len(setup.models) if is_by_model else min(_TRAINING_SETS, picture.fits.shape[1])
        columns = (count if count <= 5 else ceil(count / 2)) if is_by_model else 3
        self._arrange(count, columns, is_by_model)
        view = None
        if isinstance(picture, CurvePicture):
            low, high = picture.y_range
            room = (high - low) * 0.08 or 1
            subject = subject_of(setup.data), picture.y_label
            view = self._range.follow(subject, low - room, high + room, self.document.is_dragging)
        for place, panel in enumerate(self.panels[:count]):
            panel.frame(picture, view)
            if is_by_model:
                panel.show_model(picture, place, setup.drawn, setup.names[place])
            else:
                panel.show_training_set(picture, place)
        self._legend.show_entries(self._legend_entries(result))
        self.bars.draw(result, self.document.is_dragging)

    def _legend_entries(self, result: CompareResult) -> list[tuple[str, str]]:
        picture, setup = result.errors.picture, result.setup
        is_plane = isinstance(picture, PlanePicture)
        truth = (
            [("test", "- - Bayes" if is_plane else "- - true f")]
            if is_plane or picture.truth is not None
            else []
        )
        axes = (
            []
            if is_plane or picture.truth is not None
            else [("muted", f"{picture.y_label} against {picture.x_label}")]
        )
        if setup.panels == "training-sets":
            models = [
                (f"model {i + 1}", f"{'╌' if MODEL_DASHES[i] else '—'} {name}")
                for i, name in enumerate(setup.names)
            ]
            return [*axes, *truth, *models]
        drawn = min(setup.drawn, picture.fits.shape[1])
        average = f"— {'vote' if is_plane else 'average'} of all {result.done:,} fits"
        return [*axes, *truth, ("bias", average), ("variance", f"— the first {drawn}")]

    def _arrange(self, count: int, columns: int, is_by_model: bool) -> None:
        directions = QBoxLayout.Direction
        self._split.setDirection(directions.TopToBottom if is_by_model else directions.LeftToRight)
        self._split.setStretch(0, 58 if count > 5 else 54)
        self._split.setStretch(1, 42 if count > 5 else 46)
        if (count, columns) == self._arrangement:
            return
        self._arrangement = count, columns
        while len(self.panels) < count:
            self.panels.append(Panel())
            self.panels[-1].clicked.connect(partial(self._on_panel, len(self.panels) - 1))
        for place, panel in enumerate(self.panels):
            self._small.removeWidget(panel)
            if place < count:
                self._small.addWidget(panel, *divmod(place, columns))
            panel.setVisible(place < count)
        for line in range(5):
            self._small.setColumnStretch(line, int(line < columns))
            self._small.setRowStretch(line, int(line * columns < count))

    def _on_panel(self, place: int, *_: float) -> None:
        if self.result and self.result.setup.panels == "models":
            self._open(place)

    def _open(self, place: int | None) -> None:
        models, model = map(self.document.setup.value, ("models", "model"))
        chosen = model if place is None or place >= len(models) else models[place]
        self.document.apply(lambda workspace: workspace.with_model(chosen, "tradeoff"))

    def _edit_next(self, _: int, up: int) -> None:
        models, place = map(self.document.setup.value, ("models", "place"))
        self.document.edit({"editing": (place - up) % len(models)})


class Panel(Plot):
    def __init__(self) -> None:
        super().__init__("Fits", "Click a model to open it in Trade-off.", margin=6)
        self.title.setFont(font(0.95, bold=True))
        self.title.setIndent(40)
        self.least_axis_width = 36
        self.item.layout.setContentsMargins(0, 4, 6, 0)
        self.canvas.setMinimumSize(80, 60)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._points = self.points("noise", size=6)
        self._classes = ClassPoints(self, 0.5)
        self.singles = self.line("variance", 1, opacity=0.55)
        self._truth = self.line("test", 2, DASHED)
        self.average = self.line("bias", 2.5)
        self.models = [self.line(f"model {i + 1}", 1.8, MODEL_DASHES[i]) for i in range(MOST_MODELS)]

    def frame(self, picture: Any, view: tuple[float, float] | None) -> None:
        for line in (self.singles, self.average, self._truth, self._points, *self.models):
            line.setData([], [])
        self._classes.show(np.zeros((0, 2)), np.zeros(0, dtype=bool))
        self.axes["bottom"].set_scale(names=getattr(picture, "x_names", None))
        if view is None:
            frame_plane(self, picture.plane.xs, picture.plane.ys)
        else:
            self.set_ranges((picture.x[0], picture.x[-1]), view)
        truth = picture.plane.probability if view is None else picture.truth
        if truth is not None:
            self._trace(self._truth, picture, truth[None])

    def show_model(self, picture: Any, case: int, drawn: int, name: str) -> None:
        self.title.setText(name)
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        average = picture.vote_of(case, None) if isinstance(picture, PlanePicture) else picture.average[case]
        self._trace(self.singles, picture, picture.fits[case, :drawn])
        self._trace(self.average, picture, average[None])

    def show_training_set(self, picture: Any, fit: int) -> None:
        self.title.setText(f"training set {fit + 1}")
        self.canvas.unsetCursor()
        x, y = (values[:_MOST_POINTS] for values in picture.training_set(fit))
        if isinstance(picture, PlanePicture):
            self._classes.show(x, y == 1)
        else:
            self._points.setData(x, y)
        for line, fits in zip(self.models, picture.fits, strict=False):
            self._trace(line, picture, fits[fit, None])

    def _trace(self, line: Any, picture: Any, rows: Any) -> None:
        if isinstance(picture, PlanePicture):
            line.setData(*boundaries(picture.plane.xs, picture.plane.ys, rows))
        else:
            line.setData(*bundle(picture.x, drawable(rows, self.box.targetRange()[1])))
