"""Generated donor lists, as a CRM on Windows exports them: python -m benchmarks.donor_list FILE.

The default list has CRLF line endings, quoted cells, notes of several lines, households, opt-outs and deaths.
"""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click
import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks.contacts import generate_contacts, generate_notes
from benchmarks.data import generate_people

CHUNK_ROWS = 1_000_000
DEFAULT_COLUMN_COUNT = 20
WIDE_COLUMN_COUNT = 100
OPT_OUT_FRACTION, DECEASED_FRACTION = 0.03, 0.01

# The columns beyond the default ones take these kinds in turn. Each is SQL over a hash, and the percentage filled.
_EXTRA_COLUMN_KINDS = [
    ("date", "date '2005-01-01' + ({hash} % 7300)::integer", 50),
    ("value", "printf('%.2f', {hash} % 250000 / 100)", 60),
    ("type", "['Annual', 'Event', 'Major', 'Online', 'Volunteer, past'][({hash} % 5)::integer + 1]", 70),
    ("count", "{hash} % 40", 90),
    ("comment", "'Batch ' || {hash} % 100000", 10),
]


def write_donor_list(
    path: Path,
    row_count: int,
    seed: int,
    *,
    column_count: int = DEFAULT_COLUMN_COUNT,
    line_ending: str = "\r\n",
    has_multiline_notes: bool = True,
) -> Path:
    """Write a CSV list. `row_count` and `seed` determine the donors; the other parameters only change the format.

    Without `has_multiline_notes`, a space replaces each line break in a note.
    """
    note_separator = line_ending if has_multiline_notes else " "
    chunks = (_generate_chunk(start, row_count, seed, note_separator) for start in range(0, row_count, CHUNK_ROWS))
    batches = chain.from_iterable(chunk.to_batches(100_000) for chunk in chunks)
    first_batch = next(batches)
    columns = ["*", *(_build_extra_column(index, seed) for index in range(column_count - DEFAULT_COLUMN_COUNT))]
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        connection.register(
            "donors", pa.RecordBatchReader.from_batches(first_batch.schema, chain([first_batch], batches))
        )
        connection.execute(
            f"copy (select {', '.join(columns)} from donors) to $path (format csv, new_line $line_ending)",
            {"path": str(path), "line_ending": line_ending},
        )
    return path


def write_changed_list(source: Path, target: Path) -> Path:
    """Write the next export: per 1,000 donors, eight are edited, one is deleted and one inserted, so lines shift."""
    source_size = source.stat().st_size
    with target.open("wb") as output:
        for index, record in enumerate(_read_records(source)):
            offset = index % 1000
            if offset != 50:
                output.write(record.replace(b" ", b" New ", 1) if offset % 125 == 99 else record)
            if offset == 950:
                output.write(b"N%d-%d%b" % (index, source_size, record[record.index(b",") :]))
    return target


def _read_records(path: Path) -> Iterator[bytes]:
    """Yield each CSV record's bytes. A record continues on the next line while its count of quotes is odd."""
    record = b""
    with path.open("rb") as lines:
        for line in lines:
            record += line
            if record.count(b'"') % 2 == 0:
                yield record
                record = b""


def _generate_chunk(start: int, total_rows: int, seed: int, note_separator: str) -> pa.Table:
    row_count, random = min(CHUNK_ROWS, total_rows - start), np.random.default_rng([seed, start])
    details = generate_people(row_count, seed + start).drop(columns=["fnlwgt", "native_country", "is_high_income"])
    donors = pd.concat([generate_contacts(row_count, random), details], axis=1)
    donors.insert(0, "donor_id", "D" + pd.Series(random.permutation(row_count) + start).astype("str").str.zfill(8))
    for name, fraction in {"do_not_mail": OPT_OUT_FRACTION, "deceased": DECEASED_FRACTION}.items():
        donors[name] = pd.Series("Y", donors.index).where(random.random(row_count) < fraction)
    donors["notes"] = generate_notes(row_count, random, note_separator)
    return pa.Table.from_pandas(donors)


def _build_extra_column(index: int, seed: int) -> str:
    kind, expression, filled_percentage = _EXTRA_COLUMN_KINDS[index % len(_EXTRA_COLUMN_KINDS)]
    cell_hash = f"hash(xor(hash(donor_id), hash({index}, {seed})))"
    value = expression.format(hash=f"({cell_hash} // 100)")
    return f"if({cell_hash} % 100 < {filled_percentage}, {value}, null) as attribute_{index + 1}_{kind}"


@click.command()
@click.argument("path", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--rows", "row_count", type=click.IntRange(1), default=2_000_000, show_default=True)
@click.option("--columns", "column_count", type=click.IntRange(DEFAULT_COLUMN_COUNT), default=DEFAULT_COLUMN_COUNT)
@click.option("--seed", default=1, show_default=True)
def main(path: Path, row_count: int, column_count: int, seed: int) -> None:
    """Write a list of made-up donors to PATH."""
    write_donor_list(path, row_count, seed, column_count=column_count)


if __name__ == "__main__":
    main()
