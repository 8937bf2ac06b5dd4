"""Speed and memory, each beside its baseline. Run it with scripts/benchmark."""
