"""Running the user's model files in a process apart, so that one that crashes is reported."""

from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import closing

from pebble import ProcessExpired

from engine.data.readers.progress import report_progress
from engine.execution.pool import Pool, ending_of
from engine.messages import SetupError, listed
from engine.models.user.blueprint import split_reference
from engine.models.user.model import UserModel

_PATIENCE_SECONDS = 0.05


def models_in(references: Sequence[str], needs_one: bool = False) -> list[UserModel]:
    """Each is FILE.py or FILE.py:NAME, and with `needs_one` must mean one estimator. Raises SetupError."""
    models = []
    with closing(Pool(1)) as pool:
        for reference in references:
            future = pool.submit(UserModel.all_in, reference)
            while not wait([future], _PATIENCE_SECONDS).done:
                # Lets Stop end a file that never returns.
                report_progress(0)
            try:
                found = future.result()
            except ProcessExpired as error:
                name = split_reference(reference)[0].name
                raise SetupError("--model", f"{name} crashed, with {ending_of(error.exitcode)}.") from None
            if needs_one and len(found) > 1:
                names = listed(split_reference(model.source)[1] for model in found)
                raise SetupError("--model", f"the file has several estimators ({names}). Write FILE.py:NAME.")
            models += found
    return models
