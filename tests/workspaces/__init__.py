"""A small workspace from each release, with that release's query results."""
