"""Streams each donor's three largest contributions in batches, so that memory use is constant."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from string.templatelib import Template
from struct import pack, unpack

import numpy as np
import pyarrow as pa

from scoring.lists.feature_encoding import build_encoding_sql
from scoring.models.reasons import Explainer
from scoring.reporting.reasons import MAX_REASONS, ReasonFormatter
from scoring.storage import Database, Sql, join_sql
from scoring.training.feature_query import build_feature_query
from scoring.training.registry import Model
from scoring.training.scorecard_storage import load_scorecard

BATCH_CELLS = 1_200_000
MAX_CACHED_REASONS = 200_000
_TEXT_TYPE = pa.dictionary(pa.int32(), pa.string())
_FIELDS = [
    pa.field(f"{name}_{position}", arrow_type)
    for name, arrow_type in (("reason", _TEXT_TYPE), ("column", _TEXT_TYPE), ("contribution", pa.float32()))
    for position in range(1, MAX_REASONS + 1)
]


@contextmanager
def stream_top_reasons(
    db: Database, models: Sequence[Model], currency: str, list_name: str, select: Sql, order: Sql | None = None
) -> Iterator[pa.RecordBatchReader]:
    """Yield the rows of `select`, which has donor_id and basis, with the reasons from the model of each basis."""
    encoder = _ReasonEncoder(db, models, currency)
    input_columns = [
        t"coalesce(donors.basis = {model.basis}, false)::tinyint as {f'is_{model.basis}':identifier}"
        for model in models
    ]
    input_columns += [
        t"coalesce({name:identifier}, 'nan') as {name:identifier}"
        for model in models
        for name in _list_input_names(model)
    ]
    joins = join_sql(" ", (_build_feature_join(db, model, list_name) for model in models))
    statement = t"select donors.*, {input_columns} from ({select}) as donors {joins} {order or t''}"
    with db.open_relation(statement, list_name=list_name) as rows:
        batches = rows.to_arrow_reader(BATCH_CELLS // len(input_columns))
        schema = pa.schema([*list(batches.schema)[: -len(input_columns)], *_FIELDS])
        yield pa.RecordBatchReader.from_batches(
            schema,
            (
                pa.record_batch(
                    [*batch.columns[: -len(input_columns)], *encoder.build_reason_arrays(batch)], schema=schema
                )
                for batch in batches
            ),
        )


def _build_feature_join(db: Database, model: Model, list_name: str) -> Template:
    encodings, features = build_encoding_sql(model.features), build_feature_query(db, model, list_name)
    return (
        t"left join (select donor_id, {encodings} from ({features})) "
        t"as {model.basis:identifier} (_id, {_list_input_names(model):identifier}) "
        t"on donors.donor_id = {model.basis:identifier}._id"
    )


def _list_input_names(model: Model) -> list[str]:
    """Return the names of a model's features in a batch. The features' own names could collide with other columns."""
    return [f"{model.basis}_{index}" for index in range(len(model.features))]


class _ReasonEncoder:
    """Encodes each reason as a key of its value's bits, column index and sign, so that it is formatted only once."""

    def __init__(self, db: Database, models: Sequence[Model], currency: str) -> None:
        self._explainers = [(model, Explainer(load_scorecard(db, model.model_id, model.features))) for model in models]
        formatters = [ReasonFormatter(db, model, currency) for model in models]
        self._columns = [(formatter, index) for formatter in formatters for index in range(len(formatter.columns))]
        self._format_cached_reason = lru_cache(MAX_CACHED_REASONS)(self._format_reason)

    def build_reason_arrays(self, batch: pa.RecordBatch) -> list[pa.Array]:
        keys = np.zeros((MAX_REASONS, len(batch), 2), np.uint32)
        contributions = np.zeros((MAX_REASONS, len(batch)), np.float32)
        column_offset = 0
        for model, explainer in self._explainers:
            has_basis = np.from_dlpack(batch[f"is_{model.basis}"]).view(bool)
            selector = slice(None) if has_basis.all() else has_basis
            values = np.stack([np.from_dlpack(batch[name])[selector] for name in _list_input_names(model)])
            indexes, points = explainer.find_strongest_columns(list(values), MAX_REASONS)
            keys[:, selector, 0] = np.take_along_axis(values, indexes, 0).view(np.uint32)
            keys[:, selector, 1] = (column_offset + indexes) * 2 + (points < 0)
            contributions[:, selector] = points
            column_offset += len(values)

        distinct = pa.array(keys.view(np.uint64).ravel()).dictionary_encode()
        codes, is_missing = distinct.indices.to_numpy().reshape(contributions.shape), contributions == 0
        arrays = []
        for texts in zip(*map(self._format_cached_reason, distinct.dictionary.to_pylist()), strict=True):
            encoded_texts = pa.array(texts).dictionary_encode()
            arrays += [
                pa.DictionaryArray.from_arrays(
                    encoded_texts.indices.to_numpy()[row], encoded_texts.dictionary, mask=mask, safe=False
                )
                for row, mask in zip(codes, is_missing, strict=True)
            ]
        return [*arrays, *(pa.array(row, mask=mask) for row, mask in zip(contributions, is_missing, strict=True))]

    def _format_reason(self, key: int) -> tuple[str, str]:
        """Return the text and the column name of the reason that `key` encodes."""
        value, tag = unpack("fI", pack("Q", key))
        formatter, index = self._columns[tag // 2]
        text, _ = formatter.format_value(index, value)
        return f"{text} ({'lowers' if tag % 2 else 'raises'} the score)", formatter.columns[index].name
