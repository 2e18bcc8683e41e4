"""Rendering template strings and binding relations, checked against DuckDB."""

import math
import random
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from scoring.storage import Database, Relation, Sql, join_sql, render_sql
from scoring.storage.statements import bind_relations

FRAGMENTS = [
    *("'", "''", '"', '""', "\\", "\\'", "--", "/*", "*/", ";", "$", "$$", "$numbers", "$1", "?", "{}", "%s", "e'"),
    *("a", "A", "é", "😀", ".", ",", "(", ")", "null", "select"),
    *" \t\n\r\x01\xa0\u200b\u2028\ufeff",
]


@pytest.fixture
def db():
    with Database(Path(":memory:")) as database:
        yield database


def generate_texts(count):
    generator = random.Random(0)
    return ["".join(generator.choices(FRAGMENTS, k=generator.randint(1, 8))) for _ in range(count)]


def test_text_round_trips_as_literal_and_identifier_beside_bound_relation(db):
    numbers = db.materialize("stored_numbers", "select 7 as number")
    for text in generate_texts(500):
        statement = t"select {text} as {text:identifier} from $numbers where number = $number"
        assert db.fetch_rows(statement, numbers=numbers, number=7) == [{text: text}]


def test_collection_round_trips_as_literals_and_identifiers(db):
    texts = list({text.lower(): text for text in generate_texts(50)}.values())
    assert db.fetch_value(t"select [{texts}]") == texts
    assert db.fetch_row(t"from (values ({texts})) as cells ({texts:identifier})") == {text: text for text in texts}


@pytest.mark.parametrize("value", ["", None, True, False, 0, -5, 2**70, 0.1, -1e-300, math.inf, date(1961, 4, 3)])
def test_scalar_round_trips_with_its_type(db, value):
    result = db.fetch_value(t"select {value}")
    assert (result, type(result)) == (value, type(value))


def test_negative_number_after_minus_does_not_start_comment(db):
    assert db.fetch_value(t"select 1-{-5}") == 6


def test_sql_values_and_nested_templates_are_not_quoted():
    conditions = join_sql(" or ", [t"name = {'x'}", "id = 1"])
    statement = t"select {Sql('count(*)')} from {Relation('raw.file_1')} where {t'({conditions})'}"
    assert render_sql(statement) == "select count(*) from raw.file_1 where (name = 'x' or id = 1)"


@pytest.mark.parametrize(
    "statement", [t"{object()}", t"{5:identifier}", t"{'a':>5}", t"{datetime(2026, 1, 2, 3, tzinfo=UTC)}"]
)
def test_unsupported_value_or_format_spec_raises(statement):
    with pytest.raises(TypeError, match="cannot be rendered as SQL"):
        render_sql(statement)


@pytest.mark.parametrize(
    "text",
    [
        "'$gifts'",
        "'it''s $gifts'",
        '"$gifts"',
        '"a ""b"" $gifts"',
        "-- it's $gifts\n",
        "/* it's\n$gifts */",
        "'--'",
        "'/*'",
        "$gifts_count",
    ],
)
def test_relation_is_bound_only_outside_quotes_and_comments(text):
    statement, params = bind_relations(f"$gifts {text} $gifts {text}", {"gifts": Relation("new_gifts"), "count": 1})
    assert (statement, params) == (f"new_gifts {text} new_gifts {text}", {"count": 1})


def test_plain_string_parameter_is_bound_as_value(db):
    assert db.fetch_value("select $name", name="raw.sources") == "raw.sources"
