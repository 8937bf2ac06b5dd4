"""The words for a Trade-off result. Each sentence is chosen by the numbers."""

import math

from engine.labs.base.reading import FIGURES, Reading, Term, sum_of
from engine.labs.base.sweep import SweepAxis
from engine.messages import Notice, listed, number
from engine.studies.edited_fit import EditedFit
from engine.studies.errors import Errors, Problem

_MEANINGS = {
    "noise": "noise, which no model removes",
    "bias2": "bias²: even the average fit misses the truth",
    "variance": "variance: the fit changes from one training set to the next",
    "bias2_plus_noise": "bias² + noise, which a table cannot tell apart",
    "bias_effect": "the bias effect: even the majority vote draws the wrong boundary",
    "variance_effect": "the variance effect: single fits stray from their majority vote",
}


def read_all_fits(
    problem: Problem, axis: SweepAxis, errors: Errors, best: int, landmark: tuple[float, str] | None
) -> Reading:
    case = axis.current
    names = ("test_error", *errors.parts)
    terms = sum_of(*((*FIGURES[n], errors.value[n][case], errors.shown_error(n, case)) for n in names))
    along_axis = _trend(axis, errors) if axis.sources else _comparison(axis, errors, best)
    sentences = [_largest_part(errors, case), along_axis, _peak(axis, errors, landmark)]
    if errors.is_unmeasured(errors.parts[0])[case]:
        is_swamped = errors.is_swamped("bias2")[case]
        reason = "Beside so much variance, bias² cannot be" if is_swamped else "Bias² is too small to be"
        sentences.insert(1, f"{reason} measured.")
    sentences += about_pairs(problem, errors)
    if "test_misclassification" in errors.value:
        rate = errors.value["test_misclassification"][case]
        sentences.append(f"The error is the Brier score; {rate:.1%} of test rows get the wrong class.")
    if "variance_effect" in errors.parts:
        sentences.append(_disagreement(errors, case))
    return Reading(terms, tuple(filter(None, sentences)))


def about_pairs(problem: Problem, errors: Errors) -> list[str]:
    if "noise" in errors.parts:
        return []
    return [f"Measured on pairs of fits to {problem.n:,} rows each, with no row shared."]


def _disagreement(errors: Errors, case: int) -> str:
    if errors.value["variance"][case] < 5e-4:
        return "The fits hardly ever depart from their vote."
    share = f"{errors.value['variance'][case]:.1%} of predictions depart from the vote"
    if errors.value["variance_effect"][case] < -2 * errors.standard_error["variance_effect"][case]:
        return (
            f"{share}, and that helps, because the vote is so often wrong: 0-1 loss is not bias² + variance."
        )
    return f"{share}. That hurts where the vote is right and helps where it is wrong."


def _largest_part(errors: Errors, case: int) -> str:
    total = errors.value["test_error"][case]
    if total == 0:
        return "The model makes no error here."
    part = max(errors.parts, key=lambda name: errors.value[name][case])
    opening = "Most" if errors.value[part][case] > total / 2 else "The largest part"
    return f"{opening} of this error is {_MEANINGS[part]}."


def _comparison(axis: SweepAxis, errors: Errors, best: int) -> str:
    case, test = axis.current, errors.value["test_error"]
    if len(test) == 1 or test[case] == 0:
        return ""
    if best == case:
        return "No other value tried gives a lower test error."
    if not errors.is_clearly_worse(case, best) or test[best] > 0.995 * test[case]:
        return "No other value tried is clearly better."
    bias, variance = errors.parts[:2]
    drops = {name: errors.value[name][case] - errors.value[name][best] for name in (bias, variance)}
    cut, other = sorted(drops, key=lambda name: -drops[name])
    gain = f"With {axis.label(best)} the test error falls to {number(test[best])}"
    if -drops[other] > 2 * math.hypot(*errors.standard_error[other][[case, best]]):
        return f"{gain}: {FIGURES[cut][0]} drops by more than {FIGURES[other][0]} grows."
    return f"{gain}, mostly through less {FIGURES[cut][0]}."


