"""Starts Bias-Variance Lab from a checkout, as the `bvlab` command does."""

import sys

from bvlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
