"""The bundled census, the known columns, the vocabulary and the settings template."""
