"""An exact fit's error shows as 0, and data in tiny units keeps its digits."""

import re

import pytest

from engine import api

LINE = {"data.kind": "formula", "data.sigma": 0, "model.kind": "polynomial", "model.degree": 2}
LABS = {
    "dartboard": {"mode": "model", "runs": 8},
    "tradeoff": {"runs": 8},
    "validation": {},
    "estimators": {"runs": 4},
}
TINY = re.compile(r"e−\d\d")


@pytest.mark.parametrize("lab", LABS)
def test_rounding_noise_is_zero(lab):
    reading = api.run(lab, LINE | LABS[lab] | {"data.f": "x/3 + 0.1"}).reading
    assert {term.value for term in reading.terms} == {"0.000"} and not TINY.search(str(reading))


@pytest.mark.parametrize("lab", LABS)
def test_tiny_data_keeps_its_digits(lab):
    reading = api.run(lab, LINE | LABS[lab] | {"data.f": "1e-16 * sin(x)"}).reading
    assert TINY.search(reading.terms[0].value)


def test_the_parts_along_x_and_single_fits_have_no_rounding_noise():
    errors = api.run("tradeoff", LINE | {"data.f": "x/3 + 0.1", "runs": 8}).errors
    for figures in (errors.picture.layers_of(2, None), errors.picture.layers_of(2, 0)):
        assert not any(values.any() for values in figures.values())
    assert not errors.singles["train_error"][2].any() and errors.singles["train_error"][0].all()
