"""Loading a file, a DataFrame or a database into a table of text. This package knows nothing of donors."""
