"""Pieces of plots that the views share."""
