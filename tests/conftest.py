import csv
import os

import numpy as np
import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Threads only slow down fits this small.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def few_folds(monkeypatch):
    """Diagnoses on two folds, for tests that are not about its precision."""
    from engine.evaluation import folds

    monkeypatch.setattr(folds, "_ENOUGH_TESTED", 1)
    monkeypatch.setattr(folds, "_REPEATED_ROWS", 0)
    folds.make_folds.cache_clear()
    yield
    folds.make_folds.cache_clear()


@pytest.fixture
def few_families(monkeypatch):
    """Leaves out most other families and bags, which are the same work in every diagnosis."""
    from engine.models import remedies

    others = remedies._other_families
    monkeypatch.setattr(remedies, "_other_families", lambda *given: list(others(*given))[:2])
    monkeypatch.setattr(remedies, "_BAGS", 2)


@pytest.fixture
def few_remedies(few_folds, few_families):
    """The quickest diagnosis."""


@pytest.fixture
def write_table(tmp_path):
    """Writes keyword columns to a CSV file, and returns its path."""

    def write(name="table.csv", /, **columns):
        path = tmp_path / name
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return str(path)

    return write


@pytest.fixture
def mixed_table(write_table):
    """A table with numbers, a category, gaps, an identifier, a quantity to predict and a class."""
    rng = np.random.default_rng(0)
    size, age = rng.uniform(0, 6, (2, 90))
    town = rng.choice(["north", "south", "NA"], 90)
    price = np.sin(size) + (town == "north") + rng.normal(0, 0.2, 90)
    return write_table(
        "homes.csv",
        ref=[f"H{i}" for i in range(90)],
        size=size,
        age=["?" if i % 15 == 0 else value for i, value in enumerate(age)],
        town=town,
        sold=np.where(size + rng.normal(0, 1, 90) > 3, "yes", "no"),
        price=price,
    )


@pytest.fixture(autouse=True)
def unread_tables():
    """Tables are remembered by content, which would hide a limit that a test has changed."""
    from engine.data.tables import sheet, table

    sheet.SHEETS.clear()
    table.DATASETS.clear()


@pytest.fixture
def extended(monkeypatch):
    """The registry lines for tests/support/extensions.py."""
    import extensions
    from engine.data import DATA_KINDS
    from engine.models import MODELS

    for kind, source in extensions.SOURCES.items():
        monkeypatch.setitem(DATA_KINDS, kind, source)
    monkeypatch.setitem(MODELS, "margin", extensions.WideMargin)


def pytest_addoption(parser):
    parser.addoption("--thorough", action="store_true", help="add the full matrix and the long tests")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("thorough"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]
