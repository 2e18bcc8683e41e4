"""The counts that every insight view reads. They are generated, because their columns are the population's.

A population rarely changes and is often queried, so its counts can be materialized. Each view reads its cache table
while that matches the current population, and otherwise counts on read. The results are equal.
"""

from collections.abc import Iterable, Sequence
from itertools import batched
from math import comb

from scoring.lists.column import LABEL, Column
from scoring.lists.population import compute_population_key, load_population_columns
from scoring.storage.database import Database, compute_fingerprint
from scoring.storage.statements import Relation, Sql, Statement, bind_relations, join_sql, load_query, render_sql

# Above either limit, pairwise counts are not materialized, because they would slow every import of the population.
MAX_PAIRED_COLUMNS = 60
MAX_PAIRED_CELLS = 1_000_000_000
"""Rows times pairs of columns."""
# The cost of one `grouping sets` is quadratic in its number of columns.
GROUPING_BATCH_SIZE = 24

_VIEW_COMMENTS = {
    "counts": "The population's value counts. Grain: one row per column and value.",
    "crosstabs": "Each column within each category of another. Grain: one row per pair of columns and categories.",
    "correlations": "Pearson's r of two number columns. Grain: one row per pair, in the order of the columns.",
}


def build_count_views(db: Database, population: list[Column]) -> dict[str, str]:
    """Return the definition of each count view, by name."""
    builder = _CountQueryBuilder(population)
    cached_names = db.fetch_column("select name from staged.kept where key = $key", key=builder.compute_cache_key(db))
    views = {"staged.census_rows": builder.build_rows_view()}
    for name, query in builder.queries.items():
        select = render_sql(t"from {_get_cache_table(name)}") if name in cached_names else query
        views[f"staged.census_{name}"] = f"-- {_VIEW_COMMENTS[name]}\n{select}"
    return views


def materialize_population_counts(db: Database) -> bool:
    """Fill the cache tables unless they are current. If True is returned, the caller must refresh the staging views."""
    builder = _CountQueryBuilder(load_population_columns(db))
    cache_key = builder.compute_cache_key(db)
    if db.fetch_value("select count(*) from staged.kept where key = $key", key=cache_key):
        return False
    db.execute("delete from staged.kept")
    row_count = db.fetch_value("select coalesce(sum(rows_loaded), 0) from clean.imports where kind = 'census'")
    column_count = len(builder.column_names)
    caches_pairs = column_count <= MAX_PAIRED_COLUMNS and row_count * comb(column_count, 2) <= MAX_PAIRED_CELLS
    for name, query in builder.queries.items():
        table = _get_cache_table(name)
        db.execute(t"delete from {table}")
        if name == "counts" or caches_pairs:
            db.execute(t"insert into {table} by name\n{query}")
            db.insert_rows("staged.kept", [{"name": name, "key": cache_key}])
    return True


class _CountQueryBuilder:
    """Each query scans the population once, and its length is linear in the number of columns."""

    def __init__(self, population: list[Column]) -> None:
        columns = list(enumerate(column for column in population if column.role not in ("weight", "label")))
        # Column names by alias. Numbered aliases cannot collide with the names of the counts.
        self._numbers = {Sql(f"n{index}"): column.name for index, column in columns if column.kind == "number"}
        self._categories = {Sql(f"c{index}"): column.name for index, column in columns if column.kind != "number"}
        self._categories[Sql("label")] = LABEL
        self.column_names = self._numbers | self._categories
        select_list = [t"{name:identifier} as {alias}" for alias, name in self.column_names.items()]
        self._population = t"(select {select_list} from clean.census)"
        self.queries = {
            "counts": self._build_counts_query(),
            "crosstabs": self._build_crosstabs_query(),
            "correlations": load_query("lists/insight_correlations"),
        }

    def compute_cache_key(self, db: Database) -> str:
        return compute_fingerprint(compute_population_key(db), self.queries)

    def build_rows_view(self) -> str:
        return render_sql(
            t"-- The population's values as lists, at the indexes in insight.columns. Grain: one row per person.\n"
            t"select {_build_list(self._numbers, 'double')} as numbers, {self._build_category_list()} as categories, "
            t"label as is_high_income\nfrom {self._population}"
        )

    def _build_counts_query(self) -> Sql:
        batches = batched(self.column_names, GROUPING_BATCH_SIZE, strict=False)
        selects = join_sql("\nunion all\n", map(self._build_batch_counts_query, batches))
        return render_sql(t"with population as {self._population}\n{selects}")

    def _build_batch_counts_query(self, aliases: Sequence[Sql]) -> Statement:
        branches = join_sql(" ", (t"when grouping({alias}) = 0 then {self.column_names[alias]}" for alias in aliases))
        numbers = [alias for alias in aliases if alias in self._numbers]
        categories = [t"{alias}::varchar" for alias in aliases if alias in self._categories]
        return (
            t"select case {branches} end as column_name,\n"
            t"coalesce({[*numbers, None]})::double as number,\n"
            t"coalesce({[*categories, None]})::varchar as category,\n"
            t"count(*) as people, count_if(label)::bigint as high_earners\n"
            t"from population group by grouping sets ({aliases})"
        )

    def _build_crosstabs_query(self) -> Sql:
        """Group rows that agree in every category first, which leaves far fewer rows to scan for each pair."""
        value_counts = _build_list((t"count({alias})" for alias in self._numbers), "bigint")
        totals = _build_list((t"sum({alias})" for alias in self._numbers), "double")
        groups = Relation("category_groups")
        crosstabs, _ = bind_relations(load_query("lists/insight_crosstabs"), {"category_groups": groups})
        return render_sql(
            t"with {groups} as materialized (select {self._build_category_list()} as categories, "
            t"count(*) as row_count,\n{value_counts} as value_counts,\n{totals} as totals\n"
            t"from {self._population} group by {list(self._categories)})\nfrom (\n{Sql(crosstabs)})"
        )

    def _build_category_list(self) -> Sql:
        return _build_list((t"{alias}::varchar" for alias in self._categories), "varchar")


def _build_list(expressions: Iterable[Statement], element_type: str) -> Sql:
    return render_sql(t"[{join_sql(', ', expressions)}]::{Sql(element_type)}[]")


def _get_cache_table(name: str) -> Relation:
    return Relation(f"staged.kept_{name}")
