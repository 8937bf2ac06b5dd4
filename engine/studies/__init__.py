"""The fitting behind the labs. A study is a hashable value, so equal studies need no second run."""
