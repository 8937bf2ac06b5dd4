"""CI runs the whole self-test on the executable. This shows that it can fail."""

from PySide6.QtCore import QTimer

from bvlab.cli import main
from engine.data.simulated.formula import FormulaData
from gui.shell import selftest


def test_a_wrong_answer_or_a_fault_in_a_slot_fails_it(qapp, monkeypatch, capsys):
    def faulty_slot():
        QTimer.singleShot(0, lambda: 1 / 0)
        qapp.processEvents()

    def noisier(self, *arguments, sample=FormulaData.sample):
        return sample(self.changed(sigma=1.1 * self.sigma), *arguments)

    checks = {"wrong": selftest._least_squares, "slot": faulty_slot, "sound": selftest._intervals}
    monkeypatch.setattr(FormulaData, "sample", noisier)
    monkeypatch.setattr(selftest, "CHECKS", checks)
    monkeypatch.setattr(selftest, "collect_garbage_here", lambda: None)
    assert main(["selftest"]) == 1
    out, err = capsys.readouterr()
    assert out.split() == ["FAILED", "wrong", "FAILED", "slot", "ok", "sound"]
    assert "Expected 0.01" in err and "2 of 3 checks failed" in err
