"""Putting the user's own model into a setup, and into a lesson that refers to it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from engine.data import DATA_KINDS
from engine.data.simulated.base import Simulated
from engine.data.tables.frames import FrameSnapshot
from engine.document.lesson import Lesson
from engine.document.presets import OPENING_DATA
from engine.document.state import DocumentState
from engine.document.workspace import Workspace
from engine.labs import LABS
from engine.labs.base.model_list import ModelListSetup
from engine.labs.base.setup import Setup
from engine.messages import SetupError
from engine.models.base import Model
from engine.models.user.blueprint import split_reference
from engine.models.user.model import UserModel
from engine.settings import as_group, nested

_KEY = "--model"
_RUNS = 100


def setup_with_models(kind: type[Setup], settings: Mapping[str, Any], models: Sequence[UserModel]) -> Setup:
    """Keys under "model" reach the first of `models`. In a lab with a list, they stand before the others."""
    if not models:
        return kind.build(settings)
    tree = nested(settings)
    changes = as_group("model", tree.pop("model", {}))
    if changes.pop("kind", "user") != "user":
        raise SetupError("model.kind", "cannot be given together with a model of your own.")
    first = models[0].changed("model.", **changes)
    if issubclass(kind, ModelListSetup):
        wants_others = bool(tree["models"]) if "models" in tree else not kind.shares_model
        others = kind.build(tree).models if wants_others else ()
        # A copied command lists the user's models by their references.
        if any(isinstance(model, UserModel) for model in others):
            return _bound(
                kind.build(tree), _matches({m.reference for m in others if isinstance(m, UserModel)}, models)
            )
        return kind.build({**tree, "models": (first, *models[1:], *others)})
    if "model" not in kind.model_fields:
        raise SetupError(_KEY, "this lab fits no model.")
    if len(models) > 1:
        raise SetupError(_KEY, "this lab takes one model. Compare and Classifier take several.")
    mode = {"mode": "model"} if "mode" in kind.model_fields else {}
    return kind.build({**mode, **tree, "model": first})


def with_model(setup: Setup, model: UserModel) -> Setup:
    if not hasattr(setup, "model"):
        raise SetupError(_KEY, "this lab fits no model.")
    lab = next(lab for lab in LABS.values() if lab.setup is type(setup))
    return lab.follow(setup, setup.edited({"model": model}))


def references(lesson: Lesson) -> set[str]:
    setups = (setup for step in lesson.steps for setup in (step.setup, *step.pins))
    return {model.reference for setup in setups for model in setup.user_models}


def with_references_bound(lesson: Lesson, models: Sequence[UserModel]) -> Lesson:
    """Raises SetupError if a saved parameter is not the model's."""
    return _bound_lesson(lesson, _matches(references(lesson), models))


def lesson_with_models(lesson: Lesson, models: Sequence[UserModel]) -> Lesson:
    """As `with_references_bound`. In a lesson with no reference, the first replaces each step's one model."""
    if not models or references(lesson):
        return with_references_bound(lesson, models)
    steps = (
        replace(step, setup=with_model(step.setup, models[0])).with_pins(())
        if step.setup.shares_model
        else step
        for step in lesson.steps
    )
    return replace(lesson, steps=tuple(steps))


def opening_models(state: DocumentState, models: Sequence[UserModel]) -> DocumentState:
    """They take the place of references to them. With no such reference, one becomes the model on screen."""
    workspace = state.workspace
    setups = [*workspace.setups.values(), *workspace.pins]
    waiting = [m for setup in setups for m in setup.user_models] + [
        m for step in state.lesson.steps for setup in (step.setup, *step.pins) for m in setup.user_models
    ]
    names = {model.short_source for model in models}
    matches = _matches(
        {m.reference for m in waiting if m.blueprint is None or m.short_source in names}, models
    )
    workspace = replace(
        workspace,
        setups={lab: _bound(setup, matches) for lab, setup in workspace.setups.items()},
    ).with_pins([_bound(pin, matches) for pin in workspace.pins])
    lesson = _bound_lesson(state.lesson, matches)
    if lesson == state.lesson and workspace.setup == state.workspace.setup:
        workspace = _showing(workspace, next((m for m in models if m.source.endswith(":model")), models[-1]))
    return replace(state, workspace=workspace, lesson=lesson)


def python_only(setup: Setup) -> str:
    """What a setup has that no file or command can give again, if anything."""
    snapshot = getattr(setup.data, "snapshot", None)
    if isinstance(snapshot, FrameSnapshot) and snapshot.has_splits:
        return "a splitter"
    if isinstance(snapshot, FrameSnapshot) and snapshot.is_wide_and_sparse:
        return "a wide sparse matrix"
    if any(model.blueprint and model.blueprint.has_fit_parameters for model in setup.user_models):
        return "fit parameters"
    return "a scorer" if getattr(setup, "scorer", None) and not setup.value("metric") else ""


def _showing(workspace: Workspace, model: UserModel) -> Workspace:
    """Moves to a lab that fits it, and to simulated data of its task if the data on screen has the other."""
    fits_models = hasattr(workspace.setup, "model") and getattr(workspace.setup, "mode", "model") == "model"
    workspace = workspace if fits_models else workspace.in_lab("tradeoff")
    data, is_classifier = workspace.setup.data, model.blueprint and model.blueprint.is_classifier
    if isinstance(data, Simulated) and is_classifier == (not data.learning_task.classes):
        workspace = workspace.with_data(DATA_KINDS["classes"].build({}) if is_classifier else OPENING_DATA)
    # Its fits are not batched, so hundreds of them would keep the picture from settling.
    runs = min(getattr(workspace.setup, "runs", 0), _RUNS)
    return workspace.edited({"model": model, **({"runs": runs} if workspace.setup.shares_runs else {})})


def _matches(sources: set[str], models: Sequence[UserModel]) -> dict[str, UserModel]:
    """By the file's name and the estimator's, wherever the file is now.

    A lone reference takes a lone model.
    """
    if len(sources) == len(models) == 1:
        return dict.fromkeys(sources, models[0])
    named = {model.short_source: model for model in models}
    named |= {f":{split_reference(model.source)[1].lower()}": model for model in models}
    return {
        source: named[name]
        for source in sources
        if (name := source if source.startswith(":") else UserModel(source=source).short_source) in named
    }


def _bound_lesson(lesson: Lesson, matches: Mapping[str, UserModel]) -> Lesson:
    steps = (
        replace(s, setup=_bound(s.setup, matches)).with_pins([_bound(pin, matches) for pin in s.pins])
        for s in lesson.steps
    )
    return replace(lesson, steps=tuple(steps))


def _bound(setup: Setup, matches: Mapping[str, UserModel]) -> Setup:
    def bind(model: Model) -> Model:
        if isinstance(model, UserModel) and model.reference in matches:
            shared = {name: getattr(model, name) for name in (*Model.model_fields, "label")}
            return matches[model.reference].changed("model.", **shared, **model.changes)
        return model

    if not setup.user_models:
        return setup
    if isinstance(setup, ModelListSetup):
        return setup.changed(models=tuple(map(bind, setup.models)))
    return setup.changed(model=bind(setup.value("model")))
