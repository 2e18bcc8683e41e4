"""`python -m scoring` is `almoner`."""

from scoring.cli import main

main(prog_name="almoner")
