"""The window. It draws results and edits setups; the statistics are in `engine`."""
