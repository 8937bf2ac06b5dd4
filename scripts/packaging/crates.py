"""The Rust crates inside a wheel, from the bill of materials that it carries."""

import json
from importlib.metadata import Distribution
from typing import Any


def crates_of(package: Distribution) -> list[dict[str, Any]]:
    bills = (file for file in package.files or () if file.name.endswith(".cyclonedx.json"))
    parts = (part for bill in bills for part in json.loads(bill.read_text("utf-8")).get("components", ()))
    return [part for part in parts if part.get("purl", "").startswith("pkg:cargo/")]


def described(crate: dict[str, Any]) -> str:
    licences = ", ".join(licence.get("expression", "") for licence in crate.get("licenses", ()))
    author = f", by {crate['author']}" if crate.get("author") else ""
    return f"{crate['name']} {crate['version']}{author}: {licences}"
