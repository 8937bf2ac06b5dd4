"""A setup: every setting of a lab, as one immutable value."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self, TypeVar

from pydantic import SerializeAsAny

from engine.data import DATA_KINDS
from engine.data.base import Data
from engine.messages import SetupError, listed, quoted, suggestion
from engine.models import MODEL_KINDS
from engine.models.base import Model
from engine.models.user.model import UserModel
from engine.settings import Settings, as_group, keys_of, nested, setting

MAX_RUNS = 100_000


class Setup(Settings):
    """Everything that decides a lab's result."""

    # The capabilities of the data that the lab takes. The first source with the first of them is the default.
    takes: ClassVar[tuple[type[Data], ...]]
    # Whether the lab takes its model from the other labs, and passes it on.
    shares_model: ClassVar[bool] = False
    # Likewise for `runs`, where they count training sets.
    shares_runs: ClassVar[bool] = False

    data: SerializeAsAny[Data]
    seed: int = setting(2025, "Seed", "The same seed gives the same draws", low=0, high=2**31 - 1, order=1)

    @classmethod
    def data_kinds(cls) -> dict[str, type[Data]]:
        """The sources that the lab takes: its default, then the others in the registry's order."""
        kinds = {kind: source for kind, source in DATA_KINDS.items() if issubclass(source, cls.takes)}
        default = next(kind for kind, source in kinds.items() if issubclass(source, cls.takes[0]))
        return {default: kinds[default], **kinds}

    @classmethod
    def build_data(cls, given: Any) -> Data:
        kinds = cls.data_kinds()
        return build_kind("data", given, kinds, {"kind": next(iter(kinds))})

    @classmethod
    def build(cls, values: Mapping[str, Any], prefix: str = "") -> Self:
        """`values` may be nested, or have dotted keys such as "data.n"."""
        tree = nested(values)
        data = tree["data"] = cls.build_data(tree.get("data", {}))
        if "model" in cls.model_fields:
            tree["model"] = build_kind("model", tree.get("model", {}), MODEL_KINDS, data.default_model)
        if cls.shares_runs:
            tree.setdefault("runs", data.default_runs)
        for name, info in cls.model_fields.items():
            if isinstance(info.default, Settings) and name in tree:
                tree[name] = info.default.build(as_group(name, tree[name]), f"{name}.")
        return super().build(tree)

    @property
    def fitted_models(self) -> list[Model]:
        return list(getattr(self, "models", None) or filter(None, [getattr(self, "model", None)]))

    @property
    def user_models(self) -> list[UserModel]:
        return [model for model in self.fitted_models if isinstance(model, UserModel)]

    def with_snapshot(self) -> Self:
        """See Data.with_snapshot."""
        data = self.data.with_snapshot()
        return self if data is self.data else self.model_copy(update={"data": data})

    def for_fitting(self) -> Self:
        """Bound to its file's content, with the data as the user's own model needs it."""
        data = self.data.with_snapshot()
        for blueprint in filter(None, (model.blueprint for model in self.user_models)):
            data = data.for_user_model(blueprint.is_classifier)
        if getattr(self, "scorer", None):
            data = data.for_user_model(None)
        return self if data is self.data else self.model_copy(update={"data": data})

    @property
    def truth_keys(self) -> frozenset[str]:
        """The keys that would give a hidden truth away."""
        groups: dict[str, Settings] = {"": self, "data.": self.data}
        return frozenset(
            prefix + name
            for prefix, group in groups.items()
            for name, key in keys_of(type(group)).items()
            if key.reveals_truth
        )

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
