"""A query in sql/queries/ receives every temporary relation that it does not define as a parameter."""

import re
from dataclasses import dataclass
from pathlib import Path

import pytest

QUERY_DIRECTORY = Path(__file__).parents[2] / "sql" / "queries"
TOKEN = re.compile(r"""'[^']*'|(?:\$?\w+|"[^"]*")(?:\.(?:\w+|"[^"]*"))*|:=|\S""")
COMMENT_OR_STRING = re.compile(r"--.*|/\*(?s:.*?)\*/|('[^']*')")
DEFINITION = re.compile(
    r"\btemp(?:orary)? (?:table|view) (?:if not exists )?(\w+)"
    r"|(?:\bwith|\brecursive|,) (\w+) (?:\([^()]*\) )?(?:using key \([^()]*\) )?as (?:not )?(?:materialized )?\("
)
RELATION_KEYWORDS = {"from", "join", "update", "into", "using", "table", "pivot", "unpivot", "describe", "summarize"}
CLAUSE_KEYWORDS = {"select", "where", "group", "order", "having", "qualify", "window", "limit", "set", "returning", ";"}
NON_RELATIONS = {
    *("select", "from", "with", "values", "lateral", "set", "if", "sample", "key", "name", "include", "exclude"),
    *("null", "true", "false"),
}
FUNCTIONS_WITH_FROM = {"extract", "trim", "substring", "overlay"}


@dataclass
class Scope:
    """The state of the scan within one pair of brackets."""

    function: str = ""
    is_table_macro: bool = False
    is_in_from_clause: bool = False


def find_undefined_relations(sql):
    """Return the unqualified names that `sql` uses as relations and does not define."""
    tokens = TOKEN.findall(COMMENT_OR_STRING.sub(lambda match: match[1] or " ", sql).lower())
    names, scopes, is_table_macro = set(), [Scope()], False
    for previous, token, following in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        scope = scopes[-1]
        if token in ("(", "[", "{"):
            scopes.append(Scope(previous, is_table_macro))
        elif token in (")", "]", "}"):
            scopes.pop()
        elif token == "from":
            scope.is_in_from_clause = previous != "distinct" and scope.function not in FUNCTIONS_WITH_FROM
        elif token in CLAUSE_KEYWORDS:
            scope.is_in_from_clause = False
        is_relation = scope.is_in_from_clause if previous in ("from", ",") else previous in RELATION_KEYWORDS
        is_macro_argument = scope.is_table_macro and previous in ("(", ",", ":=") and following in (",", ")")
        is_table_macro = is_relation and following == "(" and ("." in token or token == "query_table")
        is_call = following == "(" and previous != "into"
        if (is_relation and not is_call) or is_macro_argument:
            names.add(token.strip("'\""))
    defined_names = {name for match in DEFINITION.findall(" ".join(tokens)) for name in match}
    return {name for name in names if re.fullmatch(r"[a-z_]\w*", name)} - defined_names - NON_RELATIONS


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select a, b from donors", {"donors"}),
        (
            "from clean.donors as d, gifts left join appeals using (id), unnest(d.tags) order by a, b",
            {"gifts", "appeals"},
        ),
        ("update donors set a = 1, b = 2 from gifts", {"donors", "gifts"}),
        ("delete from donors using gifts where id in (from lines)", {"donors", "gifts", "lines"}),
        ("insert into donors (id) select 1", {"donors"}),
        ("from outreach.normalize_address(donors), query_table('gifts')", {"donors", "gifts"}),
        ("with a as (from $donors), b (id) as materialized (from a) from outreach.normalize_address(b)", set()),
        ("create or replace temp table a as select 1; from a", set()),
        ("-- from donors\nselect 'from gifts', extract(year from day), a is distinct from b, c from range(3)", set()),
    ],
)
def test_scanner_finds_undefined_relations(sql, expected):
    assert find_undefined_relations(sql) == expected


def test_queries_read_no_undefined_unqualified_relation():
    queries = {
        str(path.relative_to(QUERY_DIRECTORY)): path.read_text(encoding="utf-8")
        for path in QUERY_DIRECTORY.rglob("*.sql")
    }
    assert queries
    assert {name: relations for name, sql in queries.items() if (relations := find_undefined_relations(sql))} == {}
