import pytest
from PySide6.QtTest import QTest

from gui.plots.pens import pen
from gui.plots.plot import Plot
from gui.theme import theme


@pytest.fixture
def plot(qtbot, shared_pool):
    plot = Plot("A plot", "")
    qtbot.addWidget(plot)
    plot.resize(400, 300)
    plot.show()
    return plot


@pytest.fixture
def dense_screen(shared_pool):
    theme.set_density(2)
    yield
    theme.set_density(1)


def ticks(plot):
    QTest.qWait(20)
    axis = plot.axes["bottom"]
    ((_, places),) = axis.tickValues(*axis.range, axis.width())
    return axis.tickStrings(places, 1, None)


def test_a_tick_that_the_edge_would_cut_is_left_out(plot):
    plot.axes["bottom"].set_scale(log=True)
    plot.set_ranges((0.7, 5), (0, 1))
    assert ticks(plot) == ["10", "100", "1,000", "10,000"]
    plot.set_margin(40)
    assert ticks(plot)[-1] == "100,000"


def test_a_short_axis_still_gives_a_scale(plot):
    plot.resize(190, 300)
    plot.set_ranges((0.66, 0.92), (0, 1))
    assert ticks(plot) == ["0.7", "0.8", "0.9"]


def test_a_resized_axis_keeps_no_pixels_of_its_old_size(plot, qtbot):
    plot.name_rows(["Wald", "Wilson"], (0, 1))
    for size in ((100, 30), (900, 500)):
        plot.canvas.setFixedSize(*size)
        qtbot.wait(20)
    shown = plot.grab().toImage()
    for axis in plot.axes.values():
        axis.update()
    assert plot.grab().toImage() == shown


def test_lines_keep_their_weight_on_a_dense_screen_but_not_in_print(dense_screen):
    assert pen("test", 3).widthF() == 6 * theme.scale
    hairline = pen("variance", 1, opacity=0.2)
    assert (hairline.widthF(), hairline.color().alphaF()) == (1, pytest.approx(0.4, abs=0.01))
    with theme.printing():
        assert pen("test", 3).widthF() == 3 * theme.scale
    assert theme.density == 2


def test_hairlines_get_wider_and_not_darker_in_a_sharp_figure(shared_pool):
    with theme.printing(density=2):
        hairline = pen("variance", 1, opacity=0.2)
        assert pen("test", 3).widthF() == 6 * theme.scale
    assert (hairline.widthF(), hairline.color().alphaF()) == (2, pytest.approx(0.2, abs=0.01))
