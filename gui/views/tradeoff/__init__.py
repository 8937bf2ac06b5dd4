"""The Trade-off view."""
