"""From columns of text to inputs and a target, and the checks on them."""
