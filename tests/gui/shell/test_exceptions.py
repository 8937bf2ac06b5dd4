"""The real program, in a process of its own, meets a fault, damaged settings and Ctrl+C."""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from PySide6.QtCore import QByteArray, QSettings

from engine.document.lesson_file import load_lesson
from gui.theme import theme
from paths import ROOT

# Tests that run in the background inherit an ignored Ctrl+C.
INTERRUPTIBLE = """
import signal, sys, main
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main.main())
"""
FAULTY = """
import sys, threading
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget
import gui.shell.app

class Unpaintable(QWidget):
    def paintEvent(self, event):
        raise KeyError("in painting")

class Unmeasurable(QWidget):
    def sizeHint(self):
        return int("in sizing")

class Faulty(gui.shell.app.MainWindow):
    def show(self):
        super().show()
        self.document.edit({"data.n": 33})
        self.faults = [
            lambda: 1 / 0,
            lambda: threading.Thread(target=[].pop).start(),
            lambda: Unmeasurable(self).adjustSize(),
            lambda: Unpaintable(self.stage.banner).show(),
        ]
        self.stage.show_banner = self.note
        QTimer.singleShot(0, self.faults.pop(0))

    def note(self, text):
        type(self.stage).show_banner(self.stage, text)
        print(text, flush=True)
        QTimer.singleShot(0, self.faults.pop(0) if self.faults else self.shut)

if __name__ == "__main__":
    gui.shell.app.MainWindow = Faulty
    sys.exit(gui.shell.app.launch(None))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only there can the user's folders be redirected")
def test_a_fault_is_logged_and_shown_and_the_work_survives(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    homes = dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(tmp_path))
    done = subprocess.run(
        [sys.executable, tmp_path / "faulty.py"],
        env=os.environ | homes | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    log = tmp_path / "bvlab" / "faults.log"
    kinds = ("ZeroDivisionError", "IndexError", "ValueError", "KeyError")
    for kind, banner in zip(kinds, dict.fromkeys(done.stdout.splitlines()), strict=True):
        assert kind in banner and str(log) in banner and f"\n{kind}" in log.read_text()
    (kept,) = log.parent.glob("unsaved-*.bvlab")
    assert load_lesson(kept).steps[0].setup.data.n == 33


def garble(file):
    file.write_bytes(random.Random(0).randbytes(2000))


def cut_short(file):
    file.write_bytes(file.read_bytes()[:300])


def mistype(file):
    stored = QSettings(str(file), QSettings.Format.IniFormat)
    for key in (*stored.allKeys(), "recent"):
        stored.setValue(key, "9" * 5000)
    stored.sync()


def flip_bytes(file):
    stored, rng = QSettings(str(file), QSettings.Format.IniFormat), random.Random(0)
    for key in ("geometry", "layout"):
        content = bytearray(stored.value(key).data())
        for _ in range(3):
            content[rng.randrange(8, len(content))] = rng.randrange(256)
        stored.setValue(key, QByteArray(bytes(content)))
    stored.sync()


@pytest.mark.parametrize("harm", [garble, cut_short, mistype, flip_bytes])
def test_the_window_opens_whatever_became_of_its_stored_settings(launch, tmp_path, harm):
    launch().window.close()
    harm(tmp_path / "window.ini")
    app = launch()
    app.window.menus.recent.aboutToShow.emit()
    assert app.window.session.result.is_final and app.view.isVisible()
    theme.set_scale(zoom=1)


def busiest_child_seconds(program):
    with suppress(psutil.Error):
        workers = (child for child in program.children() if "--multiprocessing-fork" in child.cmdline())
        return max((worker.cpu_times().user for worker in workers), default=0)
    return 0


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl+C is a signal to the process group elsewhere")
@pytest.mark.parametrize("busy_seconds", [0.05, 2], ids=["workers starting", "workers fitting"])
def test_ctrl_c_ends_a_run_quietly_and_leaves_nothing(tmp_path, request, busy_seconds):
    saved = tmp_path / "old.bvlab"
    saved.write_text("old")
    words = ["run", "tradeoff", "data.kind=classes", "model.kind=forest", "runs=100000", "--save", saved]
    program = psutil.Popen(
        [sys.executable, "-c", INTERRUPTIBLE, *words],
        cwd=ROOT,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    request.addfinalizer(lambda: program.poll() is None and program.kill())
    while busiest_child_seconds(program) < busy_seconds:
        assert program.poll() is None
        time.sleep(0.02)
    os.killpg(program.pid, signal.SIGINT)
    # The workers hold the pipe too, so it closes only when all have ended.
    _, errors = program.communicate(timeout=120)
    assert (program.wait(), errors) == (130, "")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(saved, "old")]
