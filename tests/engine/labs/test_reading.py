import pytest

from engine.labs.base.reading import sum_of


@pytest.mark.parametrize(
    ("error", "shown"),
    [(0.00097, ("± 0.001",)), (0.0011, ("± 0.001",)), (0.00032, ()), (0.041, ("± 0.041",))],
)
def test_a_standard_error_has_the_decimals_of_its_figure_and_is_left_out_if_they_hide_it(error, shown):
    (term,) = sum_of(("test error", "test", 0.301, error))
    assert term.workings == shown
