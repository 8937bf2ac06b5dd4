"""Follows the manual on adding a model, a metric and a source, in a copy of the project."""

import re
import shlex
import shutil
import subprocess
import sys

from paths import ROOT


def test_the_worked_examples_work(tmp_path):
    for folder in ("bvlab", "engine", "gui", "resources"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "main.py", tmp_path)
    manual = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
    edits = re.findall(r"`(engine/\S+\.py)`:\n\n```python\n(.*?)```", manual, re.DOTALL)
    for name, code in edits:
        file = tmp_path / name
        text = file.read_text(encoding="utf-8") if file.exists() else ""
        # An entry goes at the end of its registry, and anything else at the end of the file.
        end = text.index("\n}\n") + 1 if code[0] == " " else len(text)
        file.write_text(text[:end] + code + text[end:], encoding="utf-8")
    outputs = [
        subprocess.run(
            [sys.executable, "main.py", *shlex.split(command), "--json"],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        for command in re.findall(r"^bvlab (run .*)", manual, re.MULTILINE)
    ]
    assert (len(edits), len(outputs)) == (6, 5)
    for done in outputs:
        assert done.returncode == 0 and '"kind": "huber"' in done.stdout, done.stderr
    assert '"metric": "msle"' in outputs[2].stdout
    assert '"teeth": 2' in outputs[-1].stdout and outputs[-1].stdout == outputs[-2].stdout
