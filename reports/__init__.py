"""Jinja templates and their CSS."""
