"""The Classifier view."""