def _trend(axis: SweepAxis, errors: Errors) -> str:
    """From one end of a data sweep to the other. Nobody chooses the noise, so no value is called the best."""
    test, last = errors.value["test_error"], len(axis.values) - 1
    if not last:
        return ""
    span = f"{axis.label(0)} to {axis.label(last)}"
    worse, better = (last, 0) if test[last] > test[0] else (0, last)
    if not errors.is_clearly_worse(worse, better):
        return f"From {span} the test error ends about where it starts."
    gaps = {part: errors.value[part][worse] - errors.value[part][better] for part in errors.parts}
    part, verb = max(gaps, key=lambda name: gaps[name]), "rises" if worse else "falls"
    change = f"From {span} the test error {verb} from {number(test[0])} to {number(test[last])}"
    return f"{change}, and {FIGURES[part][0]} {verb} most."


def _peak(axis: SweepAxis, errors: Errors, landmark: tuple[float, str] | None) -> str:
    if landmark is None or landmark[0] not in axis.values[1:-1]:
        return ""
    at, test = axis.values.index(landmark[0]), errors.value["test_error"]
    if test[at] < 2 * max(test[:at].min(), test[-1]):
        return ""
    return f"The error spikes near the {landmark[1]}, {axis.label(at)}, and descends again beyond it."


def read_one_fit(errors: Errors, case: int, fit: int) -> Reading:
    of_fit = {name: values[case, fit] for name, values in errors.singles.items()}
    test, train = of_fit["test_error"], of_fit["train_error"]
    name = next((name for name in ("miss", "excess") if name in of_fit), None)
    if name is None:
        usual = number(errors.value["test_error"][case])
        terms = (
            Term(number(test), f"fit {fit + 1}: test error"),
            Term(number(train), *FIGURES["train_error"]),
        )
        return Reading(
            terms, (f"This is one fit, scored on rows that it never saw. The mean over all fits is {usual}.",)
        )
    noise = errors.value["noise"][case]
    distance = errors.value["test_error"][case] - noise
    bias, variance = (FIGURES[part][0] for part in errors.parts[:2])
    return Reading(
        sum_of(
            (f"error of fit {fit + 1}", "test", test, None),
            (*FIGURES[name], of_fit[name], None),
            ("noise σ²" if name == "miss" else "noise", "noise", noise, None),
        ),
        (
            "One fit has no variance of its own, only its distance from the truth.",
            f"Over all training sets that distance averages {number(distance)}, "
            f"which is {bias} + {variance}.",
            f"Its training error is {number(train)}.",
        ),
    )


def read_edited_fit(errors: Errors, case: int, edited_fit: EditedFit) -> Reading:
    test, noise = edited_fit.test_error[case], errors.value["noise"][case]
    name = "miss" if "miss" in errors.singles else "excess"
    return Reading(
        sum_of(
            ("error of this fit", "test", test, None),
            (*FIGURES[name], test - noise, None),
            (*FIGURES["noise"], noise, None),
        ),
        (
            f"This fit is to your {len(edited_fit.y)} points.",
            f"Its training error is {number(edited_fit.train_error[case])}.",
            f"Fits to points drawn at random average {number(errors.value['test_error'][case])}.",
        ),
    )


def read_blind(train_errors: dict[str, float]) -> Reading:
    return Reading(
        tuple(Term(number(error), caption, "train") for caption, error in train_errors.items()),
        ("An analyst has one training set, and the error on it says little about new data.",),
    )


def unstable_notice(places: list[str]) -> tuple[Notice, ...]:
    if not places:
        return ()
    text = f"Unstable for {listed(places, 3)}: a few training sets carry most of the variance"
    return (
        Notice("unstable-variance", f"{text}, so it has no ±, and another seed may give far more or less."),
    )
