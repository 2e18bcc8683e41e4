"""Terminal output about a workspace: its status, population and report files."""

from collections.abc import Iterator
from typing import Any

from scoring.cli.model_summaries import format_metrics
from scoring.formatting import format_list
lazy from scoring.reporting.report_files import ReportFiles
lazy from scoring.storage import Row


def format_report_paths(paths: ReportFiles, *, with_email: bool = True) -> Iterator[str]:
    yield f"Report: {paths.page}"
    if paths.email and with_email:
        yield f"Email: {paths.email}"


def format_population(sources: list[Row]) -> str:
    parts = (
        f"{source['source']} ({source['people']:,}{' held out' if source['is_held_out'] else ' people'})"
        for source in sources
    )
    return f"Population: {format_list(parts)}."


def format_status(status: dict[str, Any]) -> Iterator[str]:
    run = status["last_run"]
    seconds = (run["finished_at"] - run["started_at"]).total_seconds()
    yield f"Last run: {run['run_id']}, {run['command']}, {run['status']} at {run['finished_at']:%Y-%m-%d %H:%M} UTC."
    if run["error"]:
        yield f"  {run['error']}"
    for step in run["steps"] or [{"step": run["command"], "seconds": seconds}]:
        counts = ", ".join(f"{value:,} {name}" for name, value in step.items() if name not in ("step", "seconds"))
        yield f"  {step['step']:<24}{step['seconds']:>7.2f} s  {counts}".rstrip()
    for source in run["inputs"]:
        yield f"  {source['source']}: {source['rows_read']:,} rows read, sha256 {source['sha256'][:12]}"
    yield f"  With {format_list(f'{name} {value}' for name, value in run['versions'].items())}."
    yield format_population(status["population"])
    for donor_list in status["lists"]:
        state = (
            "changed since it was scored" if donor_list["is_stale"] else f"scored in run {donor_list['scored_run_id']}"
        )
        yield (
            f"List {donor_list['list_name']}: {donor_list['donors']:,} donors from {donor_list['source']}, "
            f"{donor_list['rows_rejected']:,} rejected; {state if donor_list['scored_run_id'] else 'not scored yet'}."
        )
        if donor_list["gifts_source"]:
            yield f"  Gifts: last imported from {donor_list['gifts_source']} on {donor_list['gifts_imported_date']}."
        if donor_list["results_model_id"]:
            yield f"  Scored by the response model {donor_list['results_model_id']}."
        if donor_list["campaign"]:
            export_state = (
                f"exported on {donor_list['exported_date']}" if donor_list["exported_date"] else "not exported yet"
            )
            yield f"  Last campaign: {donor_list['campaign']}, {export_state}."
    if not status["lists"]:
        yield "No list yet. Import one with `almoner import list FILE`."
    yield (
        f"Model {status['model']['model_id']}. {format_metrics(status['model'])}"
        if status["model"]
        else "No model yet."
    )
    if mail := [f"{value:,} {state}" for state, value in status["outbox"].items() if value]:
        yield f"Mail: {format_list(mail)}."
    yield f"Analysts' copy: {status['published']}"
    for warning in run["warnings"] or []:
        yield f"Warning: {warning}"
