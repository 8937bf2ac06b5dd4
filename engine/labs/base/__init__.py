"""What the labs are built from."""
