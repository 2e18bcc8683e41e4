"""Scoring rows without importing them: a pandas DataFrame in this process, or a Spark one in its executors.

The rows are read once and encoded into partitions. Column-level parsing is decided from the partitions' distinct cells,
and suppressions are matched on their keys. Each partition is then scored independently, so no score depends on the
partitioning.
"""
