"""A diagnosis in plain words."""

import numpy as np

from engine.labs.base.reading import Term, part_text
from engine.labs.diagnose.findings import Change, Findings
from engine.messages import number, plain
from engine.models.remedies import Remedy
from engine.stats.verdict import MIN_UNITS
from engine.studies.diagnosis import OWN

# Each verdict's short name, and what it means.
_VERDICTS = {
    "high-variance": ("high variance", "the model changes too much with the rows it sees"),
    "high-bias": ("high bias", "the model misses a pattern that is in the table"),
    "both": ("bias and variance", "the model misses a pattern, and is unsteady too"),
    "near-floor": ("near the floor", "little error is left that a model could remove"),
    "no-signal": ("no signal", "nothing tried predicts the target from these columns"),
    "unclear": ("unclear", "these rows do not settle it"),
}
_NO_HELP = "Neither would help much"


def signed(value: float, scale: float) -> str:
    text = number(value, scale if abs(value) < min(100 * abs(scale), max(abs(scale), 1e6)) else None)
    return text if text.startswith("−") else f"+{text}"


def headline(found: Findings) -> str:
    name, meaning = _VERDICTS[found.verdict.name]
    return f"{name.capitalize()}: {meaning}"


def advice(found: Findings) -> str:
    verdict, changes = found.verdict, found.metric_changes
    if verdict.name == "no-signal":
        trivial = "the class shares" if found.study.task.classes else "the mean"
        return f"No model clearly beats predicting {trivial}. Look for more informative columns."
    units = found.study.folds.unit_count
    if units < MIN_UNITS:
        noun = "rows" if units == found.study.folds.rows else "groups or distinct rows"
        return f"Get more data first: {units} {noun} are too few to judge by. A verdict needs {MIN_UNITS}."
    rows = next(change for change in changes if change.model is None)
    models = [change for change in changes if change.model]
    best = next((change for change in models if change.is_gain), models[0] if models else None)
    by_rows = f"twice the rows should {_effect(rows, found)}"
    if best is None or best.model is None or not (best.is_gain or found.is_large(best)):
        settled = {"near-floor": "Keep this model", "unclear": "No remedy stands out"}.get(
            verdict.name, _NO_HELP
        )
        lead = "Get more data" if found.is_large(rows) else settled
        return f"{lead}: no other model tried is clearly better, and {by_rows}."
    doubt = "" if best.is_gain else ", though that could be chance"
    by_model = f"the best tried ({best.model.name}) would {_effect(best, found)}{doubt}"
    return f"{_choice(best, rows, found)}: {by_model}; {by_rows}."


def _choice(model: Change, rows: Change, found: Findings) -> str:
    if not found.is_large(model):
        return "Get more data" if found.is_large(rows) else _NO_HELP
    if found.is_large(rows) and rows.interval[0] < model.interval[1]:
        if model.is_gain and model.change < 2 * rows.change:
            return "Change the model first"
        if model.is_gain != rows.is_gain:
            return "More data is the surer way" if rows.is_gain else "Another model is the surer way"
        return "Either should help" if model.is_gain else "Either may help"
    return "Change the model" if model.is_gain else "Another model may help"


def _effect(change: Change, found: Findings) -> str:
    gain, roughly = found.shown_change(change)[0], "about" if change.is_gain else "perhaps"
    if -change.change < 0.005 * found.metric_error or not found.metric_error:
        return "make almost no difference"
    if found.metric.is_score:
        return f"raise the {found.noun} by {roughly} {plain(gain, 2)}"
    return f"cut the {found.noun} by {roughly} {min(max(-gain / found.value, 0.01), 0.99):.0%}"


def details(found: Findings, tolerance: float | None) -> tuple[str, ...]:
    sentences = (
        "" if tolerance is None else _outlook(found, tolerance),
        _doubt(found) if found.verdict.name == "unclear" else "",
        _size(found),
        _bounds(found),
    )
    return tuple(filter(None, sentences))


