"""A result as text, CSV, a command or a script."""
