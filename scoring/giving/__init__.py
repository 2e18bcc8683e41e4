"""Importing gifts and appeal responses. Asks and returns are views, in sql/giving/."""
