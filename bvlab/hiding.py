"""Our packages have common names, so one of the user's own modules can take the place of one."""

import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def check_not_hidden() -> None:
    """Raises ImportError, without running the module that is in the way."""
    for name in ("engine", "resources", "gui"):
        module = sys.modules.get(name)
        spec = getattr(module, "__spec__", None) if module else find_spec(name)
        place = getattr(module, "__file__", None) or (spec and spec.origin)
        if place and Path(place).resolve() != ROOT / name / "__init__.py":
            raise ImportError(
                f"{place} hides the package {name!r} of Bias-Variance Lab. Rename it, or work in "
                "another folder.",
                name=name,
                path=place,
            )
