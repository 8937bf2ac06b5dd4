"""All that the window has open: the workspace, and the lesson with the step that it is on."""

from dataclasses import dataclass, field, replace

from engine.document.exercise import Exercise, Response
from engine.document.lesson import MAX_STEPS, Lesson, Step, ViewState
from engine.document.student import changed_settings, permitted_values, seeded, setup_with, students_step
from engine.document.workspace import Workspace
from engine.labs import LABS
from engine.messages import SetupError


@dataclass(frozen=True)
class DocumentState:
    """Moving a slider explores a step and does not change it. `visit` counts arrivals at a step."""

    workspace: Workspace
    lesson: Lesson = field(default_factory=Lesson)
    place: int = 0
    is_asking: bool = False
    visit: int = 0
    # What the view is to show on arrival.
    view_state: ViewState = field(default_factory=ViewState)
    # Whether the step is shown among the lab's docks and tabs, and not as a page.
    is_in_lab: bool = False

    @property
    def step(self) -> Step | None:
        return self.lesson.steps[self.place] if self.lesson.steps else None

    @property
    def shows_page(self) -> bool:
        return self.step is not None and not self.is_in_lab

    @property
    def sketch(self) -> Exercise | None:
        """The step's exercise, if it is a curve to be drawn on the plots that are shown."""
        step = self.step
        is_shown = step and step.question and step.lab == self.workspace.lab and not self.needs_name
        return (
            step.exercise if step and is_shown and step.exercise and step.exercise.kind == "sketch" else None
        )

    @property
    def is_question_alone(self) -> bool:
        is_blank = self.is_asking and self.step is not None and self.step.asking == "blank"
        return is_blank and not (self.sketch or self.needs_name)

    @property
    def has_strayed(self) -> bool:
        """Whether the screen is no longer the step as it was written."""
        if self.lesson.assignment:
            return False
        return self.step is not None and self._step_on_screen(self.step, self.step.view_state) != self.step

    @property
    def is_sealed(self) -> bool:
        """Whether the step is a question in a students' copy."""
        return self.step is not None and self.step.sealed

    @property
    def needs_name(self) -> bool:
        return bool(self.lesson.assignment) and not self.lesson.student

    @property
    def asks_for_a_number(self) -> bool:
        exercise = self.step.exercise if self.step else None
        return self.workspace.conceals and exercise is not None and exercise.kind == "number"

    @property
    def cover(self) -> str:
        """What stands in place of the plots, if they are not to be seen yet."""
        if self.needs_name:
            return "Type your name and student ID to begin."
        if self.is_question_alone:
            return "Answer without the plots."
        is_all_hidden = self.workspace.hide_truth and LABS[self.workspace.lab].needs_truth
        return "This lab grades against the truth, which is hidden." * is_all_hidden

    def opening(self, lesson: Lesson, place: int | None = None) -> "DocumentState":
        """At its start, or else with the step at `place` revealed."""
        opened = DocumentState(Workspace.opening(), lesson, visit=self.visit).at(place or 0, place is None)
        return replace(opened, lesson=Lesson()) if lesson.is_bare_setup else opened

    def at(self, place: int, asks: bool = True) -> "DocumentState":
        if not 0 <= place < len(self.lesson.steps):
            return self
        step = students_step(self.lesson, place)
        is_asking = (asks or step.sealed) and bool(step.question)
        workspace = step.staged(self.workspace, is_asking)
        view_state = step.view_state.carried(step.setup, workspace.setup)
        return DocumentState(
            workspace, self.lesson, place, is_asking, self.visit + 1, view_state, self.is_in_lab
        )

    def in_lab(self) -> "DocumentState":
        return replace(self, is_in_lab=not self.lesson.assignment)

    def on_page(self) -> "DocumentState":
        """Changes stay, with the way to reset them, unless they have left the step's lab or table."""
        step, state = self.step, replace(self, is_in_lab=False)
        return state.reset() if step and self._has_left(step.staged(self.workspace, False)) else state

    def forward(self) -> "DocumentState":
        step = self.step
        if step is None or step.sealed or not self.is_asking:
            return self.at(self.place + 1)
        if step.asking in ("hidden-truth", "shown"):
            # What the audience chose in the meantime is what the truth is revealed for.
            workspace = replace(self.workspace, hide_truth=step.hide_truth, conceals=False)
            return replace(self, workspace=workspace, is_asking=False)
        return self.at(self.place, asks=False)

    def back(self) -> "DocumentState":
        return self.at(self.place - 1, asks=False)

    def with_student(self, name: str, student_id: str) -> "DocumentState":
        lesson = replace(self.lesson, student=" ".join(name.split()), student_id=" ".join(student_id.split()))
        return replace(self, lesson=lesson).at(self.place)

    def with_response(self, response: Response) -> "DocumentState":
        steps = list(self.lesson.steps)
        steps[self.place] = replace(steps[self.place], response=response)
        return replace(self, lesson=replace(self.lesson, steps=tuple(steps)))

    def reset(self) -> "DocumentState":
        """The step as it was written. A student's answer stays, and their settings go."""
        step = self.step
        state = self.with_response(step.response.changed(settings={})) if step and step.sealed else self
        return state.at(self.place, self.is_asking)

    def with_new_step(self, view_state: ViewState) -> "DocumentState":
        steps = self.lesson.steps
        if len(steps) >= MAX_STEPS:
            raise SetupError("lesson", f"a lesson has at most {MAX_STEPS} steps.")
        place = self.place + 1 if steps else 0
        step = replace(Step.of(self.workspace, view_state), title=f"Step {len(steps) + 1}")
        added = self._with_steps((*steps[:place], step, *steps[place:]), place, is_asking=False)
        return replace(added, is_in_lab=self.is_in_lab or not steps)

    def with_step(self, step: Step) -> "DocumentState":
        steps = self.lesson.steps
        return self._with_steps((*steps[: self.place], step, *steps[self.place + 1 :]), self.place, False)

    def with_screen_kept(self, view_state: ViewState) -> "DocumentState":
        """Makes what is on screen part of the step. A question that is being asked stays unanswered."""
        if self.step is None:
            return self
        kept = self.with_step(self._step_on_screen(self.step, view_state))
        return replace(kept, workspace=self.workspace, is_asking=self.is_asking)

    def without_step(self) -> "DocumentState":
        steps = self.lesson.steps[: self.place] + self.lesson.steps[self.place + 1 :]
        return self._with_steps(steps, 0, False).at(min(self.place, len(steps) - 1), asks=False)

    def with_step_moved(self, by: int) -> "DocumentState":
        steps, place = list(self.lesson.steps), self.place + by
        if not 0 <= place < len(steps):
            return self
        steps.insert(place, steps.pop(self.place))
        return self._with_steps(tuple(steps), place, self.is_asking)

    def following(self, before: "DocumentState") -> "DocumentState":
        """Without the earlier shuffles that an edit since `before` has made untrue. Undo would show them.

        In a students' copy the edit joins the response. Raises SetupError if the step does not permit it.
        """
        is_edit = self.visit == before.visit and self.lesson == before.lesson
        state = self._with_settings_noted(before) if is_edit and self.is_sealed else self
        if is_edit and not self.lesson.assignment and self._has_left(before.workspace):
            state = replace(state, is_in_lab=True)
        return state._with_true_shuffles(before)

    def _has_left(self, before: Workspace) -> bool:
        """Whether another lab or table has been opened, for which a page has no controls."""
        now, then = self.workspace.setup.data, before.setup.data
        is_other_data = now.kind != then.kind or getattr(now, "path", "") != getattr(then, "path", "")
        return self.step is not None and (self.workspace.lab != before.lab or is_other_data)

    def _with_settings_noted(self, before: "DocumentState") -> "DocumentState":
        step, now, then = (
            seeded(self.lesson, self.place),
            self.workspace,
            before.workspace,
        )
        if now.setup == then.setup and now.hide_truth == then.hide_truth:
            return self
        if now.lab != step.lab or permitted_values(step, now.setup) == permitted_values(step, then.setup):
            raise SetupError("Homework", "only the controls beside the question can be changed.")
        settings = changed_settings(step, now.setup)
        # The screen shows exactly what the marking will compute.
        workspace = replace(now, setups={**now.setups, now.lab: setup_with(step, settings)})
        return replace(self, workspace=workspace).with_response(step.response.changed(settings=settings))

    def _with_true_shuffles(self, before: "DocumentState") -> "DocumentState":
        if self.visit != before.visit or not self.view_state.shuffles:
            return self
        return replace(self, view_state=self.view_state.carried(before.workspace.setup, self.workspace.setup))

    def to_save(self, view_state: ViewState) -> Lesson:
        return self.lesson if self.lesson.steps else Lesson(steps=(Step.of(self.workspace, view_state),))

    def differs_from(self, saved: "DocumentState") -> bool:
        """Whether saving would keep something new. Looking into another lab is not a change."""
        if self.lesson.steps or saved.lesson.steps:
            return self.lesson.without_predictions != saved.lesson.without_predictions
        now, then = self.workspace, saved.workspace
        if any(pin not in then.pins for pin in now.pins):
            return True
        if now.lab == then.lab:
            return now.setup != then.setup
        return now.setup != then.in_lab(now.lab).setup or then.setup != now.in_lab(then.lab).setup

    def _step_on_screen(self, step: Step, view_state: ViewState) -> Step:
        """The inverse of `Step.staged`: what a question hides, or shows instead, is not a change."""
        shown = step.showing(self.workspace, view_state)
        if not self.is_asking or step.asking in ("blank", "shown"):
            return shown
        if step.asking == "hidden-truth":
            return replace(shown, hide_truth=step.hide_truth)
        if step.pinned is None or shown.lab != step.lab:
            return shown
        asked = replace(shown, setup=step.setup, view_state=step.view_state)
        return asked.with_pins((*shown.pins, shown.setup))

    def _with_steps(self, steps: tuple[Step, ...], place: int, is_asking: bool) -> "DocumentState":
        workspace = self.workspace if is_asking else replace(self.workspace, conceals=False)
        lesson = replace(self.lesson, steps=steps)
        return replace(self, workspace=workspace, lesson=lesson, place=place, is_asking=is_asking)