def _doubt(found: Findings) -> str:
    names = [f"“{_VERDICTS[name][0]}”" for name in found.verdict.rivals]
    if found.study.folds.unit_count < MIN_UNITS or len(names) < 2:
        return ""
    return (
        f"It lies between {names[0]} and {names[1]}. Four times the rows would halve the uncertainty, "
        "and should settle it unless it is truly on the border."
    )


def _size(found: Findings) -> str:
    """The error in units that mean something to the table's owner."""
    if found.metric.name not in ("mse", "rmse", "brier", "error"):
        trivial = number(float(found.in_metric(found.metric_means["baseline"])), found.value)
        guess = "the class shares" if found.study.task.classes else "the mean"
        return f"The {found.metric.title} is {number(found.value)}, against {trivial} for predicting {guess}."
    if found.study.task.classes:
        rates = found.evidence.means["error"]
        return (
            f"The model gets {rates[OWN]:.1%} of new rows wrong; always naming the commonest class gets "
            f"{rates['baseline']:.1%} wrong."
        )
    rmse, trivial = found.error**0.5, found.means["baseline"] ** 0.5
    return f"The typical miss (RMSE) is {number(rmse)}, against {number(trivial)} for predicting the mean."


def _bounds(found: Findings) -> str:
    verdict = found.verdict
    if not verdict.bias2_floor:
        return "No model tried gets clearly below its bias² + noise, so all of that may be noise."
    most, floor = (part_text(value, found.error) for value in (verdict.noise_ceiling, verdict.bias2_floor))
    noise = "Noise" if found.metric == found.squared else f"In {found.squared.short}, noise"
    return (
        f"{noise} is at most about {most} (the best error reached, allowing for luck), "
        f"so bias² on {found.study.size(1):,} rows is at least {floor}."
    )


def _outlook(found: Findings, tolerance: float) -> str:
    outlook, best = found.outlook(tolerance)
    remedy = best.model.name if isinstance(best, Remedy) else ""
    endings = {
        "met": "is already met",
        "with-remedy": f"looks reachable with another model ({remedy})",
        "with-more-rows": "looks reachable with twice the rows",
        "borderline": "is borderline: it is within the uncertainty of the best that was tried or forecast",
        "out-of-reach": "looks out of reach of the models tried, even with twice the rows",
    }
    return f"Your tolerance ({found.metric.title} {plain(tolerance, 4)}) {endings[outlook]}."


def terms(found: Findings) -> tuple[Term, ...]:
    means, error = found.metric_means, found.metric_error
    spread = float(np.abs(found.in_metric(error + means.error(OWN)) - found.value))
    caption = "Brier score" if found.metric.name == "brier" else f"test {found.metric.short}"
    workings = f"on {found.study.size(0):,} rows", f"± {part_text(spread, abs(found.value))}"
    half = (
        f"on {found.study.size(1):,} rows",
        *[f"in {found.squared.short}"] * (found.metric != found.squared),
    )
    variance, rest = (
        part_text(max(found.means[name], 0), found.error) for name in ("variance", "bias2_plus_noise")
    )
    return (
        Term(number(found.value), caption, "test", "", workings),
        Term(variance, "variance", "variance", "│", half),
        Term(rest, "bias² + noise", "bias", "+", half),
    )


def both_splits(found: Findings) -> str:
    """What random folds give, beside what training on the past would. Empty until that is known."""
    forward, folds = found.evidence.forward or {}, found.study.forward
    if found.measured not in forward or folds is None:
        return ""
    short, now, then = found.metric.short, found.value, float(found.in_metric(forward[found.measured]))
    if found.metric.name == "mse":
        short, now, then = "RMSE", now**0.5, then**0.5
    if found.metric.name == "r2":
        tested = np.concatenate([fold.test for fold in folds.each])
        then = 1 - forward[found.measured] / max(float(folds.y[tested].var()), 1e-300)
    return f"The {short} is {number(now)} on these random folds, and {number(then)} on forward splits."
