"""Speed and memory, each beside its baseline. Run it with scripts/benchmark."""

import os

# As the program sets them for itself, and before numpy loads. Every process that is measured inherits them.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
