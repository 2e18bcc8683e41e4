"""Write docs/sql-reference.md from the comments of a new workspace: `python -m docs.sql_reference`."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scoring import Workspace
from scoring.storage import load_query, render_sql

PAGE = Path(__file__).with_name("sql-reference.md")
# The public relations by schema, in page order. All others are listed as internal.
PUBLIC_RELATIONS = {
    "scores": "latest target_predictions history as_of reasons unscored current_scorings",
    "clean": "donors contacts census held_out imports rejects coverage unread_values vocabulary word_lists",
    "outreach": "standing draft exclusions steps campaigns decisions waterfall letters mail_file pull_list members "
    "suppressed suppressions",
    "giving": "gifts features asks outcomes returns lifts deciles profit_curve",
    "models": "score in_use scorecard scorecard_pairs base_points bins pairs features verdicts leaderboard "
    "score_bands curves calibration fairness reliance importance coefficients tree tree_scores",
    "insight": "dictionary summary value_counts histograms distributions entropy conditional_entropy "
    "mutual_information information_gain associations strong_pairs redundant_pairs",
    "monitoring": "nights drift",
    "meta": "runs",
    "raw": "donors census",
}
INTRODUCTION = """# SQL reference

The relations of [the published copy](sql.md), from their own comments. `python -m docs.sql_reference` writes this page.
Where a relation has the population's columns, those shown are the bundled census's.
The views' text is in [sql/](../sql).
"""
INTERNAL_SECTION = """## Internal

These may change in any release. Each has a comment, in `duckdb_views()`, `duckdb_tables()` or `duckdb_functions()`.

| Schema | Tables, views and macros |
|---|---|"""
CATALOG_QUERY = render_sql(t"""
    with columns as (
        select schema_name, table_name as name, list(column_name order by column_index) as columns
        from duckdb_columns() where not internal group by all
    )
    select schema_name, name, comment, coalesce(parameters, columns)::json as names, parameters is not null as is_macro
    from (
        from ({load_query("pipeline/installed_definitions")})
        union all by name
        select schema_name, table_name as name, comment from duckdb_tables() where not starts_with(name, 'file_')
    )
    left join columns using (schema_name, name)
    order by schema_name, name""")


def render_reference(workspace: Workspace) -> str:
    relations = {(row["schema_name"], row["name"]): row for row in workspace.sql(CATALOG_QUERY).to_dict("records")}
    lines = [INTRODUCTION]
    for schema, names in PUBLIC_RELATIONS.items():
        lines += [f"## {schema}", "", "| Relation | Holds | Grain | Columns |", "|---|---|---|---|"]
        lines += [_format_table_row(relations.pop((schema, name))) for name in names.split()] + [""]
    lines.append(INTERNAL_SECTION)
    for schema in dict.fromkeys(schema for schema, _ in relations):
        lines.append(
            f"| `{schema}` | {', '.join(name for relation_schema, name in relations if relation_schema == schema)} |"
        )
    return "\n".join([*lines, ""])


def _format_table_row(relation: dict[str, Any]) -> str:
    description, _, grain = relation["comment"].partition("Grain:")
    name, columns = f"{relation['schema_name']}.{relation['name']}", ", ".join(json.loads(relation["names"]))
    if relation["is_macro"]:
        name, columns = f"{name}({columns})", ""
    cells = [f"`{name}`", description, grain.strip().removeprefix("one row ").rstrip("."), columns]
    return f"| {' | '.join(cell.strip().replace('|', '&#124;').replace('<', '&lt;') for cell in cells)} |"


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        PAGE.write_text(render_reference(Workspace.create(directory)), encoding="utf-8")
