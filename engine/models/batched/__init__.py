"""The numpy paths that fit many training sets at once, and their solvers."""
