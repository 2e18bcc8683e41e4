"""The data that `almoner status` prints."""

import json
from collections import Counter
from typing import Any

from scoring.storage import Database, WorkspacePaths, load_query


def read_status(db: Database, paths: WorkspacePaths) -> dict[str, Any]:
    last_run = db.fetch_row("from meta.runs order by run_id desc limit 1")
    message_counts = Counter(path.parent.name for path in paths.outbox.rglob("*.eml"))
    return {
        "workspace": str(paths.root),
        "published": str(paths.latest),
        "last_run": last_run | {name: json.loads(last_run[name]) for name in ("steps", "inputs", "versions")},
        "population": db.fetch_rows(load_query("monitoring/population_status")),
        "lists": db.fetch_rows(load_query("monitoring/list_status")),
        "model": db.fetch_row(load_query("monitoring/model_status")) or None,
        "outbox": {
            "waiting": message_counts["outbox"],
            "held": message_counts["held"],
            "refused": message_counts["refused"],
        },
    }
