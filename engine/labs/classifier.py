"""Classifier: what does the threshold cost?"""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.data.base import Outline
from engine.labs.base import Lab, ModelSetup, Result, is_other_problem, model_outline
from engine.labs.reading import Reading, Term
from engine.messages import counted, quoted
from engine.settings import setting
from engine.stats.roc import Confusion
from engine.studies.holdout import SCORING_STUDIES, GivenScores, HoldoutStudy, Scored
from engine.studies.simulation import Progress


class ClassifierSetup(ModelSetup):
    data_kinds = tuple(SCORING_STUDIES)

    threshold: float | None = setting(
        None,
        "Threshold",
        "Scores from here up are called positive. Automatic: 0.5 for probabilities, else the median",
    )
    holdout: float = setting(
        0.3, "Hold-out", "Share of the rows kept back for judging", low=0.01, high=0.99, slider=(0.1, 0.9)
    )


@dataclass(frozen=True, eq=False)
class ClassifierResult(Result[ClassifierSetup]):
    scored: Scored
    threshold: float
    confusion: Confusion

    @property
    def status(self) -> str:
        judged = counted(self.confusion.total, "row")
        trained = self.scored.trained_on
        return (
            f"{judged} of scores" if trained is None else f"Trained on {trained:,} rows, judged on {judged}"
        )

    @cached_property
    def reading(self) -> Reading:
        c = self.confusion
        terms = (
            _ratio(
                "misclassification", c.misclassification, "(FP + FN) / all", f"({c.fp} + {c.fn}) / {c.total}"
            ),
            _ratio("TPR (recall)", c.recall, "TP / (TP + FN)", f"{c.tp} / ({c.tp} + {c.fn})"),
            _ratio("FPR", c.fpr, "FP / (FP + TN)", f"{c.fp} / ({c.fp} + {c.tn})"),
            _ratio("precision", c.precision, "TP / (TP + FP)", f"{c.tp} / ({c.tp} + {c.fp})"),
        )
        return Reading(terms, tuple(self._sentences()))

    def _sentences(self) -> list[str]:
        scored, c = self.scored, self.confusion
        interval = scored.auc_interval
        spread = f" (95% interval {interval[0]:.3f} to {interval[1]:.3f})" if interval else ""
        best = f"; the best possible over all data is {scored.best_roc.auc:.3f}" if scored.best_roc else ""
        sentences = [
            f"Calling scores of {self.threshold:.4g} or more {quoted(scored.positive)} finds {c.tp:,} of "
            f"{c.tp + c.fn:,}, with {counted(c.fp, 'false alarm')}.",
            f"AUC is {scored.roc.auc:.3f}{spread}{best}.",
        ]
        if interval and interval[1] < 0.5:
            sentences.append("That is worse than chance: check which class is the positive one.")
        return sentences

    def figures(self) -> dict[str, Any]:
        scored, roc, confusion = self.scored, self.scored.roc, self.confusion
        points = zip(roc.fpr.tolist(), roc.tpr.tolist(), roc.thresholds.tolist(), strict=True)
        return {
            "positive": scored.positive,
            "threshold": self.threshold,
            "auc": roc.auc,
            "auc_interval": scored.auc_interval,
            "best_auc": scored.best_roc.auc if scored.best_roc else None,
            "confusion": asdict(confusion),
            **{
                name: getattr(confusion, name) for name in ("misclassification", "precision", "recall", "fpr")
            },
            "roc": [{"fpr": fpr, "tpr": tpr, "threshold": threshold} for fpr, tpr, threshold in points],
        }

    def table(self) -> list[list[str]]:
        c, negative, positive = self.confusion, self.scored.negative, self.scored.positive
        rows: list[list[object]] = [
            ["", f"truly {negative}", f"truly {positive}", "total"],
            [f"called {negative}", c.tn, c.fn, c.tn + c.fn],
            [f"called {positive}", c.fp, c.tp, c.fp + c.tp],
            ["total", c.tn + c.fp, c.fn + c.tp, c.total],
        ]
        return [list(map(str, row)) for row in rows]


def _ratio(caption: str, value: float | None, formula: str, counts: str) -> Term:
    return Term("–" if value is None else f"{value:.3f}", caption, workings=(formula, counts))


class Classifier(Lab[ClassifierSetup]):
    title = "Classifier"
    question = "What does the threshold cost?"
    setup = ClassifierSetup

    def plan(self, setup: ClassifierSetup) -> HoldoutStudy | GivenScores:
        study = _study(setup)
        if isinstance(study, HoldoutStudy):
            setup.model.check(*study.trained_on())
        return study

    def report(self, setup: ClassifierSetup, study: Any, progress: Progress) -> ClassifierResult:
        scored: Scored = progress.summary
        threshold = setup.threshold
        if threshold is None:
            are_probabilities = scored.scores.min() >= 0 and scored.scores.max() <= 1
            threshold = 0.5 if are_probabilities else float(np.median(scored.scores))
        confusion = Confusion.at(threshold, scored.scores, scored.is_positive)
        return ClassifierResult(
            setup, 1, 1, (*progress.notices, *scored.notices), scored, threshold, confusion
        )

    def own_outline(self, setup: ClassifierSetup) -> Outline:
        study = _study(setup)
        if isinstance(study, HoldoutStudy):
            return model_outline(setup.model, *study.trained_on())
        return Outline(hidden=frozenset({"model", "seed", "holdout"}))

    def follow(self, old: ClassifierSetup, new: ClassifierSetup) -> ClassifierSetup:
        return new.changed(threshold=None) if is_other_problem(old.data, new.data) else new


def _study(setup: ClassifierSetup) -> HoldoutStudy | GivenScores:
    return SCORING_STUDIES[setup.data.kind](setup.data, setup.model, setup.holdout, setup.seed)
