"""The Learning curve lab."""
