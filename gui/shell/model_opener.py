"""Opening the user's own model, which is the one thing that runs a file's code."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from engine.document.user_models import opening_models
from engine.messages import SetupError
from engine.models.user.blueprint import split_reference
from engine.models.user.model import UserModel
from gui.document import Document
from gui.panels.file_dialogs import FileDialogs
from gui.panels.offers import Offers
from gui.session import Session
from gui.shell.file_actions import FileActions

_TOPIC = "model"


class ModelOpener(QObject):
    """The file runs in another process, so that a slow import does not freeze the window."""

    # Carries the models that were found.
    opened = Signal(object)

    def __init__(
        self,
        parent: QObject,
        document: Document,
        session: Session,
        file_actions: FileActions,
        dialogs: FileDialogs,
        offers: Offers,
    ) -> None:
        super().__init__(parent)
        self._document, self._session, self._file_actions = document, session, file_actions
        self._dialogs, self._offers = dialogs, offers

    def choose(self) -> None:
        if path := self._dialogs.ask_which("Open a model: this runs the file's code", "Python (*.py)"):
            self._dialogs.remember_folder(Path(path))
            self.open([path])

    def open(self, named: Sequence[str]) -> None:
        """Each is FILE.py or FILE.py:NAME."""

        def job() -> Callable[[], None]:
            from engine.execution.model_files import models_in

            try:
                return partial(self._apply, models_in(named))
            except SetupError as error:
                return partial(self._refuse, error)

        self._session.runner.load(split_reference(named[0])[0].name, job)

    def _apply(self, models: list[UserModel]) -> None:
        self._offers.withdraw(_TOPIC)
        document = self._document
        is_untouched = not document.is_modified
        was_waiting = any(model.blueprint is None for model in document.setup.user_models)
        document.turn(lambda state: opening_models(state, models))
        if is_untouched and (was_waiting or self._file_actions.path is None):
            document.mark_repeatable()
        self.opened.emit(models)

    def _refuse(self, error: SetupError) -> None:
        # Not the banner, which the next edit hides: a table that is opened with the model would take it away.
        self._offers.offer(f"The model was not opened: {error.reason}", {"OK": lambda: None}, _TOPIC)
