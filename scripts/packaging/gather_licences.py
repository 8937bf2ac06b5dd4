"""Copies the licence texts that some wheels lack into licences/. docs/building.md says when and how."""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import yaml
from crates import crates_of

FOLDER = Path(__file__).parent / "licences"
RUST_WHEELS = ("arro3-core", "arro3-io", "pydantic-core", "python-calamine")
_NOT_SHIPPED = {"examples", "tests", "testlib", "testinternal"}
_RULE = "\n\n" + "=" * 78 + "\n"


def qt_parts(sources: list[Path]) -> str:
    """What Qt's documentation lists as third-party code, which it too takes from qt_attribution.json."""
    parts = [part for source in sources for part in _attributions(source)]
    names = ", ".join(source.name for source in sources)
    heading = f"Qt includes code by others. These are its notices, for every system, from {names}."
    return _RULE.join([heading, *parts])


def _attributions(source: Path) -> Iterator[str]:
    for file in sorted(source.rglob("qt_attribution.json")):
        if _NOT_SHIPPED.isdisjoint(file.relative_to(source).parts):
            # Some of its strings run over several lines.
            for part in _as_list(json.loads(_read(file), strict=False)):
                if "libs" in part.get("QtParts", ["libs"]):
                    yield _attribution(part, file.parent, source / "LICENSES")


def _attribution(part: dict[str, Any], folder: Path, standard: Path) -> str:
    files = [folder / name for name in _as_list(part.get("LicenseFiles") or part.get("LicenseFile"))]
    if not files:
        names = (word.strip("()") for word in part["LicenseId"].split() if word not in ("AND", "OR", "WITH"))
        files = [standard / f"{name}.txt" for name in names]
    # One of PySide's two entries for Python's licence points at a whole header. The other has the text.
    files = [file for file in files if file.suffix != ".h"]
    owners = [folder / name for name in _as_list(part.get("CopyrightFile"))]
    facts = [part["Name"], *_as_list(part.get("Copyright")), *map(_read, owners), part["License"]]
    return "\n\n".join(["\n".join(facts), *map(_read, files)])


def rust_crates(bundles: list[Path]) -> str:
    """Each text once, under the crates that have it. A bundle is the output of cargo-bundle-licenses."""
    wanted = {crate["name"] for wheel in RUST_WHEELS for crate in crates_of(distribution(wheel))}
    users: dict[str, set[str]] = defaultdict(set)
    for bundle in bundles:
        for crate in yaml.safe_load(_read(bundle))["third_party_libraries"]:
            for licence in crate["licenses"]:
                if crate["package_name"] in wanted and licence["text"] != "NOT FOUND":
                    users[licence["text"]].add(f"{crate['package_name']} {crate['package_version']}")
    missing = wanted - {name.split()[0] for names in users.values() for name in names}
    heading = (
        f"The licence texts of the Rust crates in {', '.join(RUST_WHEELS)}. Each stands under the releases "
        "that it was copied from. The notice of each package lists the releases that it holds.\n\n"
        f"Only the name of the licence, in that list, is known for: {', '.join(sorted(missing)) or 'none'}."
    )
    texts = sorted(f"{', '.join(sorted(names))}\n\n{text}" for text, names in users.items())
    return _RULE.join([heading, *texts])


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--qt", nargs="+", type=Path, help="the sources of qtbase, qtsvg and pyside-setup")
    parser.add_argument("--icu", type=Path, help="the LICENSE of the ICU release that PySide6 holds")
    parser.add_argument("--crates", nargs="+", type=Path, help="THIRDPARTY.yml files")
    options = parser.parse_args()
    texts = {}
    if options.qt:
        texts["Qt third-party code"] = qt_parts(options.qt)
        own = (options.qt[0] / "LICENSES" / f"{name}-3.0-only.txt" for name in ("LGPL", "GPL"))
        texts["Qt"] = "\n\n".join(map(_read, own))
    if options.icu:
        texts["ICU"] = _read(options.icu)
    if options.crates:
        texts["Rust crates"] = rust_crates(options.crates)
    for name, text in texts.items():
        (FOLDER / f"{name}.txt").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
