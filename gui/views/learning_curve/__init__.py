"""The Learning curve view."""
