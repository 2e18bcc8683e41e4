"""The record of each run, in meta.runs."""

import platform
from datetime import UTC, datetime

import duckdb

from scoring.release import VERSION
from scoring.storage.run import Run
from scoring.storage.statements import load_query


def record_run(run: Run, command: str, started_at: datetime, error: str | None) -> None:
    record = {
        "run_id": run.run_id,
        "command": command,
        "status": "succeeded" if error is None else "failed",
        "error": error,
        "run_date": run.today,
        "started_at": started_at,
        "finished_at": datetime.now(UTC),
        "steps": run.steps,
        "inputs": run.db.fetch_rows(load_query("storage/run_inputs"), run_id=run.run_id),
        "versions": {"almoner": VERSION, "duckdb": duckdb.__version__, "python": platform.python_version()},
    }
    run.db.insert_rows("meta.runs", [record])
