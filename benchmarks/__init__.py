"""Timings of the engine and the site. Run with `python -m benchmarks`."""
