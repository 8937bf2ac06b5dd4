"""The Bootstrap lab."""
