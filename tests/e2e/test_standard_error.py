"""cron mails whatever a job writes to standard error, so a successful command writes nothing there."""

import subprocess
import sys


def run_almoner(directory, *arguments):
    """Run in a subprocess, so that native libraries and logging handlers write to the captured descriptor too."""
    command = [sys.executable, "-W", "default", "-m", "scoring", *arguments]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, ""), arguments


def test_successful_commands_write_nothing_to_standard_error(tmp_path):
    run_almoner(tmp_path, "demo")
    for command in (
        "compare --rows 300 --budget 0",
        "promote logistic_regression",
        "nightly",
        "tree --max-depth 2",
        "report models",
        "report data",
        "select spring --letters 10",
        "export spring spring.xlsx",
        "status",
    ):
        run_almoner(tmp_path, "-w", "almoner-demo", *command.split())
