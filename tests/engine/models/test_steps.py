import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from engine.models.batched.steps import GridSteps

# Few enough values that breaks often fall on points, and near enough that they often share a bucket.
places = st.sampled_from([-1e9, -1, 0, 1e-9, 2e-9, 0.5, 0.5001, 1, 7])


@given(st.lists(places, max_size=6), st.lists(places, max_size=6))
def test_a_step_function_is_drawn_as_a_search_would_find_it(points, breaks):
    grid, ordered = np.sort(points), np.sort(breaks)
    levels = np.arange(len(breaks) + 1)
    drawn = GridSteps(grid).draw(np.array([levels, -levels]), np.array([ordered, ordered]))
    assert drawn.tolist() == [(sign * ordered.searchsorted(grid)).tolist() for sign in (1, -1)]
