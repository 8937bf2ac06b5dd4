"""One action serves its menu, its button and its shortcut."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget


def action(
    owner: QWidget | None,
    text: str,
    slot: Callable[[], Any],
    shortcut: QKeySequence.StandardKey | str = "",
    help: str = "",
) -> QAction:
    """Its shortcut works while `owner` shows. Its object name is how a lesson refers to it."""
    made = QAction(text, owner)
    made.setObjectName("-".join(re.findall(r"[a-z]+", text.lower().replace("&", ""))))
    made.setShortcut(QKeySequence(shortcut))
    made.triggered.connect(lambda: slot())
    if help:
        made.setToolTip(f"{help} ({made.shortcut().toString()})" if shortcut else help)
    if owner:
        owner.addAction(made)
    return made
