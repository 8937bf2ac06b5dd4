from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gui.plots.marks import path_through
from gui.plots.plot import Plot
from gui.theme import theme


@pytest.fixture
def plot(qtbot, shared_pool):
    plot = Plot("A plot", "")
    qtbot.addWidget(plot)
    plot.resize(400, 300)
    plot.show()
    plot.axes["left"].setGrid(False)
    plot.set_ranges((0, 10), (0, 10))
    qtbot.wait(20)
    return plot


def shows(plot, role, x, y):
    pixel = plot.canvas.viewport().grab().toImage().pixelColor(plot.pixel_at(x, y).toPoint())
    return pixel.name() == theme.colour(role).name()


@given(st.lists(st.sampled_from([0, 1, 2.5, np.nan, np.inf]), min_size=1, max_size=12))
def test_a_path_has_a_line_for_each_run_of_finite_points(heights):
    runs = groupby(enumerate(heights), lambda point: np.isfinite(point[1]))
    lines = [list(points) for is_finite, points in runs if is_finite]
    path = path_through(np.arange(len(heights), dtype=float), np.array(heights, dtype=float))
    drawn = [[point.toTuple() for point in line] for line in path.toSubpathPolygons()]
    assert drawn == [line * 2 if len(line) == 1 else line for line in lines]


def test_a_curve_kept_as_pixels_follows_its_data_and_the_axes(plot):
    curve, x = plot.line("bias", 6), np.linspace(0, 10, 200)
    for _ in range(2):
        curve.setData(x, np.full(200, 3))
        assert shows(plot, "bias", 5, 3)
    plot.set_ranges((0, 10), (0, 5))
    assert shows(plot, "bias", 5, 3) and not shows(plot, "bias", 5, 1.5)
    curve.setData(x, np.full(200, 1.5))
    assert shows(plot, "bias", 5, 1.5) and not shows(plot, "bias", 5, 3)


@pytest.mark.parametrize("is_exporting", [False, True])
def test_dots_stand_at_their_places_in_their_sizes(plot, is_exporting):
    dots = plot.points("variance")
    dots.setExportMode(is_exporting)
    dots.setData([2, 7, np.nan, 1e300], [3, 8, 1, 1], size=np.array([8, 40, 8, 8]))
    assert shows(plot, "variance", 2, 3) and shows(plot, "variance", 7.4, 8)
    assert not shows(plot, "variance", 2.4, 3)
    dots.clear()
    assert not shows(plot, "variance", 2, 3)
