"""Lists and populations: column mapping, value parsing and the views of imported files."""
