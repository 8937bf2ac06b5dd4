"""The plots of a step as a student sees them beside its question, for the editor's preview."""

from PySide6.QtCore import QObject, QSize

from engine.document.lesson import Step
from engine.homework.copies import sealed
from gui.lessons.editor import StepEditor
from gui.stage import Stage


class AskedPicture(QObject):
    def __init__(self, editor: StepEditor, stage: Stage) -> None:
        super().__init__(editor)
        self._editor, self._stage = editor, stage
        self._shown: object = None
        editor.previewed.connect(self._draw)

    def _draw(self, step: Step | None) -> None:
        from gui.export.offscreen import staged_view

        results = filter(None, (self._stage.current_view.result, *self._stage.current_view.pins))
        result = next((each for each in results if step and each.setup == step.asked_setup), None)
        wanted = step and (result, step.asking, step.hidden_plots, step.exercise)
        if wanted != self._shown or not result:
            self._shown = wanted
            is_drawn = step and (step.asking != "blank" or (step.exercise and step.exercise.kind == "sketch"))
            view = (
                staged_view(sealed(step), result, None, QSize(900, 420))
                if step and result and is_drawn
                else None
            )
            self._editor.show_picture(view.grab() if view else None)
