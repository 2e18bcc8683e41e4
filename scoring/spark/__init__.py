"""Scoring in Spark's executors. It needs the `spark` extra."""
