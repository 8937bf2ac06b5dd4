import csv
import io
import json
from html import unescape

import numpy as np
import pytest

from bvlab.cli import main
from engine import api
from engine.document.notes import filled, number_names
from engine.document.presets import all_presets
from engine.document.workspace import Workspace
from engine.export.command import command_settings, command_text, windows_command
from engine.export.csv_file import numbers_csv
from engine.labs import LABS
from engine.settings import parse_settings
from shells import shell_words, windows_words


def blocks(result):
    rows = list(csv.reader(io.StringIO(numbers_csv(result).decode("utf-8-sig"))))
    return rows[: rows.index([])], rows[rows.index(["figure", "value"]) :]


def test_the_csv_has_the_figures_in_full():
    result = api.run("tradeoff", {"runs": 20, "sweep.values": [1, 3]})
    (header, *sweep), singles = blocks(result)
    figures = result.to_json()
    assert [float(row[header.index("bias2")]) for row in sweep] == [own["bias2"] for own in figures["sweep"]]
    assert float(dict(singles)["variance"]) == figures["variance"]


@pytest.mark.parametrize("name", ["=A1", "+1+1", "-cmd", "@SUM(A1)"])
def test_a_name_stays_text_in_a_spreadsheet(write_table, name):
    path = write_table(**{"y": [name, "no"] * 10, name: np.arange(20) / 20})
    data = {"kind": "scores", "path": path, "target": "y", "scores": [name], "positive": name}
    cells = [
        cell
        for row in csv.reader(io.StringIO(numbers_csv(api.run("classifier", {"data": data})).decode()))
        for cell in row
    ]
    assert name not in cells and cells.count(f"'{name}") >= 2


@pytest.mark.parametrize("lab", LABS)
def test_the_command_builds_the_same_setup(lab):
    for preset in all_presets():
        setup = Workspace.opening().with_preset(preset).in_lab(lab).setup
        assert setup.build(dict(word.split("=", 1) for word in command_settings(setup))) == setup


def test_the_command_gives_the_same_numbers_through_a_shell(write_table, capsys):
    path = write_table("it's $HOME.csv", **{"a b": range(30), "y; `x`": np.sin(np.arange(30))})
    settings = {"data": {"kind": "table", "path": path, "target": "y; `x`", "features": ["a b"]}, "folds": 3}
    result = api.run("validation", settings)
    assert main([*shell_words(command_text("validation", result.setup))[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == result.to_json()


@pytest.mark.parametrize(
    "name",
    [
        "x^2",
        "a>b",
        "R&D|x",
        "(a), b;",
        '5" & up',
        "a\\",
        'a\\"b',
        "%PATH%",
        "$HOME `x`",
        "“a”",
        "a\nb",
        "é 5%",
    ],
)
def test_a_command_for_windows_keeps_names_as_text(name):
    data = {"kind": "table", "path": "C:\\My data\\a.csv", "target": name, "features": [name + "2", "b"]}
    setup = LABS["validation"].setup.build({"data": data})
    words = windows_words(windows_command("validation", setup))[3:]
    assert setup.build(parse_settings(words)) == setup


def test_a_command_for_windows_quotes_only_what_needs_it():
    setup = LABS["tradeoff"].setup.build({"data.f": "x^2*(x>0)", "sweep.values": [0.5, 1.5]})
    kinds = "bvlab run tradeoff data.kind=formula model.kind=polynomial"
    assert windows_command("tradeoff", setup) == f'{kinds} "data.f=x^2*(x>0)" "sweep.values=[0.5,1.5]"'


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("{{test_error}} and {{ parts.1 }}", "0.301 and 0.002"),
        ("{{parts.1|s}}, {{parts.-1|%}}, {{test_error|1}}", "0.00234, 0.2%, 0.3"),
        ("{{rows}} {{none}}", "1,200 –"),
        ("{{name}}", "&#42;a&#42; &#36;"),
        ("${{x}}^2$ `{{A}}`", "${{x}}^2$ `{{A}}`"),
    ],
)
def test_a_note_quotes_figures_and_nothing_else(note, expected):
    values = {"test_error": 0.3014, "parts": [0.1, 0.00234], "rows": 1200, "none": None, "name": "*a* $"}
    assert filled(note, values) == expected


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("varience", "no such number. Did you mean variance?"),
        ("Variance", "no such number. Did you mean variance?"),
        ("__class__", "no such number"),
        ("variance|x", "after the bar comes %, s or a digit"),
        ("parts", "not a single number. Try parts.0"),
        ("parts.2", "parts runs from 0 to 1"),
        ("pinned.variance", "nothing is pinned"),
    ],
)
def test_a_mistyped_number_is_marked_with_the_reason(typed, reason):
    values = {"variance": 0.3, "parts": [0.1, 0.2], "pinned": None}
    assert unescape(filled("{{" + typed + "}}", values)) == f"⟦{typed}: {reason}⟧"


def test_every_name_on_offer_is_a_number():
    values = api.run("intervals").to_json()
    names = number_names(values)
    assert "wilson.0" in names and not any("⟦" in filled("{{" + name + "}}", values) for name in names)


def test_a_figure_that_is_not_measured_yet_is_no_mistake():
    assert filled("{{coverage.percentile|%}}", {"coverage": None}) == "–"
