"""Every command, view and API call, timed once each in a typical order of use."""

import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from subprocess import CalledProcessError

import click
import duckdb

from benchmarks.donor_list import write_changed_list, write_donor_list
from benchmarks.giving import write_gifts
from benchmarks.timing import Timing, time_call, time_command, time_process
from scoring import Workspace
from scoring.cli import main

VIEW_TIMEOUT_SECONDS = 60
"""The timeout for reading a whole view. Some have many rows for each donor, and are meant to be filtered."""
FRAME_ROWS = 2_000_000
DONOR_ID = "D00000007"

Steps = Iterator[tuple[str, Callable[[], Timing]]]


def benchmark_all_operations(directory: Path, row_count: int, _repeats: int, seed: int) -> None:
    workspace = directory / "workspace"
    print(f"\nEverything, on {row_count:,} donors\n\n| | Seconds | Peak MB |\n|---|--:|--:|")
    timed_names = set()
    for build_steps in (
        _build_census_steps,
        _build_api_steps,
        _build_gift_steps,
        _build_view_steps,
        _build_final_steps,
    ):
        for name, step in build_steps(workspace, row_count, seed):
            try:
                timing = step()
                cells = f"{timing.seconds:.3g} | {f'{timing.peak_mb:.0f}' if timing.peak_mb else ''}"
            except duckdb.InterruptException:
                cells = f"over {VIEW_TIMEOUT_SECONDS} | "
            except CalledProcessError, duckdb.Error:
                cells = "failed | "
            print(f"| `{name}` | {cells} |", flush=True)
            timed_names.add(name)
    if untimed_names := [
        name for name in _list_command_names(main) if not any(timed_name.startswith(name) for timed_name in timed_names)
    ]:
        print(f"\nNot timed here: {', '.join(untimed_names)}.")


def _build_command_steps(workspace: Path, *commands: list[object]) -> Steps:
    for arguments in commands:
        label = " ".join(argument.name if isinstance(argument, Path) else str(argument) for argument in arguments)
        yield label, partial(time_command, workspace, *arguments)


def _build_census_steps(workspace: Path, row_count: int, seed: int) -> Steps:
    directory = workspace.parent
    donors = write_donor_list(directory / "donors.csv", row_count, seed)
    (directory / "stop.csv").write_text("id\n" + "".join(f"D{index:08d}\n" for index in range(10, row_count, 1000)))
    yield from _build_command_steps(
        workspace,
        ["demo", directory / "demo"],
        ["init", workspace],
        ["train"],
        ["tree"],
        ["import", "list", donors],
        ["score"],
        ["import", "suppressions", directory / "stop.csv"],
        ["lift", "D00000010"],
    )
    (workspace / "almoner.toml").write_text('[lists.main]\nsource = "../donors.csv"\n')
    for state in ("unchanged", "1% changed"):
        yield f"nightly, {state}", partial(time_command, workspace, "nightly")
        write_changed_list(donors, directory / "changed.csv").replace(donors)
    yield from _build_command_steps(
        workspace,
        ["report"],
        ["report", "data"],
        ["report", "models"],
        ["status"],
        ["sql", "from scores.latest order by rank limit 100"],
        ["why", DONOR_ID],
        ["select", "spring", "--letters", row_count // 10, "--control", 0.1],
        ["export", "spring", directory / "mail.csv"],
        ["write-back", directory / "scores.csv"],
        ["write-back", directory / "scores.parquet", "--reasons"],
        ["publish"],
    )


def _build_api_steps(workspace: Path, row_count: int, _seed: int) -> Steps:
    """Yield the Workspace methods that have no command. The others are timed through their commands."""
    frame = f"pandas.read_csv(path / '../donors.csv', dtype=str, nrows={FRAME_ROWS})"
    for method, arguments in {
        "scores": "",
        "top_reasons": "",
        "tree_scores": "",
        "letters": "'spring'",
        "reasons": repr(DONOR_ID),
        "everything_held": repr(DONOR_ID),
        "verdicts": "",
        "predict": frame,
    }.items():
        script = (
            "import pathlib, sys, time, pandas, scoring\n"
            f"path = pathlib.Path(sys.argv[1]); arguments = [{arguments}]; started = time.perf_counter()\n"
            f"scoring.Workspace(path).{method}(*arguments)\n"
            "print(time.perf_counter() - started)"
        )
        label_suffix = f", of {min(row_count, FRAME_ROWS):,} rows" if arguments == frame else ""
        yield f"Workspace.{method}{label_suffix}", partial(_time_api_call, script, workspace)


def _time_api_call(script: str, workspace: Path) -> Timing:
    timing = time_process(sys.executable, "-c", script, workspace)
    return Timing(float(timing.output), timing.peak_mb)


def _build_gift_steps(workspace: Path, row_count: int, seed: int) -> Steps:
    """Yield the commands that use gifts, with one gift per donor on average."""
    write_gifts(workspace.parent / "gifts.csv", row_count, seed)
    yield from _build_command_steps(
        workspace, ["import", "gifts", workspace.parent / "gifts.csv"], ["report", "campaign"]
    )
    yield "score, learning from the gifts", partial(time_command, workspace, "score")
    yield "nightly, unchanged, with gifts", partial(time_command, workspace, "nightly")


def _build_view_steps(workspace: Path, _row_count: int, _seed: int) -> Steps:
    with duckdb.connect(workspace / "published" / "latest.duckdb", read_only=True) as connection:
        connection.execute("set enable_progress_bar = false")

        def time_view(view: str) -> Timing:
            timer = threading.Timer(VIEW_TIMEOUT_SECONDS, connection.interrupt)
            timer.start()
            try:
                return time_call(lambda: connection.execute(f"select max(hash(columns(*))) from {view}").fetchall())
            finally:
                timer.cancel()

        views = "select schema_name || '.' || view_name from duckdb_views() where not internal order by all"
        for (view,) in connection.execute(views).fetchall():
            yield view, partial(time_view, view)


def _build_final_steps(workspace: Path, row_count: int, _seed: int) -> Steps:
    """Yield the remaining commands. The appeal and the census have 10% of the list's rows, and at least 3,000."""
    appeal, census = workspace.parent / "appeal.parquet", workspace.parent / "census.parquet"
    Workspace(workspace).sql(
        "select donor_id, age as years_known, hours_per_week as visits, hash(donor_id) % 5000 < score * 1000 as gave, "
        "if(gave, 25, 0) as amount from clean.donors join scores.predictions using (donor_id) limit $rows",
        rows=max(row_count // 10, 3000),
    ).to_parquet(appeal)
    Workspace(workspace).sql("select * exclude (source_id, line) from clean.census").sample(
        max(row_count // 10, 3000), replace=True, random_state=0
    ).to_parquet(census)
    yield from _build_command_steps(
        workspace,
        ["erase", DONOR_ID],
        ["import", "results", appeal, "--responded", "gave", "--amount", "amount"],
        ["compare", "--budget", 0, "--rows", 10_000],
        ["promote", "winner"],
        ["import", "census", census, "--replace"],
    )


def _list_command_names(group: click.Group, prefix: str = "") -> Iterator[str]:
    for name in group.list_commands(click.Context(group)):
        command = group.get_command(click.Context(group), name)
        yield from _list_command_names(command, f"{name} ") if isinstance(command, click.Group) else [prefix + name]
