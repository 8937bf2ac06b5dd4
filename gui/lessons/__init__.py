"""Lessons in the window: their notes, their panel, their editor, and presenting them."""
