"""One bar for each model, made of the parts of its test error."""

import numpy as np
from PySide6.QtCore import Qt, Signal

from engine.labs.base.model_list import MAX_MODELS
from engine.labs.base.reading import FIGURES, part_text
from engine.labs.compare.result import CompareResult
from engine.messages import number
from gui.plots.curves import EndLabels, whiskers
from gui.plots.masking import masked
from gui.plots.plot import Plot
from gui.plots.steady import SteadyRange, drawable

_ROLES = ("noise", "bias", "variance", "train")


class ErrorBars(Plot):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(
            "Test error",
            "Click a bar to open its model in Trade-off. Up and Down choose the model to edit.",
            72,
        )
        self._result: CompareResult | None = None
        self._range = SteadyRange()
        self.canvas.setCursor(Qt.CursorShape.PointingHandCursor)
        self.axes["bottom"].setGrid(28)
        self._editing = self.bars("header", 0.7)
        self.parts = {role: self.bars(role, 0.35 if role == "noise" else 0.85) for role in _ROLES}
        self.whiskers = self.line("test", 1.5)
        self._ends = self.line("test", 2)
        self._overflow = self.points("test", "t2", 13)
        self._totals = EndLabels(self)
        self.clicked.connect(lambda _, y: self.chosen.emit(self._row_at(y)))
        self.describe = self._describe

    def draw(self, result: CompareResult, is_held: bool) -> None:
        self._result, errors, names = result, result.errors, result.setup.names
        values = {"train_error": result.first_train_errors} if result.is_blind else errors.value
        total = values["train_error" if result.is_blind else "test_error"]
        wanted = 1.06 * min(total.max(), (3 if errors.is_unstable.any() else 8) * np.median(total))
        view = self._range.follow((result.setup.data.subject, result.is_blind), 0, wanted, is_held)
        every_row = self.name_rows(names, view)
        rows, (view, (bottom, top)) = every_row[list(result.places)], self.shown_ranges
        self._editing.setOpts(x0=view[0], width=view[1] - view[0], y0=-result.setup.place - 0.5, height=1)
        parts = {FIGURES[part][1]: part for part in (values if result.is_blind else errors.parts)}
        start = np.zeros(len(rows))
        for role, bars in self.parts.items():
            bars.setVisible(role in parts)
            if role not in parts:
                continue
            value = values[parts[role]]
            if role == "bias":
                # Noise would otherwise fill the bar, and hide the variance that causes it.
                value = np.where(errors.is_swamped(parts[role]), 0, value)
            left, right = drawable(start, view), drawable(start + value, view)
            # A negative effect runs back over the bar, as a thinner one.
            height = np.where(value < 0, 0.3, 0.68)
            bars.setOpts(x0=left, width=right - left, y0=rows - height / 2, height=height)
            start = start + value
        error = np.array([errors.shown_error("test_error", row) or 0 for row in range(len(rows))])
        seen = (error > 0) & (total < view[1]) & (not result.is_blind)
        low, high = (drawable(total + side * error, view)[seen] for side in (-1, 1))
        self.whiskers.setData(*whiskers(low, high, rows[seen], 0.16))
        self._ends.setData(*whiskers(rows - 0.42, rows + 0.42, drawable(total, view), 0)[::-1])
        beyond = rows[total > view[1]]
        self._overflow.setData(np.full(len(beyond), view[1] - 0.015 * (view[1] - view[0])), beyond)
        labels = [
            ("test", masked(self, number(value)), float(row)) for value, row in zip(total, rows, strict=True)
        ]
        labels += [("error", "left out", float(every_row[place])) for place in result.reasons]
        self._totals.show([label for label in labels if bottom <= label[2] <= top])
        data = "the training" if result.is_blind else "test"
        self.title.setText(f"{result.problem.loss[0].upper()}{result.problem.loss[1:]} on {data} data")
        legend = [(role, f"■ {FIGURES[parts[role]][0]}") for role in _ROLES if role in parts]
        self.set_legend(legend + [("test", "⊢⊣ ± 1 standard error")] * bool(seen.any()))

    def _row_at(self, y: float) -> int:
        return int(np.clip(round(-y), 0, len(self._result.setup.models) - 1 if self._result else MAX_MODELS))

    def _describe(self, _: float, y: float) -> str:
        assert self._result is not None
        place, errors = self._row_at(y), self._result.errors
        if self._result.is_blind or place in self._result.reasons:
            return self._result.reasons.get(place, "")
        row = self._result.places.index(place)
        total, lines = errors.value["test_error"][row], [self._result.names[row]]
        for name in ("test_error", *errors.parts):
            value, error = part_text(errors.value[name][row], total), errors.shown_error(name, row)
            doubt = f" ± {part_text(error, total)}" if error else ""
            lost = " (lost in Monte-Carlo noise)" * bool(errors.is_unmeasured(name)[row])
            lines.append(f"{FIGURES[name][0]}: {value}{doubt}{lost}")
        return "\n".join(lines)
