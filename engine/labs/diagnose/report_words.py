"""What a report adds to a diagnosis, for a reader who has neither the table nor the program."""

import re
from pathlib import Path

import numpy as np

from engine.data.tables.sheet import EXAMPLE_PREFIX
from engine.labs.base.reading import part_text
from engine.labs.diagnose.result import Diagnosis
from engine.labs.diagnose.words import check_failure
from engine.messages import counted, listed, number, quoted
from engine.task import Flags

_MAX_FEATURES_NAMED = 40
_GREEK_SETTING = re.compile(r",? [αγ] [^\s,]+")


def title(result: Diagnosis) -> str:
    return f"Predicting {quoted(result.source.target)}: more data, or a different model?"


def plainly(result: Diagnosis, text: str) -> str:
    """With the models named without their penalties and widths, which the later pages give."""
    models = result.setup.model, *filter(None, (change.model for change in result.findings.changes))
    for name in sorted({model.name for model in models}, key=len, reverse=True):
        text = text.replace(name, _GREEK_SETTING.sub("", name))
    return text


def about_brier(result: Diagnosis) -> str:
    classes = result.source.task.classes
    twice = ", so on two classes it is twice scikit-learn's brier_score_loss" * (classes == 2)
    meaning = "The Brier score is the squared error of the predicted probabilities"
    return f"{meaning}. It is summed over the classes{twice}." * bool(classes)


def by_class(result: Diagnosis) -> list[list[str]]:
    """Out of fold. Each row ends with its name."""
    table, tested = result.source, result.findings.evidence.out_of_fold
    actual, predicted = table.y[tested.rows], tested.fitted.classes
    weights = np.ones(len(actual)) if table.weights is None else table.weights[tested.rows]

    def share(part: Flags, whole: Flags) -> str:
        return f"{weights[part & whole].sum() / weights[whole].sum():.0%}" if weights[whole].any() else "–"

    rows = [["rows", "found (recall)", "right when named (precision)", "class"]]
    for code, name in enumerate(table.labels.names if table.labels else ()):
        has, is_named = actual == code, predicted == code
        rows.append([f"{has.sum():,}", share(is_named, has), share(has, is_named), name])
    return rows


def subject(result: Diagnosis) -> str:
    table, data, model = result.source, result.setup.data, result.setup.model
    name = Path(data.path.removeprefix(EXAMPLE_PREFIX)).name + (f", sheet {data.sheet}" if data.sheet else "")
    is_plain = model.prepares_inputs or model.title.lower() in model.name
    family = model.name if is_plain else f"{model.title.lower()} ({model.name})"
    task = f"{len(table.labels.names)} classes" if table.labels else "regression"
    rows = result.findings.study.folds.table_rows
    return (
        f"{name}: {rows:,} rows, {counted(len(table.features), 'feature')}, {task}. "
        f"Model diagnosed: {family}."
    )


def forecast(result: Diagnosis) -> str:
    found = result.findings
    curve, now = found.metric_curve, found.value
    lines = []
    for ahead in found.forecasts(curve).values():
        likely, *ends = found.in_metric(np.array([ahead.error, *ahead.interval])).tolist()
        lines.append(
            f"{number(likely, now)} ({' to '.join(number(end, now) for end in sorted(ends))}) at "
            f"{ahead.n:,} rows"
        )
    text = (
        f"The {found.metric.title} is {number(now)} when the model trains on {curve.sizes[-1]:,} rows. "
        f"The forecasts, with 90% intervals, are {'; '.join(lines)}."
    )
    if curve.check is None:
        return f"{text} There are too few rows to check the forecast."
    checked = number(float(found.in_metric(curve.check.error)), now)
    passed = (
        f"As a check, the curve up to {curve.sizes[-2]:,} rows forecasts {checked} for that first figure."
    )
    return f"{text} {check_failure(found) or passed}"


def parts(result: Diagnosis) -> str:
    found = result.findings
    variance, rest = (part_text(found.means[name], found.error) for name in ("variance", "bias2_plus_noise"))
    carried = part_text(found.verdict.carried_variance, found.error)
    return (
        f"These parts are of the {found.loss}. Measured on {found.study.size(1):,} rows, variance "
        f"is {variance} and bias² + noise is {rest}. "
        f"By its trend, variance on {found.study.size(0):,} rows is about {carried}, and the verdict rests "
        "on that. Variance is error from the luck of the training rows, and more rows or averaging reduce "
        "it. Bias is a pattern that the model misses however the rows fall. Noise is what no model can "
        "predict from these columns. A table cannot tell bias from noise, so the two are only bounded."
    )


def method(result: Diagnosis) -> list[str]:
    table, setup, folds = result.source, result.setup, result.findings.study.folds
    repeats, rest = divmod(len(folds.each), folds.parts)
    scheme = f"{folds.parts}-fold cross-validation" + (f", repeated {repeats} times" if repeats > 1 else "")
    scheme = f"{len(folds.each)} folds of a {scheme}" if rest else scheme
    if table.splits:
        scheme = (
            "the separate test file" if table.has_test_file else f"your own {counted(folds.parts, 'split')}"
        )
    elif table.times is not None:
        scheme = (
            f"{folds.parts} splits that train on the past only, in order of {quoted(table.time_name or '')}"
        )
    logged = " Models are fitted to the target's logarithm, and scored in its own units." * table.task.is_log
    grouping = f" Rows that share {quoted(table.group_name)} stay together." if table.group_name else ""
    return [
        f"Each remedy was set against the model by its {result.findings.metric.title} on the same folds: "
        f"{scheme}, seed {setup.seed}.{grouping}{logged} Remedies that were clearly behind got fewer "
        "folds, and a close contender got more. Their intervals allow for picking the best of several. A "
        "remedy with a penalty or a length is tuned inside each training fold, and is named by the setting "
        "that most folds chose. Variance comes from pairs of fits on separate rows. More rows are a "
        "forecast, not a trial.",
        f"The model diagnosed is {setup.model.name}.",
        f"Features: {listed(table.features, _MAX_FEATURES_NAMED)}.",
    ]
