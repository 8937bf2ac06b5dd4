"""A diagnosis in plain words."""

import numpy as np

from engine.evaluation.forecast import HORIZON
from engine.evaluation.metrics import ERROR_RATE, RMSE
from engine.labs.base.reading import Term, part_text
from engine.labs.diagnose.decision import Decision
from engine.labs.diagnose.findings import Findings
from engine.messages import listed, number, plain, quoted, rounded
from engine.stats.verdict import MIN_UNITS
from engine.studies.evidence import OWN

# A forecast whose interval lets the error rise by this share cannot be called no difference.
_HARM = 0.1
_HEADLINES = {
    "more-data": "Get more rows",
    "change-model": "Change the model",
    "both": "Change the model, and get more rows",
    "keep": "Keep this model",
    "better-features": "Look for more informative columns",
    "unclear": "These rows do not settle it",
    "drift": "The target drifts: refit often, or add lags",
    "shift": "Get rows like those of the test file",
}
_WITH_CONTENDER = {
    "drift": "The target drifts: refit often, and try another model",
    "shift": "Get rows like the test file's, and try another model",
}
_REASONS = {
    "high-variance": "The reason is high variance: the model changes too much with the rows it sees.",
    "high-bias": "The reason is high bias: the model misses a pattern that is in the table.",
    "both": "The reasons are bias and variance: the model misses a pattern, and is unsteady too.",
    "miscalibrated": "The reason is calibration: the model's probabilities are off, and can be corrected.",
}


def signed(value: float, scale: float) -> str:
    text = number(value, scale if abs(value) < min(100 * abs(scale), max(abs(scale), 1e6)) else None)
    return text if text.startswith("−") else f"+{text}"


def headline(found: Findings, decision: Decision) -> str:
    rows = f"all {found.study.folds.table_rows:,} rows"
    if decision.question:
        return decision.question.question
    if decision.code == "new-data":
        return (_WITH_CONTENDER if decision.advised else _HEADLINES)[found.verdict.name]
    if decision.has_unused_rows and decision.code in ("keep", "change-model"):
        return f"{_HEADLINES[decision.code]}, and train on {rows}"
    if decision.code == "more-data" and decision.advised:
        return "Get more rows, and try another model"
    is_enough = found.study.folds.unit_count >= MIN_UNITS
    if decision.code == "unclear" and decision.is_contender and is_enough:
        return "Try another model: it looks better, but is not proven"
    if decision.code == "unclear" and found.is_subsample:
        return f"This sample does not settle it: diagnose {rows}"
    if decision.code == "unclear" and is_enough:
        return "No better model was found" + (
            ", but one may exist" if decision.possible else " without the text"
        )
    return _HEADLINES[decision.code]


def advice(found: Findings, decision: Decision) -> str:
    """What another model, and more rows, would each do."""
    folds = found.study.folds
    if decision.question:
        return (
            "Every figure rests on your answer, so there is no advice yet. The warning says what was found."
        )
    if folds.unit_count < MIN_UNITS:
        noun = "rows" if folds.unit_count == folds.rows else "groups or distinct rows"
        return f"{folds.unit_count} {noun} are too few to judge by. Advice needs {MIN_UNITS}."
    guess = "the class shares" if found.study.task.classes else "the mean"
    texts = listed(map(quoted, folds.table.texts), 2)
    unread = f"The other models cannot read the free text in {texts}." * bool(texts)
    if found.verdict.name == "no-signal":
        milder = _by_model(found, decision) * bool(decision.proven)
        return " ".join(filter(None, (f"No model tried clearly beats predicting {guess}.", milder, unread)))
    sentences = (
        _about_change(found) * (decision.code == "new-data"),
        f"No model tried is a tenth better than predicting {guess}." * (decision.code == "better-features"),
        _by_model(found, decision),
        unread * (decision.proven is None),
        _by_rows(found, decision),
    )
    return " ".join(filter(None, sentences))


