"""The words for the Trade-off's further pictures: weights, predictions, degrees of freedom, trees, terms."""

import math

import numpy as np

from engine.labs.base.reading import Reading, sum_of
from engine.messages import counted, number
from engine.stats.expansion import CROSS_TERMS, PointExpansion
from engine.studies.errors import Errors
from engine.studies.pictures import Predictions
from engine.task import Floats


def read_weights(errors: Errors, case: int, truth: Floats | None) -> str:
    weights, sentences = errors.by_input["weights"][case], []
    shown = np.zeros(0) if truth is None else truth[: weights.shape[1]]
    if (active := np.flatnonzero(shown)).size and len(weights) > 1:
        found, true = weights[:, active], shown[active].mean()
        spread = math.sqrt(found.var(axis=0, ddof=1).mean())
        sentences.append(
            f"Weights that are truly {true:g} average {number(found.mean())}, "
            f"with an SD of {number(spread)} between training sets."
        )
    if "selected_counts" in errors.by_input:
        right, kept = errors.by_input["selected_counts"][case].mean(axis=0)
        matter = 0 if truth is None else np.count_nonzero(truth)
        among = f", {right:.1f} of them among the {matter:,} with a true weight" if matter else ""
        sentences.append(f"On average a fit uses {kept:.1f} inputs{among}.")
    return " ".join(sentences)


def read_predictions(predictions: Predictions, case: int) -> str:
    centred = predictions.truth - predictions.truth.mean()
    if not np.abs(centred).max() > 1e-9 * np.abs(predictions.truth).max():
        return ""
    slope = centred @ predictions.average[case] / (centred @ centred)
    return f"At the points drawn, the average fit rises by {number(slope, 1)} for each 1 that the truth does."


def read_freedom(errors: Errors, case: int, optimism: float) -> tuple[str, ...]:
    value, error = (
        {name: figures[name][case] for name in figures} for figures in (errors.value, errors.standard_error)
    )
    freedom, gap = value["degrees_of_freedom"], value["test_error"] - value["train_error"]
    doubt = error["degrees_of_freedom"]
    count = f"{freedom:z.1f}" + (f" ± {doubt:.1f}" if doubt >= 0.05 else "")
    sentences = [
        f"The fit has {count} degrees of freedom, so at its own inputs the training error is too low by "
        f"2σ²·df/n = {number(optimism)}.",
        f"The measured gap, on new inputs, is {number(gap)}.",
    ]
    # The sum is a bound, since the three errors come from the same runs.
    margin = 2 * (error["test_error"] + error["train_error"] + abs(optimism * doubt / (freedom or 1)))
    if gap - optimism > margin:
        sentences.append("The rest is the price of predicting where there was no training point.")
    return tuple(sentences)


def read_forest(errors: Errors, case: int, trees: int) -> Reading:
    value = {name: values[case] for name, values in errors.value.items()}
    error = {name: values[case] for name, values in errors.standard_error.items()}
    terms = sum_of(
        ("variance", "variance", value["variance"], error["variance"]),
        ("ρs²: correlation keeps", "variance", value["kept_variance"], error["kept_variance"]),
        ("(1 − ρ)s²/B: trees remove", "variance", value["removable_variance"], error["removable_variance"]),
    )
    if math.isnan(value["tree_correlation"]):
        return Reading(terms, ("Every tree is the same on every training set.",))
    return Reading(
        terms,
        (
            f"One tree has variance s² = {number(value['tree_variance'])}, and two trees on the same "
            f"training set correlate by ρ = {value['tree_correlation']:.2f}.",
            f"With {counted(trees, 'tree')} the test error is {number(value['test_error'])}, of which "
            f"more trees could remove {number(value['removable_variance'], value['test_error'])}.",
        ),
    )


def read_steps(point: PointExpansion, fit: int) -> Reading:
    h, average, truth, y = point.stops(fit)
    terms = sum_of(
        ("h − y", "test", h - y, None),
        ("a = h − h̄", "variance", h - average, None),
        ("b = h̄ − f", "bias", average - truth, None),
        ("c = f − y", "noise", truth - y, None),
    )
    where = f"This is fit {fit + 1} and one new target, at x = {number(point.x)}."
    return Reading(terms, (where, "Another training set and target change a and c, but not b."))


def read_terms(point: PointExpansion, drawn: int | None) -> Reading:
    means = {name: running[:drawn][-1] for name, running in point.terms.items()}
    total, cross = sum(means.values()), sum(means[name] for name in CROSS_TERMS)
    terms = sum_of(
        ("squared error", "test", total, None),
        ("a² + b² + c²", "test", total - cross, None),
        ("cross terms", "estimate", cross, None),
    )
    sets = counted(len(point.fits[:drawn]), "training set")
    return Reading(terms, (f"These are averages at x = {number(point.x)}, over {sets}.",))
