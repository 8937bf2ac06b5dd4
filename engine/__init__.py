"""Bias-Variance Lab without its window. Programs use it through `bvlab`."""
