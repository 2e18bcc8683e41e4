"""The steps that commands run, in order: imports, input checks, scoring, the nightly run and retention."""
