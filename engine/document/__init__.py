"""What the user has open and can save: the workspace, the lesson and its file."""
