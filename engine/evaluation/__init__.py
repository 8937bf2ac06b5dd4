"""Judging a model on rows, for every lab: splitters, metrics, fit-and-score, and the learning curve."""
