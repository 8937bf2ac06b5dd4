import multiprocessing
import time
from functools import partial

import numpy as np
import pytest

from engine.document.workspace import Workspace, setup_with
from engine.execution.lookahead import REACH, Lookahead, Slider, _by_urgency, first_result
from engine.execution.work import Plan, Work
from engine.labs import LABS

SIZES = list(range(20, 80))


def slider(key="data.n", notches=SIZES, **values):
    lab = LABS["tradeoff"]
    setup = lab.setup.build({"data.n": 20, **values})
    return Slider(lab, setup, notches, partial(setup_with, Workspace("tradeoff", {"tradeoff": setup}), key))


def collect_all(lookahead):
    deadline = time.monotonic() + 120
    while lookahead.is_working and time.monotonic() < deadline:
        time.sleep(0.01)
        lookahead.collect()
    assert not lookahead.is_working


@pytest.fixture
def lookahead():
    lookahead = Lookahead()
    yield lookahead
    lookahead.close()


def test_a_notch_fitted_ahead_has_the_numbers_of_the_ordinary_first_result(lookahead):
    sizes = slider()
    lookahead.aim(sizes, 0)
    collect_all(lookahead)
    work = Work()
    work.begin(Plan.of(sizes.lab, sizes.setup_at(25)), None)
    while not work.has_result:
        work.advance()
    ahead, ordinary = lookahead.result_at(5), work.result()
    assert ahead.setup == ordinary.setup and ahead.reading == ordinary.reading
    assert np.array_equal(ahead.picture.fits[ahead.pictured], ordinary.picture.fits[ordinary.pictured])


def test_the_fitted_notches_follow_the_hand_and_a_new_aim_drops_them(lookahead):
    lookahead.aim(slider(), 0)
    collect_all(lookahead)
    assert lookahead.result_at(REACH) and not lookahead.result_at(REACH + 1)
    lookahead.follow(3)
    collect_all(lookahead)
    assert lookahead.result_at(REACH + 3).setup.data.n == SIZES[REACH + 3]
    lookahead.aim(slider("data.sigma", [0.1, 0.2]), 0)
    assert not lookahead.result_at(1)
    collect_all(lookahead)
    assert lookahead.result_at(1).setup.data.sigma == 0.2 and not lookahead.result_at(5)


def test_a_running_process_takes_the_first_move_of_a_slider_that_suits_it(lookahead):
    lookahead.aim(slider(notches=SIZES[:2]), 0)
    assert not lookahead.will_answer(1)
    collect_all(lookahead)
    lookahead.aim(slider("model.degree", [3, 4], **{"model.degree": 3}), 0)
    assert not lookahead.will_answer(1)
    lookahead.aim(slider("data.sigma", [0.1, 0.2]), 0)
    assert lookahead.will_answer(1)


@pytest.mark.parametrize(
    "declined",
    [
        slider("model.degree", [2], **{"model.degree": 3}),
        slider(notches=[30], **{"model.kind": "network"}),
        slider(notches=[-1]),
    ],
    ids=["already swept", "slow", "refused"],
)
def test_a_notch_that_gains_nothing_is_left_to_the_runner(declined):
    assert first_result(declined, 0) is None


def test_a_killed_process_promises_nothing_and_is_replaced(lookahead):
    others = set(multiprocessing.active_children())
    lookahead.aim(slider(notches=SIZES[:3]), 0)
    (process,) = set(multiprocessing.active_children()) - others
    process.kill()
    collect_all(lookahead)
    assert not lookahead.is_started and not lookahead.will_answer(1)
    lookahead.aim(slider(notches=SIZES[:3]), 0)
    collect_all(lookahead)
    assert lookahead.result_at(2).setup.data.n == 22


def test_a_slow_fit_is_made_for_the_notch_that_the_hand_will_have_reached():
    assert _by_urgency(20, -1, 60, lead=4)[:3] == [16, 15, 14]
    assert _by_urgency(20, -1, 60)[0] == 20
    assert _by_urgency(20, 0, 60)[0] == 21
