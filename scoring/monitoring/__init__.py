"""Nightly results, distribution drift and workspace status."""
