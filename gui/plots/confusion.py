"""Confusion matrices, with their totals."""

from html import escape
from itertools import product

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from engine.stats.roc import Confusion
from engine.task import Integers
from gui.glossary import Prose
from gui.theme import font, named, px, rich, text_width, theme, typeset

_COUNT_SIZE = 1.45


class ConfusionTable(QWidget):
    """Predictions in rows and truth in columns, negative first, unless transposed."""

    def __init__(self) -> None:
        super().__init__()
        self._shown = Confusion(0, 0, 0, 0), "", ""
        # The share of their usual size at which the counts fit their cells.
        self._shrink = 1.0
        title = QLabel("Confusion matrix")
        typeset(title, 1.1, bold=True)
        self.transpose = QCheckBox("Truth in rows")
        self.transpose.setToolTip(rich("Transpose the matrix, as scikit-learn prints it"))
        self.transpose.toggled.connect(self._draw)
        header = QHBoxLayout()
        header.addWidget(title, 1)
        header.addWidget(self.transpose)
        grid = QGridLayout()
        grid.setSpacing(3)
        self.cells = {}
        for row, column in product(range(4), repeat=2):
            cell = QLabel(textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignCenter, margin=0)
            cell.setMinimumWidth(int(column < 3))
            cell.setWordWrap(0 in (row, column))
            self.cells[row, column] = cell
            grid.addWidget(cell, row, column)
        for column, stretch in enumerate((6, 6, 6, 2)):
            grid.setColumnStretch(column, stretch)
        for row in (1, 2):
            grid.setRowStretch(row, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(24, 0, 10, 6)
        layout.setSpacing(2)
        layout.addLayout(header)
        layout.addLayout(grid, 1000)
        self.rates = named(Prose(), "muted")
        typeset(self.rates, 0.93)
        self.rates.setToolTip(rich("The accuracy has a 95% Wilson interval"))
        layout.addWidget(self.rates)
        layout.addStretch(1)
        self.setAccessibleName("Confusion matrix")
        theme.changed.connect(self._fit)

    def show_counts(self, confusion: Confusion, negative: str, positive: str) -> None:
        is_as_wide = confusion.total == self._shown[0].total
        self._shown = confusion, negative, positive
        if is_as_wide:
            self._draw()
        else:
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        """For the largest count that any threshold could give, so that the type holds still in a drag."""
        widest = "".join("0" if mark.isdigit() else mark for mark in f"{self._shown[0].total:,}")
        needed = text_width("TN  ") + QFontMetrics(font(_COUNT_SIZE, bold=True)).horizontalAdvance(widest)
        self._shrink = min(max(self.cells[1, 1].width() / (needed + px(10)), 0.4), 1)
        self._draw()

    def _draw(self) -> None:
        confusion, *names = self._shown
        for (row, _), cell in self.cells.items():
            cell.setMaximumHeight(px(130 if row in (1, 2) else 44))
        # A row for each prediction, and a column for each true class.
        kinds = (("tn", "fn"), ("fp", "tp"))
        counts = [[getattr(confusion, kind) for kind in row] for row in kinds]
        self._set(0, 3, theme.span("muted", "total"))
        self._set(3, 0, theme.span("muted", "total"))
        self._set(3, 3, f"{confusion.total:,}")
        for place, (name, role) in enumerate(zip(names, ("negative", "positive"), strict=True), 1):
            self._set(place, 0, f"called {escape(name)}")
            self._set(0, place, theme.span(role, f"truly {name}"))
            self._set(place, 3, f"{sum(counts[place - 1]):,}")
            self._set(3, place, f"{counts[0][place - 1] + counts[1][place - 1]:,}")
        for called, truth in product(range(2), repeat=2):
            small, size = (font(scale * self._shrink).pixelSize() for scale in (1, _COUNT_SIZE))
            kind = f'<span style="font-size:{small}px">{kinds[called][truth].upper()}&nbsp;&nbsp;</span>'
            count = f'<span style="font-size:{size}px; font-weight:600">{counts[called][truth]:,}</span>'
            cell = self._set(called + 1, truth + 1, kind + count)
            shade = theme.colour("positive" if truth else "negative", 0.14 if called == truth else 0.38)
            style = f"background: rgba{shade.getRgb()}; border-radius: 4px"
            if cell.styleSheet() != style:
                cell.setStyleSheet(style)

    def _set(self, called: int, truth: int, text: str) -> QLabel:
        cell = self.cells[(truth, called) if self.transpose.isChecked() else (called, truth)]
        cell.setText(text)
        return cell


class ClassMatrix(QTableWidget):
    """The likeliest class in rows against the true class in columns, for more than two classes."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[list[str], list[list[int]]] = [], []
        self.setAccessibleName("Confusion matrix of all classes")
        self.setToolTip(rich("Each row is called its likeliest class; the threshold plays no part"))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        for header, least in ((self.horizontalHeader(), 90), (self.verticalHeader(), 24)):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setMinimumSectionSize(least)
        theme.changed.connect(self._draw)

    def show_counts(self, names: list[str], counts: Integers) -> None:
        with_totals = np.block(
            [[counts, counts.sum(axis=1, keepdims=True)], [counts.sum(axis=0), counts.sum()]]
        )
        if self._shown != (names, with_totals.tolist()):
            self._shown = names, with_totals.tolist()
            self._draw()

    def _draw(self) -> None:
        names, counts = self._shown
        self.setRowCount(len(counts))
        self.setColumnCount(len(counts))
        self.setHorizontalHeaderLabels([*(f"truly\n{name}" for name in names), "total"])
        self.setVerticalHeaderLabels([*(f"called {name}" for name in names), "total"])
        for called, truth in product(range(len(counts)), repeat=2):
            cell = QTableWidgetItem(f"{counts[called][truth]:,}")
            cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            if max(called, truth) < len(names) and counts[called][truth]:
                depth = 0.12 + 0.3 * counts[called][truth] / counts[-1][truth]
                cell.setBackground(theme.colour("negative" if called == truth else "positive", depth))
                cell.setFont(font(1.1, bold=True))
            self.setItem(called, truth, cell)
