"""Random use of the window, for tests/gui/test_monkey.py."""
