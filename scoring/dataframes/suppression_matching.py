"""Matching suppressions against a DataFrame's rows.

An opt-out on one row applies to that person's other rows, which may be in any partition. The candidate rows are
therefore collected and matched like an imported list. The partitions receive only hashed keys, never names.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from scoring.dataframes.partition_tasks import (
    ADDRESS_KEY,
    ID_KEY,
    PERSON_KEY,
    SUPPRESSION_GROUP,
    Keys,
    SuppressedKeys,
    match_keys,
)
from scoring.dataframes.partitions import GROUP_COLUMN, ROW_COUNT_COLUMN, Partition, PartitionSet
from scoring.dataframes.temp_warehouse import RulesSnapshot, load_headers, open_temp_warehouse, replace_source_rows
from scoring.pipeline.list_import import reparse_list
from scoring.storage import Run, load_query

_COPIED_TABLES = dict.fromkeys(
    ["staged.population_columns", "outreach.rules", "outreach.suppressions", "outreach.suppression_matches"], "true"
)


def find_suppressed_keys(
    run: Run, published_path: Path, partitions: PartitionSet, rules: RulesSnapshot, list_name: str
) -> SuppressedKeys | None:
    with open_temp_warehouse(published_path, _COPIED_TABLES) as db:
        suppression_keys = db.fetch_arrow(load_query("dataframes/suppression_keys"), list_name=list_name)
        id_keys, address_keys = (_get_distinct_keys(suppression_keys, name) for name in (ID_KEY, ADDRESS_KEY))
        direct_matches = partitions.collect_results(partial(_find_direct_matches, rules, id_keys))
        id_keys = np.union1d(id_keys, _get_distinct_keys(direct_matches, ID_KEY))
        address_keys = np.union1d(address_keys, _get_distinct_keys(direct_matches, ADDRESS_KEY))
        candidates = partitions.collect_results(partial(_find_candidates, id_keys, address_keys))
        if not len(candidates):
            return None
        return _match_candidates(replace(run, db=db), candidates, partitions.headers, list_name)


def _get_distinct_keys(rows: pa.Table, name: str) -> Keys:
    """Return the distinct values of the column `name`, except 0, which means a null id or address."""
    return np.setdiff1d(rows[name].to_numpy(), np.zeros(1, np.uint64))


def _find_direct_matches(rules: RulesSnapshot, id_keys: Keys, partition: Partition) -> pa.Table:
    """Return the keys of the rows that have a suppression flag or an id in `id_keys`."""
    assert partition.contacts is not None
    is_match = match_keys(partition.contacts[ID_KEY], id_keys)
    if SUPPRESSION_GROUP in partition.cell_indices:
        with rules.open_database() as db:
            replace_source_rows(db, rules.source_id, partition.cells.drop_columns([GROUP_COLUMN, ROW_COUNT_COLUMN]))
            cells = db.fetch_arrow("select is_profiling_refused or not is_mailable from clean.contacts order by line")
        is_match |= cells[0].to_numpy().take(partition.cell_indices[SUPPRESSION_GROUP])
    return partition.contacts.select([ID_KEY, ADDRESS_KEY]).filter(is_match)


def _find_candidates(id_keys: Keys, address_keys: Keys, partition: Partition) -> pa.Table:
    """Return the contact and suppression cells of the rows that match `id_keys` or `address_keys`."""
    assert partition.contacts is not None
    is_candidate = match_keys(partition.contacts[ID_KEY], id_keys)
    is_candidate |= match_keys(partition.contacts[ADDRESS_KEY], address_keys)
    candidates = partition.contacts.filter(is_candidate).drop_columns([ID_KEY, ADDRESS_KEY])
    if SUPPRESSION_GROUP in partition.cell_indices:
        cell_indices = partition.cell_indices[SUPPRESSION_GROUP][is_candidate]
        suppression_cells = partition.cells.drop_columns([GROUP_COLUMN, ROW_COUNT_COLUMN]).take(cell_indices)
        for header in set(suppression_cells.column_names).difference(candidates.column_names):
            candidates = candidates.append_column(header, suppression_cells[header])
    return candidates.select(sorted(candidates.column_names))


def _match_candidates(run: Run, candidates: pa.Table, headers: list[str], list_name: str) -> SuppressedKeys:
    source_id = load_headers(run, headers, list_name)
    replace_source_rows(run.db, source_id, candidates.drop_columns(PERSON_KEY))
    reparse_list(run, source_id, list_name)
    flags = run.db.fetch_arrow(load_query("dataframes/suppressed_lines"))
    flags = flags.append_column(PERSON_KEY, candidates[PERSON_KEY].take(flags["line"]))
    return SuppressedKeys(
        unmailable_keys=_get_distinct_keys(flags.filter(flags["is_unmailable"]), PERSON_KEY),
        profiling_refused_keys=_get_distinct_keys(flags.filter(flags["is_profiling_refused"]), PERSON_KEY),
    )
