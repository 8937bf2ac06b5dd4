"""A dartboard: the darts, their mean, the bias arrow and the spread ring."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.stats.board import Board
from gui.plots.aspect import at_one_scale
from gui.plots.plot import Plot
from gui.plots.steady import drawable
from gui.plots.zoom import Span

_MAX_DARTS = 1000
_TURN = np.exp(2j * np.pi * np.linspace(0, 1, 97))


class BoardPlot(Plot):
    def __init__(self, name: str, help: str) -> None:
        super().__init__(name, help)
        self.axes["left"].setGrid(False)
        self._centre, self._reach = np.zeros(2), 1.0
        self._rings = self.line("border", 1.2)
        self.darts = self.points("variance", size=7, opacity=0.5)
        self.newest = self.points("variance", size=15)
        self._outside = self.points("variance", "d", 9)
        self._halo = self.line("paper", 6, opacity=0.85)
        self.ring = self.line("variance", 2.5)
        self.arrow = self.line("bias", 3.5)
        self.truth = self.points("test", "+", 24)
        self.mean = self.points("bias", size=11)
        self._board: Board | None = None
        self._is_landing = self._is_blind = False
        self.box.sigResized.connect(self._paint)

    @property
    def shown_ranges(self) -> tuple[Span, Span]:
        return at_one_scale(self.zoom) if self.zoom.chosen else super().shown_ranges

    def show_truth(self, is_shown: bool) -> None:
        """With the truth hidden, the board centres on the darts and drops the ticks that would reveal it."""
        self._is_blind = not is_shown
        for item in (self._rings, self.truth):
            item.setVisible(is_shown)
        for axis in self.axes.values():
            axis.setStyle(showValues=is_shown)
        truth = [("test", "+ truth"), ("bias", "→ bias")] if is_shown else [("bias", "● mean")]
        self.set_legend([*truth, ("variance", "○ spread")])

    def show_board(self, board: Board, reach: float, is_landing: bool) -> None:
        """`reach` is the distance from the truth that must be in view."""
        self._board, self._reach, self._is_landing = board, reach, is_landing
        self._centre = board.mean if self._is_blind else board.truth
        self._paint()

    def _paint(self) -> None:
        board, size = self._board, np.array([self.box.width(), self.box.height()])
        if board is None or size.min() <= 0:
            return
        # The same scale on both axes, so that circles are round.
        half = self._reach * size / size.min()
        low, high = self._centre - half, self._centre + half
        self.set_ranges((low[0], high[0]), (low[1], high[1]))
        low, high = np.array(self.shown_ranges).T
        half = (high - low) / 2
        self._show(
            self._rings, np.concatenate([np.r_[_TURN * self._reach * k / 4.1, np.nan] for k in range(1, 5)])
        )
        darts = board.darts[-_MAX_DARTS:] if self._is_landing else board.darts[:_MAX_DARTS]
        is_outside = (np.abs(darts - (low + half)) > half).any(axis=1)
        self.darts.setData(*darts[~is_outside].T, size=7 if len(darts) > 60 else 9)
        self._outside.setData(*np.clip(darts[is_outside], low + half / 50, high - half / 50).T)
        self.newest.setData(*darts[len(darts) - self._is_landing :].T)
        self.truth.setData(*board.truth[:, None])
        self.mean.setData(*board.mean[:, None])
        bias = complex(*(board.mean - self._centre))
        for line in (self._halo, self.ring):
            self._show(line, bias + min(board.spread, 20 * self._reach) * _TURN)
        pixel = 2 * half[0] / size[0]
        back = -bias / max(abs(bias), 1e-300) * pixel
        tip = bias + 7 * back
        barbs = tip + 13 * back * np.exp([0.45j, -0.45j])
        self._show(self.arrow, np.array([0, tip, np.nan, barbs[0], tip, barbs[1]]))
        self.arrow.setVisible(bool(abs(bias) > 18 * pixel))
        for item in (self.mean, self.ring, self._halo):
            item.setVisible(len(board.darts) > 1)

    def _show(self, line: Any, offsets: NDArray) -> None:
        """`offsets` are complex numbers, measured from the centre."""
        x, y = (drawable(part, (-self._reach, self._reach)) for part in (offsets.real, offsets.imag))
        line.setData(self._centre[0] + x, self._centre[1] + y)
