"""The SQL macro that holds the standard library's table of HTML5 entities."""

import html
from html.entities import html5

from scoring.storage.statements import Sql, render_sql

ENTITY_TABLE_MACRO = "erasure.v2_get_entity_table"

# HTML5 reads these character numbers as Windows-1252, so that &#146; is an apostrophe.
_WINDOWS_1252_CODES = range(0x80, 0xA0)


def build_entity_table_macro() -> Sql:
    """Return the macro's SQL. The table is one string because DuckDB would plan each entry of a map on every call."""
    characters = {name: text for name, text in html5.items() if name.endswith(";") and text != "&"}
    characters |= {f"#{code};": html.unescape(f"&#{code};") for code in _WINDOWS_1252_CODES}
    table = "".join(f"&{name}{text}" for name, text in characters.items())
    return render_sql(
        t"-- Frozen, digest version 2. Each HTML5 entity except the ampersand's, followed by its characters.\n"
        t"create or replace macro {Sql(ENTITY_TABLE_MACRO)}() as {table};"
    )
