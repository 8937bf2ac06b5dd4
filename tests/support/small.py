"""Settings with which each lab finishes quickly."""

SMALL = {
    "dartboard": {"runs": 2, "mode": "model"},
    "tradeoff": {"runs": 2},
    "compare": {"runs": 2},
    "learning-curve": {"runs": 2, "sizes": [15, 30]},
    "validation": {"folds": 2},
    "estimators": {"runs": 2, "folds": 2, "repeats": 2, "methods": ["kfold", "632plus"]},
    "bootstrap": {"runs": 5, "resamples": 50},
    "intervals": {"runs": 5000},
    "diagnose": {"data": {"path": "example:iris"}},
}
