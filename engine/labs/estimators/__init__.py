"""The Estimators lab."""
