"""Both CSV loaders give the cells and line numbers that Python's csv module does, at any block size."""

import csv
import io
import random

import pytest

from scoring import AlmonerError
from scoring.lists.header_rules import build_header_rules
from scoring.pipeline.session import open_write_session
from scoring.readers import delimited, record_index, text_file
from scoring.storage import Relation

HEADER = ["id", "a", "b"]


@pytest.fixture
def load(workspace, write_file, monkeypatch):
    """Load bytes in small blocks and chunks, and return the result with the rows by line."""
    monkeypatch.setattr(text_file, "BLOCK_BYTES", 64)
    monkeypatch.setattr(delimited, "HEAD_BYTES", 64)
    monkeypatch.setattr(record_index, "CHUNK_BYTES", 200)
    with open_write_session(workspace._paths, "test", lambda *_: None, dry_run=True) as run:
        rules = build_header_rules(run.settings, HEADER.__contains__)

        def load_bytes(content):
            run.db.execute("drop table if exists loaded; drop table if exists malformed_rows")
            result = delimited.load_delimited(run, write_file(content), Relation("loaded"), rules, None)
            rows = run.db.fetch_rows("from loaded")
            return result, {row["_line"]: [(row[name] or "").strip(" ") for name in HEADER] for row in rows}

        yield load_bytes


def parse_with_csv_module(text, separator):
    """Return the rows below the header, by first line."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows, line = {}, 1
    for row in reader:
        if row and line > 1:
            rows[line] = [cell.strip(" ") for cell in row]
        line = reader.line_num + 1
    return rows


def test_duckdb_loads_every_well_formed_dialect(load):
    generator = random.Random(0)
    pieces = [*"ab é,;\t|\"'#\\\n\r", "\r\n", "\n7,x,y\n"]
    for _ in range(120):
        separator, quoting = generator.choice(",;\t|"), generator.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        line_ends = generator.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]])
        text = separator.join(HEADER) + generator.choice(line_ends)
        for number in range(generator.randint(1, 30)):
            output = io.StringIO()
            cells = ["".join(generator.choices(pieces, k=generator.randrange(6))) for _ in range(2)]
            csv.writer(output, delimiter=separator, quoting=quoting).writerow([number, *cells])
            text += output.getvalue()[:-2] + generator.choice(line_ends) * generator.choice([1, 1, 1, 2])
        result, rows = load(text.encode(generator.choice(["utf-8", "utf-8-sig", "utf-16"])))
        assert (result.loader, rows) == ("duckdb", parse_with_csv_module(text, separator)), text


def test_malformed_records_keep_their_cells_and_lines(load):
    generator = random.Random(1)
    pieces = ["x", "x", " ", '"', '""', '"x"', '"x,y"', '"x\ny"', ' "x"']
    loaders = []
    for _ in range(300):
        lines = [",".join(HEADER), *(f"{number},x,y" for number in range(12))]
        for number in range(generator.randint(1, 3)):
            cell_count = generator.choice([1, 2, 2, 2, 2, 3])
            cells = ["".join(generator.choices(pieces, k=generator.randrange(4))) for _ in range(cell_count)]
            lines += [",".join([str(number), *cells]), "9,x,y"]
        text = "\n".join(lines)
        try:
            result, rows = load(text.encode())
        except AlmonerError as error:
            loaders.append(str(error).partition(" on line")[0])
            continue
        loaders.append(result.loader)
        expected = parse_with_csv_module(text, ",")
        assert rows == {line: row for line, row in expected.items() if len(row) == 3}, text
        assert result.rejected_rows.keys() == expected.keys() - rows.keys(), text
    assert set(loaders) == {"duckdb", "python", "a quotation mark"}


@pytest.mark.parametrize(
    ("last_record", "ending"), [("2,x,y\r", "whole"), ('2,x,"y\nz"', "open line"), ('2,"x\ny"', "short row")]
)
def test_ending_describes_last_record(load, last_record, ending):
    assert load(f"id,a,b\n1,x,y\n{last_record}".encode())[0].ending == ending


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [(b"1,x,y\n", "loaded 1 rows from its 2"), (b"1,Private\n", "could not parse")],
)
def test_duckdb_mismatch_is_reported_without_cell_values(load, monkeypatch, corrupt, message):
    monkeypatch.setattr(record_index.Chunk, "filter_file", lambda chunk, _: chunk.path.write_bytes(corrupt))
    with pytest.raises(AlmonerError, match=message) as raised:
        load(b"id,a,b\n1,x,y\n2,x,y\n")
    assert "Private" not in f"{raised.value} {raised.value.__context__}"
