"""Settings and pipeline steps that the families are built from."""
