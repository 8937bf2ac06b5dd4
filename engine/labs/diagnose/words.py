"""A diagnosis in plain words."""

from engine.labs.base.reading import Term, part_text
from engine.labs.diagnose.findings import METRIC_NAMES, OWN, Change, Findings
from engine.messages import number
from engine.models.remedies import Remedy
from engine.stats.verdict import MIN_UNITS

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
    text = number(value, scale if abs(value) < 100 * scale else None)
    return text if text.startswith("−") else f"+{text}"


def headline(found: Findings) -> str:
    name, meaning = _VERDICTS[found.verdict.name]
    return f"{name.capitalize()}: {meaning}"


def advice(found: Findings) -> str:
    verdict, changes = found.verdict, found.changes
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
    share = -change.change / found.error if found.error > 0 else 0
    if share < 0.005:
        return "make almost no difference"
    return f"cut the error by {'about ' if change.is_gain else 'perhaps '}{min(share, 0.99):.0%}"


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
    if found.study.task.classes:
        rates = found.evidence.misclassified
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
    return (
        f"Noise is at most about {most} (the best error reached, allowing for luck), "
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
    return f"Your tolerance ({METRIC_NAMES[found.metric]} {tolerance:.4g}) {endings[outlook]}."


def terms(found: Findings) -> tuple[Term, ...]:
    means, half = found.means, f"on {found.study.size(1):,} rows"

    def shown(figure: str | int) -> str:
        return part_text(max(means[figure], 0), found.error)

    spread = f"± {part_text(means.error(OWN), found.error)}"
    return (
        Term(
            shown(OWN),
            "Brier score" if found.study.task.classes else "test MSE",
            "test",
            "",
            (f"on {found.study.size(0):,} rows", spread),
        ),
        Term(shown("variance"), "variance", "variance", "│", (half,)),
        Term(shown("bias2_plus_noise"), "bias² + noise", "bias", "+", (half,)),
    )
