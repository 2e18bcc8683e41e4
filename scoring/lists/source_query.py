"""Builds the selects that join an import's raw text to its parsed values in staged.readings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from scoring.lists.column import LABEL, Column
from scoring.lists.known_columns import load_known_columns
from scoring.lists.mapped_columns import MappedColumn
from scoring.readers.headers import LINE
from scoring.storage.statements import Sql, Statement, join_sql, render_sql

_LAST_MAILED_DATE = Column(name="last_mailed_date", role="contact", kind="date")
_NULL_TEXT = Sql("null::varchar")
_NULL = Sql("null")

type SelectList = Mapping[str, Statement]
"""SQL expressions by output column name."""


class SourceQueryBuilder(Struct, kw_only=True, dict=True):
    """The first four fields are those of the import's row in raw.sources."""

    source_id: int
    source: str
    kind: str
    list_name: str | None
    table: Sql
    """The relation that holds the raw text."""
    headers: Sequence[str] = ()
    mapped_columns: Sequence[MappedColumn] = ()

    @classmethod
    def create_empty(cls) -> Self:
        """Return a builder whose selects have no rows, for a view that has no import yet."""
        table = render_sql(t"(select 0::bigint as {LINE} limit 0)")
        return cls(source_id=0, source="", kind="list", list_name="", table=table)

    def build_raw_query(self) -> Sql:
        provenance = [t"{self.source} as _source"]
        if self.kind == "list":
            provenance.append(t"{self.list_name} as _list_name")
        return render_sql(t"select {provenance}, {[LINE, *self.headers]:identifier} from {self.table}")

    def build_census_query(self, population: Sequence[Column]) -> Sql:
        values = self._build_values(population) or {LABEL: "null::boolean"}
        return self._build_select({"source_kind": t"{self.kind}", **values})

    def build_contacts_query(self, *, with_other_columns: bool = False) -> Sql:
        """Return a select without the features' joins, which DuckDB would run even if no query read their columns."""
        columns = [column for column in self.mapped_columns if column.role not in ("feature", "alias")]
        other_columns = self._build_other_columns() if with_other_columns else {}
        builder = replace(self, mapped_columns=columns)
        return builder._build_select(builder._build_donor_columns([]) | other_columns)

    def build_donors_query(self, population: Sequence[Column]) -> Sql:
        features = [column for column in population if column.role in ("feature", "alias")]
        return self._build_select(self._build_donor_columns(features) | self._build_other_columns())

    def build_values_query(self, columns: Sequence[Column]) -> Sql:
        """Return a select of the raw donor_id and `columns`, with only the joins that those need."""
        names = {column.name for column in columns}
        required_columns = [column for column in self.mapped_columns if names & {column.column_name, column.fills}]
        builder = replace(self, mapped_columns=required_columns)
        donor_id = self._build_cell("donor_id")
        return builder._build_select({"donor_id": donor_id, "marks": "''", **builder._build_values(columns)})

    def _build_donor_columns(self, features: Sequence[Column]) -> dict[str, Statement]:
        text_names = [column.name for column in load_known_columns().donor if column.kind == "text"]
        reasons = [t"{alias}.category" for alias, column in self._joins if column.role == "suppression"]
        is_zip = "zip" in (self._get_header("postal_code") or "").lower()
        return {
            "list_name": t"{self.list_name or ''}",
            **{name: self._build_cell(name) for name in text_names},
            "marks": t"concat_ws(' ', '', {reasons or _NULL})",
            "is_zip": t"{is_zip}",
            "last_mailed_date": t"date '1970-01-01' + {self._build_value(_LAST_MAILED_DATE)}::integer",
            **self._build_values(features),
            "facts": self._build_facts(features),
        }

    def _build_other_columns(self) -> dict[str, Statement]:
        """Return other_columns, a map of the cells under unmapped headers."""
        mapped_headers = {column.header for column in self.mapped_columns}
        entries = [t"{header}: file.{header:identifier}" for header in self.headers if header not in mapped_headers]
        return {"other_columns": t"(map {{{entries}}})::map(varchar, varchar)"}

    def _build_facts(self, features: Sequence[Column]) -> Sql:
        """Return `features` as a list of structs, which a static view can unnest whatever the columns are."""
        facts = []
        for column in features:
            number = self._build_value(column) if column.kind == "number" else _NULL
            category = self._build_value(column) if column.kind == "category" else _NULL
            facts.append(t"{{'column_name': {column.name}, 'number': {number}, 'category': {category}}}")
        return render_sql(t"[{facts}]::struct(column_name varchar, number double, category varchar)[]")

    def _build_values(self, columns: Sequence[Column]) -> dict[str, Statement]:
        return {column.name: self._build_value(column) for column in columns}

    def _build_value(self, column: Column) -> Sql:
        """Return the parsed value of `column`, or else that of a column that fills it."""
        field = Sql("category" if column.kind == "category" else "number")
        candidates = [t"{alias}.{field}" for alias, mapped in self._joins if mapped.column_name == column.name]
        candidates += [t"{alias}.{field}" for alias, mapped in self._joins if mapped.fills == column.name]
        sql_type = Sql({"category": "varchar", "label": "boolean"}.get(column.kind, "double"))
        return render_sql(t"coalesce({candidates or _NULL})::{sql_type}")

    def _build_cell(self, column_name: str) -> Statement:
        header = self._get_header(column_name)
        return _NULL_TEXT if header is None else t"file.{header:identifier}"

    def _get_header(self, column_name: str) -> str | None:
        return next((column.header for column in self.mapped_columns if column.column_name == column_name), None)

    @cached_property
    def _joins(self) -> list[tuple[Sql, MappedColumn]]:
        """Each column that is parsed, with the alias of its join to staged.readings."""
        columns = (column for column in self.mapped_columns if column.kind != "text")
        return [(Sql(f"parsed_{index}"), column) for index, column in enumerate(columns)]

    def _build_select(self, values: SelectList) -> Sql:
        values = {"source_id": t"{self.source_id}", "line": t"file.{LINE}", **values}
        select_list = join_sql(
            ",\n", (t"    {render_sql(value)} as {name:identifier}" for name, value in values.items())
        )
        joins = [
            t"left join (from staged.readings where source_id = {self.source_id} and header = {column.header} "
            t"and column_name = {column.column_name}) as {alias} "
            t"on coalesce(file.{column.header:identifier}, '') = {alias}.text"
            for alias, column in self._joins
        ]
        return join_sql("\n", [t"select\n{select_list}\nfrom {self.table} as file", *joins])
