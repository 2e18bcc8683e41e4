"""Locations and formats of the files recorded from release 0.2.0."""

import json
import tarfile
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import time_machine

SNAPSHOT_DIRECTORY = Path(__file__).with_name("release_0_2_0")
START_TIME = datetime(2026, 3, 2, 12, tzinfo=ZoneInfo("UTC"))


def set_clock(day_offset=0):
    """Return a context manager that sets the clock to `day_offset` days after START_TIME."""
    return time_machine.travel(START_TIME + timedelta(day_offset))


def load_snapshot(name):
    return json.loads((SNAPSHOT_DIRECTORY / f"{name}.json").read_text(encoding="utf-8"))


def save_snapshot(name, entries):
    """Write `entries` as JSON with one key per line."""
    lines = [f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in entries.items()]
    (SNAPSHOT_DIRECTORY / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def extract_archive(name, output_directory):
    with tarfile.open(SNAPSHOT_DIRECTORY / f"{name}.tar.xz") as archive:
        archive.extractall(output_directory, filter="data")
    return output_directory / name


def query_columns(workspace, statement, **parameters):
    return convert_to_columns(workspace.sql(statement, **parameters))


def convert_to_columns(frame):
    """Convert a DataFrame to JSON values by column, without `model_id`, which depends on the library versions."""
    frame = frame.drop(columns="model_id", errors="ignore")
    records = json.loads(frame.to_json(orient="records", double_precision=7, date_format="iso"))
    return {column: [record[column] for record in records] for column in frame.columns}
