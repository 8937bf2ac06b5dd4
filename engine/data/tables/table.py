"""The user's own table, as inputs and a target."""

from typing import Literal, Self

from engine.data.base import Data, FormHints, Table
from engine.data.dataset import Dataset
from engine.data.tables.cache import TableCache
from engine.data.tables.choices import default_features
from engine.data.tables.settling import settled
from engine.data.tables.sheet import EXAMPLE_PREFIX, EXAMPLE_TARGETS
from engine.data.tables.table_settings import ROW_ORDER, TableSettings
from engine.messages import SetupError

DATASETS: TableCache[Dataset] = TableCache(lambda table: table.x.size)


class TableData(TableSettings, Table):
    kind: Literal["table"] = "table"
    noun = "a table"
    default_runs = 50

    @classmethod
    def examples(cls) -> dict[str, Data]:
        return {
            name.replace("-", " ").capitalize(): cls(path=EXAMPLE_PREFIX + name, target=target)
            for name, target in EXAMPLE_TARGETS.items()
        }

    @property
    def chosen_features(self) -> tuple[str, ...] | None:
        return self.features

    @property
    def names_positive(self) -> bool:
        return self.positive is not None

    @property
    def _not_features(self) -> tuple[str | None, ...]:
        return self.target, self.group, self.weight

    def load(self) -> Dataset:
        return self.prepared(DATASETS, settled)

    def follow(self, old: Data) -> Self:
        if not isinstance(old, TableData) or old.path != self.path:
            return self
        features = tuple(name for name in self.features or () if name not in self._not_features) or None
        if old.target != self.target:
            return self.changed(features=features, positive=None, task=None, transform=None)
        if old.features != self.features:
            # Ticking a column brings it back.
            return self.changed(
                exclude=tuple(name for name in self.exclude if name not in (self.features or self.exclude))
            )
        if old.task != self.task == "classification":
            return self.changed(transform=None)
        if (old.group, old.weight) != (self.group, self.weight):
            return self.changed(features=features)
        return self.changed(positive=None) if self.task == "regression" else self

    def hints(self) -> FormHints:
        hints = super().hints()
        names = hints.options.get("data.target", {})
        hints |= FormHints(
            {"data.group": names, "data.weight": names, "data.time": {**names, ROW_ORDER: ROW_ORDER}}
        )
        try:
            sheet = self.read()
            target = self.target_column(sheet)
            hints |= FormHints(
                {
                    "data.features": {
                        name: name for name in sheet.names if name not in (target.name, *self._not_features)
                    }
                },
                {
                    "data.target": target.name,
                    "data.features": [c.name for c in default_features(self, sheet, target)],
                },
            )
            table = self.load()
        except SetupError:
            return hints
        if self.features is None:
            # The checks may have left a column out, or brought one in.
            hints |= FormHints(automatic={"data.features": [n for n in sheet.names if n in table.features]})
        if table.labels is None:
            return hints | FormHints(
                automatic={"data.task": "regression"}, hidden=frozenset({"data.positive"})
            )
        classes = table.labels.names
        return hints | FormHints(
            {"data.positive": {name: name for name in classes}},
            {"data.task": "classification", "data.positive": classes[table.positive]},
            hidden=frozenset({"data.transform", *["data.task"] * bool(target.categories and not self.task)}),
        )
