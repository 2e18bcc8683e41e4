"""The made-up donors and gifts of `almoner demo`."""
