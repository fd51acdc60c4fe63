"""Speed and memory beside peers. Run `python -m benchmarks` in a clone; it is not installed."""
