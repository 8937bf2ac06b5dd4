import os
import subprocess

import cloudpickle

from bvlab import drawing
from paths import ROOT


def test_a_window_opened_from_python_has_one_blas_thread():
    def report():
        from threadpoolctl import threadpool_info

        print(*{pool["num_threads"] for pool in threadpool_info()}, flush=True)
        os._exit(0)

    class Request:
        def __reduce__(self):
            return report, ()

    env = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    done = subprocess.run(
        drawing._command(), input=cloudpickle.dumps(Request()), capture_output=True, env=env, cwd=ROOT
    )
    assert done.stdout.split() == [b"1"], done.stderr
