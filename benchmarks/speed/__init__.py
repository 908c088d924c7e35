"""The speed benchmarks that `python -m benchmarks` runs. `docs/performance.md` gives the method."""
