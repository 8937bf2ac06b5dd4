"""Figures, reports and handouts, with or without a window."""
