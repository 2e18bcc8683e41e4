"""Donor ids, households, matching, suppressions and erasure."""
