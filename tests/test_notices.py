"""The licence notices that the build writes. CI's self-test shows that they reach the executable."""

import importlib
import json

import pytest

from paths import ROOT


@pytest.fixture
def packaging_script(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts" / "packaging")
    return importlib.import_module


def test_every_crate_of_the_installed_wheels_is_in_the_kept_texts(packaging_script):
    """If an upgrade fails this, refresh the texts as docs/building.md says."""
    gather = packaging_script("gather_licences")
    words = set((gather.FOLDER / "Rust crates.txt").read_text("utf-8").replace(",", " ").split())
    wheels = map(gather.distribution, gather.RUST_WHEELS)
    crates = {crate["name"] for wheel in wheels for crate in gather.crates_of(wheel)}
    assert "parquet" in crates and {name for name in crates if not {name, f"{name}."} & words} == set()


def test_a_qt_notice_has_its_own_text_or_else_the_standard_one(packaging_script, tmp_path):
    parts = [
        {"Name": "One", "Copyright": ["Ada", "Ben"], "License": "Own", "LicenseFile": "COPYING"},
        {"Name": "Two", "License": "Usual", "LicenseId": "MIT"},
        {"Name": "A build tool", "QtParts": ["tools"]},
    ]
    files = {
        "src/qt_attribution.json": json.dumps(parts),
        "src/COPYING": " as  is",
        "LICENSES/MIT.txt": "free",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    text = packaging_script("gather_licences").qt_parts([tmp_path])
    assert "One\nAda\nBen\nOwn\n\n as  is" in text and "Two\nUsual\n\nfree" in text and "tool" not in text
