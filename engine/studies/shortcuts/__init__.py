"""Quicker ways to the fits that take most of a diagnosis. Tests hold each to its estimator."""
