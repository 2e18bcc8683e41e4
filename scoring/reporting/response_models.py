"""Builds the models report's section for each list's response model."""

from dataclasses import dataclass

from scoring.reporting.points_charts import ColumnPoints, build_points_charts
from scoring.storage import Database, Row
from scoring.targets.label_sources import PAST_APPEAL

REFERENCE_DONOR_COUNT = 1000
MAX_COLUMNS = 3
# A column with a smaller range of points would be displayed as all zeros.
MIN_POINTS_RANGE = 0.05


@dataclass(frozen=True)
class ResponseModelSection:
    verdict: Row
    nets: list[Row]
    """The validation net revenue per REFERENCE_DONOR_COUNT donors of each selection strategy, with its interval."""
    chance: list[ColumnPoints]
    size: list[ColumnPoints]
    columns_read: int
    left_out: list[Row]
    donors: int = REFERENCE_DONOR_COUNT


def build_response_model_sections(db: Database) -> list[ResponseModelSection]:
    return [_build_section(db, selection) for selection in db.fetch_rows("from models.verdicts order by list_name")]


def _build_section(db: Database, selection: Row) -> ResponseModelSection:
    nets = [
        {"name": name}
        | {f"net{suffix}": REFERENCE_DONOR_COUNT * selection[f"{name}_net{suffix}"] for suffix in ("", "_low", "_high")}
        for name in ("model", "everyone", "rule")
        if selection[f"{name}_net"] is not None
    ]
    feature_count = db.fetch_value(
        "select count(*) from models.features where model_id = $id", id=selection["results_model_id"]
    )
    excluded_query = "from results.columns where list_name = $name and left_out is not null order by position"
    return ResponseModelSection(
        selection,
        nets,
        chance=_build_top_column_charts(db, selection["results_model_id"]),
        size=_build_top_column_charts(db, selection["size_model_id"]),
        columns_read=feature_count,
        left_out=db.fetch_rows(excluded_query, name=selection["list_name"])
        if selection["labels"] == PAST_APPEAL.name
        else [],
    )


def _build_top_column_charts(db: Database, model_id: str) -> list[ColumnPoints]:
    query = (
        "select column_name from models.bins where model_id = $id group by all "
        "having max(points) - min(points) >= $min_range order by var_pop(points) desc, 1"
    )
    columns = {column.column_name: column for column in build_points_charts(db, model_id)}
    names = db.fetch_column(query, id=model_id, min_range=MIN_POINTS_RANGE)
    return [columns[name] for name in names if name in columns][:MAX_COLUMNS]
