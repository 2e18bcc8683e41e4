"""The command line. Each command parses its arguments, calls the Workspace API and prints the result."""

from scoring.cli import (  # noqa: F401
    appeal_responses,
    comparison,
    donors,
    imports,
    mailing,
    nightly,
    queries,
    setup,
    spark,
    training,
    tree,
    write_back,
)
from scoring.cli.group import main

__all__ = ["main"]
