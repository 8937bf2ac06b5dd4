"""What several commands take: model files to run, and files to write."""

import gc
from argparse import Namespace
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from engine.execution.model_files import models_in
from engine.export.outputs import Outputs
from engine.models.user.model import UserModel
from gui.shell.display import qt_fault

_DRAWN = ".png", ".svg", ".pdf", ".pptx", ".html"


def models_of(options: Namespace) -> list[UserModel]:
    return models_in(options.model, needs_one=True)


def outputs_of(options: Namespace, sources: Sequence[Path] = ()) -> Outputs:
    outputs = Outputs(vars(options), sources)
    for name, path in outputs.paths.items():
        if path.suffix.lower() in _DRAWN and (fault := qt_fault()):
            raise outputs.fault(name, fault)
    return outputs


def draw(outputs: Outputs, name: str, write: Callable[[Path], None]) -> None:
    from gui.export.offscreen import need_application
    from gui.shell.exceptions import shielded

    need_application()
    # A collection on one of the pool's threads could free a Qt object.
    gc.disable()
    try:
        outputs.write(name, lambda path: shielded(partial(write, path)))
    finally:
        gc.enable()
