"""The views that are generated, not files in sql/, because their columns are those of the imported files.

They hold no parse rules. Each joins a file's cells to staged.readings, which is filled from the views in sql/clean/.
"""

from collections.abc import Collection, Iterable

from scoring.lists.mapped_columns import load_mapped_columns
from scoring.lists.population import load_population_columns
from scoring.lists.population_counts import build_count_views
from scoring.lists.source_query import SourceQueryBuilder
from scoring.readers.headers import INTERNAL_COLUMNS
from scoring.storage.database import Database
from scoring.storage.statements import Relation, Sql, Statement, join_sql, load_query
from scoring.storage.views import install_definition, load_bundled_sql
lazy from scoring.storage.placeholders import expand_placeholders


def get_raw_table_name(source_id: int) -> Relation:
    """Return the table that holds an import's text: the file's own headers, and each row's line number."""
    return Relation(f"raw.file_{source_id}")


def build_staging_views(db: Database) -> dict[str, str]:
    """Return the definition of each generated view, by name, in dependency order."""
    population = load_population_columns(db)
    source_ids = db.fetch_column("select source_id from raw.sources where is_current order by source_id")
    builders = [_load_query_builder(db, source_id) for source_id in source_ids]
    lists = [builder for builder in builders if builder.kind == "list"] or [SourceQueryBuilder.create_empty()]
    censuses = [builder for builder in builders if builder.kind != "list"] or [SourceQueryBuilder.create_empty()]
    return {
        "raw.census": _build_union_view(
            "The population's files, as text. Grain: one row per line loaded.",
            (builder.build_raw_query() for builder in censuses),
        ),
        "raw.donors": _build_union_view(
            "Each list's current file, as text. Grain: one row per line loaded.",
            (builder.build_raw_query() for builder in lists),
        ),
        "staged.census": _build_union_view(
            "The population's files, with parsed values. Grain: one row per person.",
            (builder.build_census_query(population) for builder in censuses),
        ),
        "staged.contacts": _build_union_view(
            "staged.donors without the population's columns or other_columns. Grain: one row per line loaded.",
            (builder.build_contacts_query() for builder in lists),
        ),
        "staged.contacts_with_other_columns": _build_union_view(
            "staged.contacts with other_columns, which is slow to plan for a wide file. "
            "Grain: one row per line loaded.",
            (builder.build_contacts_query(with_other_columns=True) for builder in lists),
        ),
        "staged.homes": _build_household_keys_view(db, [builder.source_id for builder in lists]),
        **build_count_views(db, population),
        "staged.donors": _build_union_view(
            "Each list's current file, with parsed values. Grain: one row per line loaded.",
            (builder.build_donors_query(population) for builder in lists),
        ),
    }


def refresh_staging_views(db: Database) -> None:
    """Reinstall the generated views after an import. DuckDB binds a view when it is read, so dependents follow."""
    for name, definition in build_staging_views(db).items():
        install_definition(db, name, definition)


def refresh_population_views(db: Database) -> None:
    """Also reinstall the views with the population's columns: the catalog lists a view's columns as of its creation."""
    refresh_staging_views(db)
    for name in ("clean.census", "clean.held_out", "clean.donors"):
        install_definition(db, name, expand_placeholders(load_bundled_sql()[name]))


def build_contacts_query(db: Database, source_id: int, table: str | None = None) -> Sql:
    """Return a select with the columns of staged.contacts, from the import or from a `table` with the same headers."""
    return _load_query_builder(db, source_id, table).build_contacts_query()


def build_values_query(db: Database, source_id: int, names: Collection[str]) -> Sql:
    """Return a select of a list's line numbers, raw donor ids and the population columns in `names`."""
    columns = [column for column in load_population_columns(db) if column.name in names]
    return _load_query_builder(db, source_id).build_values_query(columns)


def needs_household_keys(db: Database, source_id: int) -> bool:
    """Return True if the import has an address column and its household keys are not materialized."""
    return bool(db.fetch_value(load_query("lists/needs_household_keys"), source_id=source_id))


def _load_query_builder(db: Database, source_id: int, table: str | None = None) -> SourceQueryBuilder:
    relation = Relation(table) if table else get_raw_table_name(source_id)
    source = "select source_id, source, kind, list_name from raw.sources where source_id = $id"
    return SourceQueryBuilder(
        **db.fetch_row(source, id=source_id),
        table=relation,
        headers=[header for header in db.get_column_names(relation) if header not in INTERNAL_COLUMNS],
        mapped_columns=load_mapped_columns(db, source_id),
    )


def _build_household_keys_view(db: Database, source_ids: Iterable[int]) -> str:
    computed_selects = [
        t"(with source_contacts as (from staged.cleaned_contacts where source_id = {source_id}) "
        t"from outreach.household_keys('source_contacts'))"
        for source_id in source_ids
        if needs_household_keys(db, source_id)
    ]
    return _build_union_view(
        "Each donor's street key and household. They are computed on read until a suppression, a nightly run or a "
        "campaign materializes them. Grain: one row per import and line that has an address.",
        ["from staged.kept_homes", *computed_selects],
    )


def _build_union_view(comment: str, selects: Iterable[Statement]) -> str:
    return f"-- {comment}\n" + join_sql("\nunion all by name\n", selects)
