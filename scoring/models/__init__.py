"""Models on arrays, with no database. A column is float32: a number or a category code, NaN if missing."""