def _by_model(found: Findings, decision: Decision) -> str:
    best, proven, error = decision.best, decision.proven, found.metric_error
    if best and best.is_gain:
        wins = f", and is better in {best.wins[0]} of {best.wins[1]} folds" if best.wins else ""
        return f"The best tried ({best.title}) would {_effect(found, error, best.change)}{wins}."
    if best and decision.is_contender:
        safe = (
            f" A clear gain ({proven.title}) would {_effect(found, error, proven.change)}." if proven else ""
        )
        return (
            f"The best tried ({best.title}) may {_effect(found, error, best.change)}, but is not "
            f"proven.{safe}"
        )
    if decision.possible and decision.code == "unclear":
        most = _effect(found, error, -decision.possible).replace("about", "up to")
        return f"None tried is clearly better, but these rows are too few to rule out that one would {most}."
    return "No other model tried is clearly better."


def _about_change(found: Findings) -> str:
    """Drift or shift."""
    if found.verdict.name == "shift":
        return (
            f"On the test file, the {found.loss} is {plain(found.shift, 2)} times that on unseen training "
            "rows."
        )
    return f"Misses that are close in time are alike, and that is {found.drift:.0%} of the {found.loss}."


def _by_rows(found: Findings, decision: Decision) -> str:
    leader = found.leader if decision.code in ("both", "change-model") else None
    curve = found.leader_curve(found.metric) if leader else found.metric_curve
    is_named = leader == decision.best and decision.proven in (None, leader)
    twice = "Twice" if leader is None else f"With {'it' if is_named else leader.title}, twice"
    if 2 * found.study.folds.rows < found.study.folds.table_rows:
        whole = curve.trend.forecast(found.table_size, curve.sizes[-1])
        effect = _effect(found, curve.trend.error, curve.trend.error * whole.change)
        return f"Training on all your rows, and not this sample, should {effect}."
    now, ahead = float(curve.trend.errors(found.table_size)[0]), found.forecasts(curve)
    doubled, tenfold = (_effect(found, now, now * ahead[times].change) for times in (2, 10))
    if "by " not in doubled and ahead[2].change_interval[1] > _HARM:
        return f"{twice} the rows should not help, and may do harm."
    further = (
        f", and ten times {tenfold[tenfold.index('by ') :]}" if "by " in doubled and "by " in tenfold else ""
    )
    return f"{twice} the rows should {doubled}{further}."


def _effect(found: Findings, loss: float, change: float) -> str:
    if change > 0.02 * loss:
        return "not help"
    if not -change > 0.005 * loss > 0:
        return "make almost no difference"
    before, after = found.in_metric(np.array([loss, loss + change])).tolist()
    if found.metric.is_score:
        return f"raise the {found.noun} by about {plain(after - before, 2)}"
    return f"cut the {found.noun} by about {min(max(1 - after / before, 0.01), 0.99):.0%}"


def details(found: Findings, decision: Decision, tolerance: float | None) -> tuple[str, ...]:
    sentences = (
        "" if tolerance is None else _outlook(found, tolerance),
        check_failure(found),
        _reason(found, decision),
        _size(found),
        _beside_last_known(found),
        _bounds(found) if found.verdict.bias2_floor and found.verdict.name not in ("drift", "shift") else "",
    )
    return tuple(filter(None, sentences))


def check_failure(found: Findings) -> str:
    curve = found.metric_curve
    if not (curve.check and curve.fails_check):
        return ""
    said, measured = (
        number(value, found.value) for value in found.in_metric(np.array([curve.check.error, curve.test[-1]]))
    )
    return f"Treat the forecast with care: from half the rows it gives {said}, where {measured} was measured."


def _reason(found: Findings, decision: Decision) -> str:
    """A verdict is named only where it explains the advice."""
    verdict, best = found.verdict.name, decision.best
    if verdict in ("drift", "shift") and decision.code != "new-data":
        return f"The {'target drifts' if verdict == 'drift' else 'test file differs'}. {_about_change(found)}"
    if decision.code in ("both", "change-model") and best and best.remedy:
        # It is about the model, in squared error, so the best remedy must be a model that lowers that.
        gain = found.error - found.means[best.remedy]
        is_too_little = verdict == "high-variance" and found.verdict.carried_variance < gain / 2
        is_explained = not best.remedy.data and gain > 0 and not is_too_little
    else:
        is_explained = (decision.code, verdict) == ("more-data", "high-variance")
    if is_explained and verdict in _REASONS:
        return _REASONS[verdict]
    share = found.verdict.carried_variance / found.error if found.error > 0 else 0
    return f"Variance is about {share:.0%} of the {found.loss}." * (share >= 0.005)


