"""The docks, and the form that is built from a settings class."""
