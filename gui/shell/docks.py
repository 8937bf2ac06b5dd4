"""The five docks around the stage."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from gui.document import Document
from gui.lessons.panel import LessonDock
from gui.panels.data_dock import DataDock
from gui.panels.docks import Dock, SettingsDock
from gui.panels.model_dock import ModelDock
from gui.panels.reading_dock import ReadingDock


@dataclass(frozen=True)
class Docks:
    data: DataDock
    model: ModelDock
    simulation: SettingsDock
    reading: ReadingDock
    lesson: LessonDock

    @classmethod
    def of(cls, document: Document, stage: QWidget) -> "Docks":
        return cls(
            DataDock(document),
            ModelDock(document),
            SettingsDock("Simulation", document),
            ReadingDock(),
            LessonDock(document, stage),
        )

    @property
    def settings(self) -> tuple[SettingsDock, ...]:
        return self.data, self.model, self.simulation

    @property
    def closable(self) -> tuple[Dock, ...]:
        """All but the Lesson dock, which shows whenever a lesson is open."""
        return *self.settings, self.reading
