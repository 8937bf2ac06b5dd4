"""The shape of a lab: a setup becomes a study, and the study's progress becomes a result."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import SerializeAsAny

from engine.data import DATA_KINDS, Data
from engine.data.base import FormHints
from engine.execution.simulation import Progress, Study
from engine.labs.base.reading import Reading
from engine.messages import Notice, SetupError, listed, quoted, suggestion
from engine.models import MODELS, Model
from engine.settings import Settings, as_group, nested, setting
from engine.task import Task

MAX_RUNS = 100_000


class Setup(Settings):
    """Everything that decides a lab's result. The first of `data_kinds` is the default."""

    data_kinds: ClassVar[tuple[str, ...]]
    # Whether the lab takes its model from the other labs, and passes it on.
    shares_model: ClassVar[bool] = False
    # Likewise for `runs`, where they count training sets.
    shares_runs: ClassVar[bool] = False

    data: SerializeAsAny[Data]
    seed: int = setting(2025, "Seed", "The same seed gives the same draws", low=0, high=2**31 - 1, order=1)

    @classmethod
    def build(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """`values` may be nested, or have dotted keys such as "data.n"."""
        tree = nested(values)
        kinds = {kind: DATA_KINDS[kind] for kind in cls.data_kinds}
        data = tree["data"] = build_kind("data", tree.get("data", {}), kinds, {"kind": cls.data_kinds[0]})
        if "model" in cls.model_fields:
            tree["model"] = build_kind("model", tree.get("model", {}), MODELS, data.default_model)
        if cls.shares_runs:
            tree.setdefault("runs", data.default_runs)
        for name, info in cls.model_fields.items():
            if isinstance(info.default, Settings) and name in tree:
                tree[name] = info.default.build(as_group(name, tree[name]), f"{name}.")
        return super().build(tree)

    def value(self, key: str) -> Any:
        group, _, name = key.rpartition(".")
        return getattr(getattr(self, group) if group else self, name)

    def overridden(self, values: Mapping[str, Any]) -> Self:
        """As `edited`, but naming another kind of data or model starts it from that kind's defaults."""
        tree, kinds = nested(values), {name: getattr(self, name, None) for name in ("data", "model")}
        replaced = {
            name: tree[name]
            for name, old in kinds.items()
            if old and name in tree and as_group(name, tree[name]).get("kind", old.kind) != old.kind
        }
        for name in {key.partition(".")[0] for key in values} - {*type(self).model_fields, "model"}:
            raise SetupError(name, f"no such key here. {suggestion(name, type(self).model_fields)}")
        return self.edited(
            replaced | {k: v for k, v in values.items() if k.partition(".")[0] not in replaced}
        )

    def edited(self, changes: Mapping[str, Any]) -> Self:
        """A validated copy with new values for some dotted keys."""
        values = dict(self)
        for key, value in changes.items():
            group, _, name = key.rpartition(".")
            if group and not isinstance(values.get(group), Settings | dict):
                raise SetupError(key, "no such key here.")
            values[group or name] = {**dict(values[group]), name: value} if group else value
        return self.build(values)


class ModelSetup(Setup):
    shares_model = True

    model: SerializeAsAny[Model]


def runs_setting(label: str, help: str) -> Any:
    return setting(500, label, help, low=2, high=MAX_RUNS, slider=(2, 10_000), log=True)


def level_setting() -> Any:
    return setting(0.95, "Level", "The confidence level", low=0.01, high=0.999999, slider=(0.5, 0.995))


class SimulatedSetup(Setup):
    shares_runs = True

    runs: int = runs_setting("Training sets", "How many training sets are drawn and fitted")


KindT = TypeVar("KindT", bound=Settings)


def build_kind(key: str, given: Any, kinds: Mapping[str, type[KindT]], default: Mapping[str, Any]) -> KindT:
    """Without a `kind`, the default one is meant, or else the first that has all the given keys."""
    values = as_group(key, given)
    if "kind" not in values:
        fitting = (
            kind for kind in (default["kind"], *kinds) if values.keys() <= kinds[kind].model_fields.keys()
        )
        guess = next(fitting, default["kind"])
        values = {**default, **values} if guess == default["kind"] else {**values, "kind": guess}
    kind = str(values["kind"]).strip().lower()
    if key == "data" and kind in DATA_KINDS and kind not in kinds:
        nouns = listed(f"{DATA_KINDS[name].noun} ({name})" for name in kinds)
        raise SetupError(f"{key}.kind", f"{quoted(kind)} does not apply. This lab takes {nouns}.")
    if kind not in kinds:
        raise SetupError(f"{key}.kind", f"there is no kind {quoted(kind)}. {suggestion(kind, kinds)}")
    return kinds[kind].build({**values, "kind": kind}, f"{key}.")


SetupT = TypeVar("SetupT", bound=Setup)


@dataclass(frozen=True, eq=False)
class Result(Generic[SetupT]):
    """What a lab has found after `done` of its `runs`. Results are cumulative and never change."""

    setup: SetupT
    done: int
    runs: int
    warnings: tuple[Notice, ...]
    # Whether to show only what an analyst would have. See `blind`.
    is_blind: bool = field(default=False, kw_only=True)

    @property
    def knows_truth(self) -> bool:
        """Whether there is a truth that can be hidden, with something left to show."""
        return False

    @cached_property
    def blind(self) -> Self:
        """This result as an analyst would have it."""
        return self.without_truth() if self.knows_truth and not self.is_blind else self

    def without_truth(self) -> Self:
        warnings = tuple(notice for notice in self.warnings if notice.code != "unstable-variance")
        return replace(self, is_blind=True, warnings=warnings)

    @property
    def is_final(self) -> bool:
        return self.done == self.runs

    @property
    def reading(self) -> Reading:
        raise NotImplementedError

    @property
    def status(self) -> str:
        return f"{self.done:,} of {self.runs:,} training sets"

    def figures(self) -> dict[str, Any]:
        raise NotImplementedError

    def plotted_records(self) -> dict[str, list[dict[str, Any]]]:
        """Numbers that are drawn, and too many for `figures`."""
        return {}

    def table(self) -> list[list[str]]:
        """A header row, then the main figures as text."""
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        """What `bvlab run --json` prints: plain values, with None for anything undefined."""
        return _strict(
            {
                **self.figures(),
                "reading": list(self.reading.sentences),
                "warnings": [notice.to_json() for notice in self.warnings],
                "setup": self.setup.model_dump(mode="json"),
            }
        )


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _strict(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(inner) for inner in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value


class Lab(Generic[SetupT]):
    title: ClassVar[str]
    question: ClassVar[str]
    always_pools: ClassVar[bool] = False
    # The keys, beside those of the data, that would give away a hidden truth.
    truth_keys: ClassVar[frozenset[str]] = frozenset()
    # Whether nothing would be left to show with the truth hidden.
    needs_truth: ClassVar[bool] = False
    setup: type[SetupT]

    def plan(self, setup: SetupT) -> Study:
        """The fitting that a setup needs. Raises SetupError if the settings do not go together."""
        raise NotImplementedError

    def report(self, setup: SetupT, study: Any, progress: Progress) -> Result[SetupT]:
        raise NotImplementedError

    def hints(self, setup: SetupT) -> FormHints:
        """As much as can be said for the forms, even of a setup that `plan` refuses."""
        hints = FormHints()
        with suppress(SetupError):
            hints |= setup.data.hints()
            hints |= self.lab_hints(setup)
        return hints

    def lab_hints(self, setup: SetupT) -> FormHints:
        return FormHints()

    def follow(self, old: SetupT, new: SetupT) -> SetupT:
        """`new`, with those of the lab's own settings reset that the edit from `old` has outdated."""
        return new


def model_hints(model: Model, task: Task, n: int) -> FormHints:
    return FormHints(slider_tops={f"model.{name}": top for name, top in model.slider_tops(task, n).items()})


def is_other_problem(old: Data, new: Data) -> bool:
    """Whether errors on the two are in different units, or about different things."""
    names = ("kind", "path", "target", "task", "f", "scores")
    return any(getattr(old, name, None) != getattr(new, name, None) for name in names)
