"""SQL text: template strings that quote their values, relation handles, and the statements in sql/queries/."""

import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from functools import cache
from importlib.resources import files
from string.templatelib import Template


class Sql(str):
    """Text that is already SQL. A template inserts it unquoted."""

    __slots__ = ()


class Relation(Sql):
    """The name of a table or view. Passed as a statement's parameter, it replaces `$parameter` in the text."""

    __slots__ = ()


type Statement = str | Template

_QUOTED_OR_PARAMETER = re.compile(r"""--.*|/\*(?s:.*?)\*/|'[^']*'|"[^"]*"|\$(\w+)""")


def quote_identifier(name: str) -> Sql:
    return Sql('"' + name.replace('"', '""') + '"')


def quote_literal(text: str) -> Sql:
    return Sql("'" + text.replace("'", "''") + "'")


def render_sql(statement: Statement) -> Sql:
    """Return a statement's text. A template's values become literals, or identifiers with `:identifier`.

    Sql values and nested templates are inserted unquoted. The items of a collection are joined by commas.

    >>> table, headers, surname = Relation("raw.file_1"), ["id", 'Size "XL"'], "O'Madeup"
    >>> print(render_sql(t"select {headers:identifier} from {table} where surname = {surname} limit {5}"))
    select "id", "Size ""XL""\" from raw.file_1 where surname = 'O''Madeup' limit 5
    """
    if isinstance(statement, str):
        return Sql(statement)
    parts = (part if isinstance(part, str) else _render_value(part.value, part.format_spec) for part in statement)
    return Sql("".join(parts))


def join_sql(separator: str, statements: Iterable[Statement]) -> Sql:
    return Sql(separator.join(map(render_sql, statements)))


def bind_relations(statement: Statement, params: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    """Return the text with each Relation of `params` in place of its `$name`, and the remaining parameters.

    >>> bind_relations("from $gifts where code = '$gifts' limit $count", {"gifts": Relation("new_gifts"), "count": 5})
    ("from new_gifts where code = '$gifts' limit $count", {'count': 5})
    """
    text = str(render_sql(statement))
    relations = {name: value for name, value in params.items() if isinstance(value, Relation)}
    if relations:
        text = _QUOTED_OR_PARAMETER.sub(lambda match: relations.get(match[1], match[0]), text)
    return text, {name: value for name, value in params.items() if name not in relations}


@cache
def load_query(name: str) -> Sql:
    """Return the statement in sql/queries/NAME.sql, where `name` is PACKAGE/QUERY."""
    return Sql(files("scoring.sql").joinpath("queries", f"{name}.sql").read_text(encoding="utf-8"))


def _render_value(value: object, format_spec: str) -> str:
    match value, format_spec:
        case Sql() | Template(), "":
            return render_sql(value)
        case str(), "":
            return quote_literal(value)
        case str(), "identifier":
            return quote_identifier(value)
        case None, "":
            return "null"
        case int(), "":
            return f"({value})" if value < 0 else str(value).lower()
        case float(), "":
            return f"'{value}'::double"
        case date(), "" if not isinstance(value, datetime):
            return f"date '{value}'"
        case Iterable(), "" | "identifier":
            return ", ".join(_render_value(item, format_spec) for item in value)
    raise TypeError(f"A {type(value).__name__} with format spec {format_spec!r} cannot be rendered as SQL.")
