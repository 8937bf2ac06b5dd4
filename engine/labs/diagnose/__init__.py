"""The Diagnose lab."""
