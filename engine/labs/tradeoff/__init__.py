"""The Trade-off lab."""
