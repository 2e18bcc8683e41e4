"""Fitting, selecting and storing models, and predicting with them."""
