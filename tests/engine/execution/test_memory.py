import sys
from contextlib import closing

from engine.execution.pool import Pool


def test_a_worker_loads_pandas_only_for_a_model_that_wants_it():
    def scale(output):
        from sklearn.preprocessing import StandardScaler

        scaled = StandardScaler().set_output(transform=output).fit_transform([[0.0], [2.0]])
        return type(scaled).__name__, "pandas" in sys.modules

    with closing(Pool(1)) as pool:
        assert pool.submit(scale, "default").result() == ("ndarray", False)
        assert pool.submit(scale, "pandas").result() == ("DataFrame", True)
