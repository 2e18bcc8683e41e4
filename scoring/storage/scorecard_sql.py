"""A stored scorecard as SQL expressions that read no table."""

from collections.abc import Iterable, Sequence
from itertools import product

from msgspec import Struct

from scoring.storage.database import Database, Row
from scoring.storage.statements import Sql, load_query, quote_literal, render_sql

CENSUS_SCORE = "census_score"
"""The input through which a response model reads the census model."""


class _PairTable(Struct, frozen=True):
    column_x: str
    column_y: str
    points: list[float]


class ScorecardSql:
    def __init__(self, db: Database, model_id: str) -> None:
        self.columns = db.fetch_rows(load_query("storage/scorecard_columns"), model_id=model_id)
        self.names: list[str] = [column["name"] for column in self.columns]
        self._pairs = db.fetch_records(
            _PairTable, t"{load_query('storage/load_pairs')} order by column_x, column_y", model_id=model_id
        )
        self._base_points = db.fetch_value("select points from models.base_points where model_id = $id", id=model_id)

    def build_bin_expressions(self, values: Sequence[str]) -> list[Sql]:
        """Return an expression for the zero-based bin of each SQL expression in `values`, one per column."""
        return [_build_bin_expression(column, Sql(value)) for column, value in zip(self.columns, values, strict=True)]

    def build_probability_expression(self, bins: Sequence[str], points_column: str, points: list[float]) -> Sql:
        """Return an expression for the score, given an expression for each column's bin.

        The lookup tables are appended to `points`, which the list column `points_column` must hold at run time.
        """

        def add_lookup(table: list[float], index: Sql) -> Sql:
            offset = len(points) + 1
            points.extend(table)
            return render_sql(t"{Sql(points_column)}[{index} + {offset}]")

        # A column's main effect is added to the table of its first pair, which saves a lookup.
        terms, main_effects = [], {index: column["points"] for index, column in enumerate(self.columns)}
        for pair in self._pairs:
            x, y = self.names.index(pair.column_x), self.names.index(pair.column_y)
            x_points, y_points = (main_effects.pop(index, [0] * len(self.columns[index]["points"])) for index in (x, y))
            table = [
                interaction + sum(effects)
                for interaction, effects in zip(pair.points, product(x_points, y_points), strict=True)
            ]
            terms.append(add_lookup(table, render_sql(t"{Sql(bins[x])} * {len(y_points)} + {Sql(bins[y])}")))
        terms += [add_lookup(table, Sql(bins[index])) for index, table in main_effects.items()]
        return render_sql(t"(1 / (1 + exp(-({_build_sum(terms)} + {self._base_points}))))::float")


def format_text_list(texts: Iterable[str]) -> Sql:
    """Return a varchar[] literal of `texts`."""
    return render_sql(t"[{map(quote_literal, texts)}]::varchar[]")


def _build_bin_expression(column: Row, value: Sql) -> Sql:
    null_bin = len(column["points"]) - 1
    if column["vocabulary"] is not None:
        return render_sql(t"coalesce(list_position({format_text_list(column['vocabulary'])}, {value}) - 1, {null_bin})")
    search = _build_binary_search(value, column["lows"], 0)
    # DuckDB orders NaN above infinity, so this comparison excludes both NaN and null.
    return render_sql(t"case when {value} <= 'inf'::float then {search} else {null_bin} end")


def _build_binary_search(value: Sql, lower_bounds: list[str], first_bin: int) -> Sql:
    """Return nested case expressions for the bin of `value`. `first_bin` is the bin of `lower_bounds[0]`."""
    if len(lower_bounds) == 1:
        return render_sql(t"{first_bin}")
    middle = len(lower_bounds) // 2
    below = _build_binary_search(value, lower_bounds[:middle], first_bin)
    above = _build_binary_search(value, lower_bounds[middle:], first_bin + middle)
    return render_sql(t"case when {value} < {lower_bounds[middle]}::float then {below} else {above} end")


def _build_sum(terms: list[Sql]) -> Sql:
    """Return the sum of `terms` as a balanced tree, because DuckDB limits the depth of an expression."""
    middle = len(terms) // 2
    return render_sql(t"({_build_sum(terms[:middle])} + {_build_sum(terms[middle:])})") if middle else terms[0]
