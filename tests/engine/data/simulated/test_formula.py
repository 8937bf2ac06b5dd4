import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from engine.data.simulated.expression import evaluate
from engine.data.simulated.formula import FormulaData
from engine.messages import SetupError

X = np.array([-1.5, 0.25, 2.0])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*x^2 + 1", 2 * X**2 + 1),
        ("-x**2", -(X**2)),
        ("2^-x", 2.0**-X),
        ("x·sin(x²)", X * np.sin(X**2)),
        ("SIN(Pi*X)", np.sin(np.pi * X)),
        ("min(0.1*x^2, 3, 1 - x)", np.minimum(0.1 * X**2, 1 - X)),
        ("max(x, 0)", [0, 0.25, 2]),
        ("(0 < x < 1) - (x >= 2)", [0, 1, -1]),
        ("step(x)", [0, 1, 1]),
        ("7", [7, 7, 7]),
    ],
)
def test_formulas_evaluate_as_written(text, expected):
    assert evaluate(text, X) == approx(expected)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("sin(x", "bracket"),
        ("2x", "2*x"),
        ("sin(x, x)", "one argument"),
        ("sin(x, out=x)", "only x"),
        ("min(x)", "two arguments"),
        ("sine(x)", '"sin"'),
        ("y + 1", "unknown"),
        ("x(x + 1)", "not a function"),
        ("0,5*x", "only x"),
        ("x.__class__", "only x"),
        ("__import__('os')", "no function"),
        ("[x for x in x]", "only x"),
        ("x+" * 200 + "x", "at most"),
        ("9**9**9**9", "larger than"),
        ("log(x)", "undefined"),
        ("1/x", "pole"),
        ("tan(x)", "pole"),
        ("sin(100000*x)", "too fast"),
    ],
)
def test_unusable_formulas_are_refused_with_the_reason(text, reason):
    with pytest.raises(SetupError) as refusal:
        FormulaData.build({"f": text}, "data.").grid()
    assert refusal.value.key == "data.f"
    assert reason in refusal.value.reason


@given(st.text("x0123456789.+-*/^()<, sinmaxpe%", max_size=14))
def test_any_text_gives_finite_values_or_a_refusal(text):
    try:
        assert np.isfinite(FormulaData.build({"f": text}).grid().truth).all()
    except SetupError as refusal:
        assert refusal.reason


@pytest.mark.parametrize(
    ("f", "low", "high", "mean_square"),
    [("sin(x)", 0, np.pi, 0.5), ("x^9", -1, 1, 1 / 19), ("sin(300*x)", 0, np.pi, 0.5), ("log(x)", 0, 1, 2)],
)
def test_the_grid_integrates_the_formula(f, low, high, mean_square):
    grid = FormulaData(f=f, low=low, high=high).grid()
    assert grid.weights @ grid.truth**2 == approx(mean_square, rel=2e-3)


def test_the_range_may_be_typed_with_pi_and_must_not_be_empty():
    assert FormulaData.build({"low": "-pi", "high": "2*pi"}) == FormulaData()
    with pytest.raises(SetupError, match=r"data\.high"):
        FormulaData(low=1, high=1).grid()


def test_a_training_set_depends_on_the_seed_and_its_number_alone():
    x, y = FormulaData(f="0", sigma=1).sample(3, range(100), 30)
    few_x, few_y = FormulaData(f="0", sigma=2).sample(3, range(61, 70), 12)
    assert np.array_equal(few_x, x[61:70, :12])
    assert np.array_equal(few_y, 2 * y[61:70, :12])


def test_even_inputs_are_cell_midpoints():
    x, _ = FormulaData(low=0, high=4, design="even").sample(0, range(2), 4)
    assert x.tolist() == [[0.5, 1.5, 2.5, 3.5]] * 2
