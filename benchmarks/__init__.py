"""Benchmarks of Almoner against the best alternatives. Run `python -m benchmarks --help`."""