def _outlook(found: Findings, tolerance: float) -> str:
    (outlook, best), goal = (
        found.outlook(tolerance),
        f"Your tolerance ({found.metric.title} {plain(tolerance, 4)})",
    )
    if outlook == "met":
        return f"{goal} is already met."
    likely, fewest, most = found.rows_needed(tolerance)
    if fewest is None:
        by_rows = f"may never be met by this model: it looks out of reach even with {HORIZON} times the rows"
    elif likely is None and fewest <= found.table_size:
        by_rows = "is within the uncertainty of this model's figure, but more rows may never meet it"
    elif likely is None:
        by_rows = f"would take this model at least {fewest:,} rows, and may never be met"
    elif likely <= found.table_size:
        by_rows = f"looks met by this model on all your {found.table_size:,} rows, but within the uncertainty"
    else:
        upper = "perhaps never" if most is None else f"{most:,}"
        by_rows = f"needs about {likely:,} rows with this model ({fewest:,} to {upper})"
    if outlook == "with-remedy":
        title = next(change.title for change in found.metric_changes if change.remedy == best)
        return f"{goal} {by_rows}. It looks reachable with another model ({title})."
    others = " No other model tried comes near it on these rows." * (outlook == "out-of-reach")
    return f"{goal} {by_rows}.{others}"


def _size(found: Findings) -> str:
    """The error in units that mean something to the table's owner."""
    if not (found.metric.is_error or found.metric == found.squared):
        level = number(float(found.in_metric(found.metric_means["baseline"])), found.value)
        guess = "the class shares" if found.study.task.classes else "the mean"
        return f"The {found.metric.title} is {number(found.value)}, against {level} for predicting {guess}."
    if found.study.task.classes:
        rates = found.evidence.means[ERROR_RATE]
        return (
            f"The model gets {rates[OWN]:.1%} of new rows wrong; always naming the commonest class gets "
            f"{rates['baseline']:.1%} wrong."
        )
    roots = found.evidence.means[RMSE]
    rmse, trivial = roots[OWN], roots["baseline"]
    return f"The typical miss (RMSE) is {number(rmse)}, against {number(trivial)} for predicting the mean."


def _beside_last_known(found: Findings) -> str:
    means = found.metric_means
    if "last_known" not in means.names:
        return ""
    value = number(float(found.in_metric(means["last_known"])), found.value)
    lead = ", which beats the model: try it as a feature" * (means["last_known"] < found.metric_error)
    return f"Repeating the last known value has {found.metric.short} {value}{lead}."


def _bounds(found: Findings) -> str:
    verdict = found.verdict
    most, floor = (part_text(value, found.error) for value in (verdict.noise_ceiling, verdict.bias2_floor))
    noise = "Noise" if found.metric == found.squared else f"In {found.squared.short}, noise"
    return (
        f"{noise} is at most about {most} (the best error reached, allowing for luck), "
        f"so bias² on {found.study.size(1):,} rows is at least {floor}."
    )


def terms(found: Findings) -> tuple[Term, ...]:
    means, error = found.metric_means, found.metric_error
    spread = float(np.abs(found.in_metric(error + means.error(OWN)) - found.value))
    caption = "Brier score" if found.metric.name == "brier" else f"test {found.metric.short}"
    workings = (
        f"± {part_text(spread, abs(found.value))}",
        f"{found.study.model.name}, {found.study.size(0):,} rows",
    )
    total, variance = number(found.error), number(found.verdict.carried_variance, found.error)
    # The rest is taken from the figures as they are shown, so that the sum is exact.
    rest = number(rounded(found.error) - rounded(found.verdict.carried_variance, found.error), found.error)
    squared = Term(total, found.squared.short, "test", "|")
    return (
        Term(number(found.value), caption, "test", "", workings),
        *[squared] * (found.metric != found.squared),
        Term(variance, "variance", "variance", "=", ("estimated",)),
        Term(rest, "bias² + noise", "bias", "+", ("the rest",)),
    )
