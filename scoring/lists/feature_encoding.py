"""Encodes parsed values as model features. Training and scoring share this module, so their encodings are equal."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa

from scoring.models.spec import Feature, Floats
from scoring.storage.arrays import to_numpy
from scoring.storage.statements import Sql, join_sql, quote_identifier, render_sql


def build_encoding_sql(features: Sequence[Feature]) -> Sql:
    """Return a select list with each feature as a float. A null or an unknown category becomes NaN."""
    expressions = []
    for feature in features:
        column = quote_identifier(feature.name)
        code = build_category_code_sql(column, feature.vocabulary)
        expressions.append(t"coalesce({code}::float, 'nan') as {column}")
    return join_sql(", ", expressions)


def build_decoding_sql(feature: Feature, code: str) -> Sql:
    """Return the SQL that converts the expression `code`, an encoded `feature`, back to its number or category."""
    number = t"nullif({Sql(code)}, 'nan'::float)"
    if feature.vocabulary is None:
        return render_sql(number)
    return render_sql(t"[{feature.vocabulary}][{number}::integer + 1]")


def to_feature_arrays(table: pa.Table, names: Iterable[str]) -> list[Floats]:
    """Return the columns `names` of `table`, selected by `build_encoding_sql`, as float32 arrays."""
    return [to_numpy(table[name], np.float32) for name in names]


def build_category_code_sql(value: str, vocabulary: Sequence[str] | None) -> Sql:
    """Return the SQL for the index of the expression `value` in `vocabulary`, or `value` if `vocabulary` is None."""
    if vocabulary is None:
        return Sql(value)
    return render_sql(t"enum_code(try_cast({Sql(value)} as enum({vocabulary})))")
