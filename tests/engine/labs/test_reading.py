import pytest

from engine.labs.base.reading import sum_of


@pytest.mark.parametrize(
    ("error", "text"), [(0.00097, "± 0.001"), (0.0011, "± 0.001"), (0.00032, "± 0.0003"), (0.041, "± 0.041")]
)
def test_a_standard_error_has_the_decimals_of_its_figure_or_one_digit(error, text):
    (term,) = sum_of(("test error", "test", 0.301, error))
    assert term.workings == (text,)
