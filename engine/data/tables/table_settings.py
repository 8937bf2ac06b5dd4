"""What the user chooses about a table that is to be fitted."""

from collections.abc import Hashable
from typing import Literal, Self

from pydantic import Field, InstanceOf, ValidationInfo, field_validator

from engine.data.readers.snapshot import Snapshot
from engine.data.tables.file import FileData
from engine.messages import SetupError
from engine.settings import setting

# In place of a column, for `time`.
ROW_ORDER = "(row order)"


class TableSettings(FileData):
    features: tuple[str, ...] | None = setting(
        None, "Features", "The columns to predict from", editor="options", unset="all but identifiers"
    )
    task: Literal["regression", "classification"] | None = setting(
        None,
        "Task",
        "Whether the target is a quantity or a class",
        choices={"regression": "Regression", "classification": "Classification"},
        defines="problem",
    )
    group: str | None = setting(
        None,
        "Group",
        "A column such as the subject. Rows that share its value stay on one side of every split",
        editor="option",
        unset="none",
        rare=True,
    )
    weight: str | None = setting(
        None,
        "Weight",
        "A column of numbers that says how much each row counts, in every fit and every score",
        editor="option",
        unset="none",
        rare=True,
    )
    missing: Literal["impute", "drop", "flag"] = setting(
        "impute",
        "Missing",
        "Fill gaps from each training set, also mark them in a column of their own, or leave out their rows",
        choices={"impute": "Fill in", "flag": "Fill in and flag", "drop": "Drop rows"},
        rare=True,
    )

    exclude: tuple[str, ...] = setting((), "Exclude", "Columns to leave out of the features", editor="none")
    time: str | None = setting(
        None,
        "Time",
        f"The column that orders the rows, or {ROW_ORDER}. Every fit then trains on the past only",
        editor="option",
        unset="none",
        rare=True,
    )
    transform: Literal["log"] | None = setting(
        None,
        "Fit to",
        "log fits the logarithm of the target. Errors stay in the target's units",
        choices={"log": "Its logarithm"},
        unset="The target itself",
        rare=True,
    )
    test: str | None = setting(
        None, "Test file", "A second file, matched by column name, that is the hold-out", editor="none"
    )

    test_snapshot: InstanceOf[Snapshot] | None = Field(None, exclude=True)
    # See Data.for_user_model.
    is_as_given: bool = Field(False, exclude=True)
    # See Data.for_random_splits.
    may_order: bool = Field(True, exclude=True)

    @field_validator("time", "test", "weight", mode="before")
    @classmethod
    def _as_name(cls, value: object) -> str | None:
        return None if value is None else str(value)

    @field_validator("test_snapshot")
    @classmethod
    def _is_of_the_test_file(cls, snapshot: Snapshot | None, info: ValidationInfo) -> Snapshot | None:
        return snapshot if snapshot and snapshot.path == info.data.get("test") else None

    @property
    def time_column(self) -> str | None:
        return self.time

    @property
    def test_file(self) -> str | None:
        return self.test

    @property
    def files(self) -> dict[str, FileData]:
        test = (
            {}
            if self.test is None
            else {"test": FileData(kind="", path=self.test, snapshot=self.test_snapshot)}
        )
        return super().files | test

    def with_file(self, key: str, path: str, snapshot: Snapshot | None) -> Self:
        return (
            self.changed(test=path, test_snapshot=snapshot)
            if key == "test"
            else super().with_file(key, path, snapshot)
        )

    @property
    def file_key(self) -> Hashable:
        return super().file_key, self.test_snapshot.digest if self.test_snapshot else self.test

    def with_snapshot(self) -> Self:
        data = super().with_snapshot()
        if data.test is None or data.test_snapshot:
            return data
        try:
            return data.changed(test_snapshot=Snapshot.of_file(data.test))
        except SetupError as error:
            raise SetupError("data.test", error.reason) from None

    def for_user_model(self, is_classifier: bool | None) -> Self:
        task = self.task or {True: "classification", False: "regression", None: None}[is_classifier]
        return self.changed(is_as_given=True, task=task)

    def for_random_splits(self) -> Self:
        return self.changed(may_order=False)
