"""Views, macros and bound statements."""
