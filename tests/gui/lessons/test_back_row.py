"""A step's plot gets the room, draws what its note says, and keeps its text whole."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui.lessons.note import NoteView
from gui.plots.plot import Plot
from gui.theme import theme


@pytest.fixture
def presented(app):
    """Opens a step as it is presented at 1366x768, in the largest text."""

    def present(lesson, title):
        open_step(app, title, lesson)
        app.window.presenter.enter()
        app.window.showNormal()
        app.window.resize(1366, 768)
        theme.set_scale(zoom=2)
        app.qtbot.waitUntil(lambda: theme.scale == pytest.approx(1.7))
        QTest.qWait(100)
        app.window.grab()
        return app.view

    yield present
    app.window.presenter.leave()
    theme.set_scale(zoom=1)


def open_step(app, title, lesson="bias-variance"):
    app.window.file_actions.open_built_in(lesson)
    titles = [step.title for step in app.window.document.state.lesson.steps]
    app.window.document.turn(lambda state: state.at(titles.index(title), asks=False))
    app.settle()
    QTest.qWait(20)


def labels(plot):
    plot.grab()
    items = [item for item in plot.box.allChildren() if hasattr(item, "keep_inside") and item.isVisible()]
    return [item for item in items if item.toPlainText()]


def overlapping(plot):
    # Without the margin round each label's letters.
    frames = {item.toPlainText(): item.sceneBoundingRect().adjusted(4, 6, -4, -6) for item in labels(plot)}
    return [pair for pair in combinations(frames, 2) if frames[pair[0]].intersects(frames[pair[1]])]


def clipped(plot):
    frame = plot.box.sceneBoundingRect().adjusted(-1, -1, 1, 1)
    cut = [item.toPlainText() for item in labels(plot) if not frame.contains(item.sceneBoundingRect())]
    return cut + [plot.title.text()] * (plot.title.fitted_font() is None)


def test_the_u_curve_gets_the_room_in_any_window(app):
    open_step(app, "The U-curve")
    view = app.view
    assert view.complexity.box.width() > max(300, view.fits.plot.box.width())
    app.press(app.window.lesson_dock.to_lab)
    app.window.resize(1140, 600)
    app.window.resizeDocks([app.window.lesson_dock], [360], Qt.Orientation.Horizontal)
    app.qtbot.waitUntil(view.fits.plot.isHidden)
    QTest.qWait(20)
    assert view.complexity.box.width() > 300 and not clipped(view.complexity)
    app.window.resize(1366, 768)
    app.qtbot.waitUntil(view.fits.plot.isVisible)


def test_the_largest_text_is_whole_when_presented(presented):
    view = presented("bias-variance", "The U-curve")
    assert view.complexity.box.width() > 300
    assert not [text for plot in view.findChildren(Plot) if plot.isVisible() for text in clipped(plot)]


@pytest.mark.parametrize(
    "title", ["High variance", "Remedy: a simpler model", "A growing model: more data lowers bias"]
)
def test_a_learning_curves_labels_keep_apart(presented, title):
    plot = presented("remedies", title).plot
    assert len(labels(plot)) >= 3 and overlapping(plot) == []


def test_a_classifiers_counts_are_whole_and_uncovered(presented):
    view = presented("judging-a-classifier", "Rare classes: accuracy misleads")
    assert len(labels(view.scores)) == 5 and overlapping(view.scores) == []
    cell = view.confusion.cells[1, 1]
    assert "2,935" in cell.text() and cell.sizeHint().width() <= cell.width()


def test_a_sketch_leaves_room_for_its_question(app, presented):
    presented("problem-set", "Sketch the bias")
    app.window.document.turn(lambda state: state.at(state.place))
    bar = app.window.lesson_dock.note.verticalScrollBar()
    app.qtbot.waitUntil(lambda: app.window.lesson_dock.answer.check.isVisible() and bar.maximum() == 0)


def test_an_exercise_has_the_whole_height_and_fits_the_smallest_window(app):
    window, dock = app.window, app.window.lesson_dock
    open_step(app, "Sketch the bias", "problem-set")
    window.document.turn(lambda state: state.at(state.place))
    for _ in range(3):
        window.resize(1, 1)
        QTest.qWait(30)
    assert dock.geometry().bottom() == window.reading_dock.geometry().bottom()
    assert dock.note.verticalScrollBar().maximum() == 0 and window.height() < 480
    open_step(app, "The U-curve")
    assert dock.geometry().bottom() == window.reading_dock.geometry().bottom()


def test_a_note_that_must_scroll_is_written_once(qtbot, shared_pool):
    note, text = NoteView(1.15), " ".join(["word"] * 40)
    qtbot.addWidget(note)
    note.show()
    note.show_note(text)
    for height, scrolls in ((400, False), (70, True), (400, False)):
        note.resize(230, height)
        QTest.qWait(20)
        assert note.toPlainText() == text and note.verticalScrollBar().isVisible() == scrolls
        assert not note.horizontalScrollBar().isVisible()


def test_rows_take_smaller_names_before_any_is_left_out(qtbot, shared_pool):
    plot = Plot("Rows", "")
    qtbot.addWidget(plot)
    plot.name_rows(list("abcdefg"), (0, 1))
    plot.resize(300, 125)
    plot.show()
    QTest.qWait(20)
    plot.grab()
    axis = plot.axes["left"]
    ((_, places),) = axis.tickValues(*axis.range, axis.geometry().height())
    assert len(places) == 7 and axis.style["tickFont"].pixelSize() < 13


def test_a_label_at_the_edge_moves_inside(qtbot, shared_pool):
    plot = Plot("A title that is too long for one line", "")
    qtbot.addWidget(plot)
    plot.resize(220, 200)
    plot.set_ranges((0, 1), (0, 1))
    label = plot.text("test", (0, 0))
    label.setText("interpolation threshold")
    label.setPos(0.95, 0.02)
    plot.show()
    QTest.qWait(20)
    assert not clipped(plot)


def test_the_arrows_are_the_steps_in_the_reading_and_only_b_stays(app):
    def steps():
        lengths = [-np.diff(shaft.getData()[1])[0] for shaft in app.view.fits.arrows.shafts]
        shown = app.view.compared_reading().terms[1:]
        assert [float(term.value) for term in shown] == pytest.approx(np.abs(lengths), abs=0.006)
        return np.array(lengths)

    open_step(app, "Derivation 1: three steps")
    first = steps()
    app.press(app.window.lesson_dock.controls.buttons[0])
    assert (steps() == first).tolist() == [False, True, False]
    QTest.keyClick(app.view.fits.plot, Qt.Key.Key_Right)
    assert steps()[1] != first[1]


def test_no_kind_of_exercise_stretches_the_window(app):
    window = app.window
    window.file_actions.open_built_in("problem-set")
    for place in range(len(window.document.state.lesson.steps)):
        window.document.turn(lambda state, place=place: state.at(place))
        QTest.qWait(1)
        assert window.size().toTuple() == (1366, 768)
