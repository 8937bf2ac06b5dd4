import sys
from contextlib import closing

from engine.execution.pool import Pool


def test_a_worker_loads_pandas_only_for_a_model_that_wants_it():
    def prepare(output):
        from sklearn.impute import SimpleImputer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import SplineTransformer

        steps = make_pipeline(SimpleImputer(), SplineTransformer()).set_output(transform=output)
        return type(steps.fit_transform([[0.0], [2.0]])).__name__, "pandas" in sys.modules

    with closing(Pool(1)) as pool:
        assert pool.submit(prepare, "default").result() == ("ndarray", False)
        assert pool.submit(prepare, "pandas").result() == ("DataFrame", True)
