"""The Validation lab."""
