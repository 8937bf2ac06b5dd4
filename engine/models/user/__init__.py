"""The user's own estimator and scorer."""
