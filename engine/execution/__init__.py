"""Running studies: in steps, in worker processes, and beside the window."""
