"""The tasks that run on each partition, in the process that holds it. They do not read the workspace."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scoring.dataframes.partitions import GROUP_COLUMN, ROW_COUNT_COLUMN, Partition, PartitionSet, find_distinct_rows
from scoring.dataframes.temp_warehouse import (
    RulesSnapshot,
    cast_table_to_text,
    open_memory_database,
    replace_source_rows,
)
from scoring.lists.feature_encoding import build_encoding_sql, to_feature_arrays
from scoring.models.spec import Feature, Predictor
from scoring.storage import Database, load_query

Keys = NDArray[np.uint64]

SUPPRESSION_GROUP = "_suppressions"
"""The header group of the opt-out, deceased and do-not-profile columns."""
ID_KEY, ADDRESS_KEY, PERSON_KEY = "_id_key", "_address_key", "_person_key"
"""The columns of queries/dataframes/partition_match_keys.sql."""


def match_keys(column: pa.ChunkedArray, keys: Keys) -> NDArray[np.bool_]:
    """Return a mask of the values of `column` that are in `keys`. Unlike np.isin, it sorts neither."""
    return np.array(pc.is_in(column, pa.array(keys)))


@dataclass(frozen=True)
class PartitionEncoder:
    passthrough_columns: list[str]
    groups: dict[str, list[str]]
    """The headers that each of the model's columns is read from, and those of SUPPRESSION_GROUP."""
    contacts: list[str] = field(default_factory=list)
    """The headers of ids, names and addresses. Empty if no suppression or erasure could match them."""
    rules: RulesSnapshot | None = None
    erasure_key: str | None = field(default=None, repr=False)

    @property
    def parsed_headers(self) -> list[str]:
        return list(dict.fromkeys(header for headers in self.groups.values() for header in headers))

    @property
    def required_headers(self) -> list[str]:
        return list(dict.fromkeys([*self.passthrough_columns, *self.parsed_headers, *self.contacts]))

    def __call__(self, tables: Iterable[pa.Table]) -> Iterator[Partition]:
        if self.rules is None:
            with open_memory_database() as (db, _):
                yield from (self._encode_partition(db, rows, None) for rows in tables)
            return
        with self.rules.open_database() as db:
            for rows in tables:
                contacts = cast_table_to_text(db, rows.select(self.contacts))
                replace_source_rows(db, self.rules.source_id, contacts)
                keys = db.fetch_arrow(load_query("dataframes/partition_match_keys"))
                for name in (ID_KEY, ADDRESS_KEY, PERSON_KEY):
                    contacts = contacts.append_column(name, keys[name])
                if self.erasure_key:
                    erased_lines = db.fetch_column(
                        load_query("dataframes/erased_partition_lines"), secret=self.erasure_key
                    )
                    is_retained = ~np.isin(np.arange(len(rows)), erased_lines)
                    rows, contacts = rows.filter(is_retained), contacts.filter(is_retained)
                if len(rows):
                    yield self._encode_partition(db, rows, contacts)

    def _encode_partition(self, db: Database, rows: pa.Table, contacts: pa.Table | None) -> Partition:
        tables, groups, row_counts, cell_indices = [], list[str](), [], {}
        for group, headers in self.groups.items():
            distinct, codes = find_distinct_rows(rows.select(headers))
            cell_indices[group] = (codes + len(groups)).astype(np.min_scalar_type(len(groups) + len(distinct)))
            tables.append(distinct)
            row_counts.append(np.bincount(codes))
            groups += [group] * len(distinct)
        cells = cast_table_to_text(db, pa.concat_tables(tables, promote_options="default"))
        cells = cells.append_column(GROUP_COLUMN, [groups]).append_column(
            ROW_COUNT_COLUMN, [np.concatenate(row_counts)]
        )
        return Partition(rows.select(self.passthrough_columns).combine_chunks(), cells, cell_indices, contacts)


class PartitionSource(PartitionSet, Protocol):
    """Input rows that can be encoded into partitions."""

    def encode_partitions(self, encoder: PartitionEncoder) -> pa.Table:
        """Encode the rows with `encoder`, cache the partitions and return their concatenated `cells`."""


@dataclass(frozen=True)
class SuppressedKeys:
    """The PERSON_KEY values that a suppression matches."""

    unmailable_keys: Keys
    profiling_refused_keys: Keys


@dataclass(frozen=True)
class PartitionScorer:
    rules: RulesSnapshot
    features: list[Feature]
    predictor: Predictor
    threshold: float
    suppressed_keys: SuppressedKeys | None

    def __call__(self, partitions: Iterable[Partition]) -> Iterator[pa.Table]:
        with self.rules.open_database() as db:
            yield from (self._score_partition(db, partition) for partition in partitions)

    def _score_partition(self, db: Database, partition: Partition) -> pa.Table:
        names = [feature.name for feature in self.features]
        replace_source_rows(db, self.rules.source_id, partition.cells.drop_columns([GROUP_COLUMN, ROW_COUNT_COLUMN]))
        parsed_cells = db.fetch_arrow(
            t"select {build_encoding_sql(self.features)}, is_mailable, is_profiling_refused "
            t"from clean.donors order by line"
        )
        values = dict(zip(names, to_feature_arrays(parsed_cells, names), strict=True))
        columns = [values[name].take(partition.cell_indices[name]) for name in names]
        is_mailable, is_refused = np.ones(len(columns[0]), bool), np.zeros(len(columns[0]), bool)
        if SUPPRESSION_GROUP in partition.cell_indices:
            is_mailable = parsed_cells["is_mailable"].to_numpy().take(partition.cell_indices[SUPPRESSION_GROUP])
            is_refused = parsed_cells["is_profiling_refused"].to_numpy().take(partition.cell_indices[SUPPRESSION_GROUP])
        if self.suppressed_keys and partition.contacts is not None:
            is_mailable &= ~match_keys(partition.contacts[PERSON_KEY], self.suppressed_keys.unmailable_keys)
            is_refused |= match_keys(partition.contacts[PERSON_KEY], self.suppressed_keys.profiling_refused_keys)
        is_unscored = is_refused | np.logical_and.reduce([np.isnan(column) for column in columns])
        scores = np.zeros(len(is_unscored), np.float32)
        if not is_unscored.all():
            selection = ~is_unscored if is_unscored.any() else slice(None)
            scores[selection] = self.predictor.predict([column[selection] for column in columns])
        rows = {"score": pa.array(scores, mask=is_unscored), "is_mailable": is_mailable, "is_refused": is_refused}
        with db.register_table("partition_scores", pa.table(rows)) as partition_scores:
            output = db.fetch_arrow(
                load_query("dataframes/partition_output"), threshold=self.threshold, scores=partition_scores
            )
        return pa.table(
            partition.passthrough_columns.columns + output.columns,
            names=partition.passthrough_columns.column_names + output.column_names,
        )
