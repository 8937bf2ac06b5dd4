"""The Classifier lab."""
