"""Sources that draw their own data, and so know the truth."""
