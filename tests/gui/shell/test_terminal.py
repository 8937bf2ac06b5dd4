"""The command line with a code page, a full disk or no stream at all, and a file sent by the desktop."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bvlab.cli import main
from gui.shell.terminal import run_command, show
from paths import ROOT, SAMPLES

DOUBLE_CLICK = """
import sys
from PySide6.QtGui import QFileOpenEvent
import gui.shell.app

class Window(gui.shell.app.MainWindow):
    def make_offers(self, has_file):
        self.file_actions.replacing.connect(lambda: (print(self.file_actions.name), self.shut()))
        application = gui.shell.app.QApplication.instance()
        application.sendEvent(application, QFileOpenEvent(sys.argv[1]))

gui.shell.app.MainWindow = Window
sys.exit(gui.shell.app.launch(None))
"""


def printed(monkeypatch, encoding, command):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    assert command() == 0
    return sys.stdout.buffer.getvalue().decode(encoding).strip()


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_code_page_loses_no_sign(monkeypatch, encoding):
    text = printed(
        monkeypatch, encoding, lambda: main(["run", "intervals", "other.correct=86", "other.total=100"])
    )
    assert " -" in text and not {"?", "\\"} & set(text)


def test_what_a_code_page_lacks_is_spelt_out_or_escaped(monkeypatch):
    text = printed(monkeypatch, "cp1252", lambda: run_command(lambda: show("−1 ± σ², é Ł") or 0))
    assert text == "-1 ± sigma², é \\u0141"


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_missing_stream_stops_nothing(capsys, monkeypatch, stream):
    monkeypatch.setattr(sys, stream, None)
    assert (main(["run", "intervals"]), main(["run", "nowhere"])) == (0, 2)
    getattr(sys, stream).close()
    assert "nowhere" not in capsys.readouterr().out


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it stands in for a full disk")
@pytest.mark.parametrize("words", ["--help", "run intervals"])
def test_a_full_disk_on_stdout_is_named(words):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "main.py", *words.split()]
        environment = os.environ | {"PYTHONUNBUFFERED": ""}
        done = subprocess.run(
            command, stdout=full, stderr=subprocess.PIPE, text=True, cwd=ROOT, env=environment
        )
    assert done.returncode == 2
    assert done.stderr == "bvlab: the output cannot be written: No space left on device.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the user's folders be redirected")
def test_a_file_that_comes_as_an_event_is_opened(tmp_path):
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    command = [sys.executable, "-c", DOUBLE_CLICK, SAMPLES / "version-1.bvlab"]
    done = subprocess.run(
        command, env=os.environ | homes, cwd=ROOT, capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stdout) == (0, "version-1.bvlab\n"), done.stderr
