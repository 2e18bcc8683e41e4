"""Input over a size limit is rejected with the cause, in bounded time and memory. Exhausted resources are reported."""

import gzip
import io
import os
import resource
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from scoring import AlmonerError
from scoring.readers import limits
from scoring.storage.database import Database
from tests.conftest import copy_workspace
from tests.support import hash_workspace_files, write_settings

MAX_CPU_SECONDS = 20
MAX_MEMORY_BYTES = 1500 * 2**20
OVERSIZED_TEXT = "z" * (limits.MAX_LINE_BYTES + 1)


def build_workbook(**cells):
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in (["id", "age"], [1, 30], [2, 40]):
        book.active.append(row)
    for address, cell in cells.items():
        book.active[address] = cell
    book.active["XFD1048576"].number_format = "0"  # Only formatted, so it must not count.
    book.save(output)
    return output.getvalue()


def replace_in_workbook(book, old, new):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as parts, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in parts.namelist():
            archive.writestr(name, parts.read(name).replace(old, new))
    return output.getvalue()


def build_zip_with_declared_size(size, name):
    """Return a zip whose central directory declares `size` for the member `name`."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr(name, "id\n1\n")
        archive.getinfo(name).file_size = size
    return output.getvalue()


def build_parquet(**columns):
    output = io.BytesIO()
    pq.write_table(pa.table(columns), output, compression="zstd", store_schema=False)
    return output.getvalue()


def repeat_text(text, count):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, count), [text])


def build_distinct_values_csv(header):
    return f"id,{header}\n".encode() + b"".join(
        b"%d,junk %d\n" % (index, index) for index in range(limits.MAX_DISTINCT_TEXTS + 1)
    )


FILES_OVER_LIMIT = {
    "columns.csv": (lambda: b"id" + b",a" * 200_000 + b"\n1,2\n", "200,001 columns; the limit is 2,000"),
    "columns.parquet": (lambda: build_parquet(**{f"c{index}": [1] for index in range(2001)}), "2,001 columns"),
    "line.csv.gz": (lambda: gzip.compress(b"id\n1") + gzip.compress(b"z" * 10**7) * 500, "longer than 2,000,000"),
    "lines.csv.gz": (lambda: gzip.compress(b"id\n1") + gzip.compress(b"\n" * 10**7) * 6, "than 50,000,000 lines"),
    "size.zip": (lambda: build_zip_with_declared_size(limits.MAX_UNCOMPRESSED_BYTES + 1, "a.csv"), "more than 20 GiB"),
    "size.xlsx": (lambda: build_zip_with_declared_size(limits.MAX_WORKBOOK_BYTES + 1, "a.xml"), "more than 2 GiB"),
    "size.parquet": (lambda: build_parquet(id=repeat_text("z" * 10**6, 30_000)), "more than 20 GiB"),
    "sparse.xlsx": (lambda: build_workbook(CQ1000000="stray"), "column CQ and row 1,000,000 but is nearly empty"),
    "cell.xlsx": (
        lambda: replace_in_workbook(build_workbook(A4="LONG"), b"LONG", OVERSIZED_TEXT.encode() * 10),
        "a cell is longer",
    ),
    "cell.parquet": (lambda: build_parquet(id=["1", "2", OVERSIZED_TEXT]), 'a cell of the column "id" is longer'),
    "categories.csv": (lambda: build_distinct_values_csv("occupation"), '"occupation" has 500,001 different texts'),
    "numbers.csv": (lambda: build_distinct_values_csv("age"), '"age" has 500,001 different texts'),
}


@pytest.fixture(scope="module")
def shared_workspace(census_workspace, tmp_path_factory):
    workspace = copy_workspace(census_workspace, tmp_path_factory.mktemp("limits") / "workspace")
    write_settings(workspace, "memory_mb = 320")  # Two threads, on any machine.
    return workspace


def import_with_rlimits(workspace, path, **rlimits):
    def set_rlimits():
        for name, limit in rlimits.items():
            resource.setrlimit(getattr(resource, name), (limit, limit))

    command = [sys.executable, "-m", "scoring", "-w", workspace.path, "import", "list", path]
    threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return subprocess.run(command, preexec_fn=set_rlimits, env=os.environ | threads, capture_output=True, text=True)


@pytest.mark.parametrize("name", FILES_OVER_LIMIT)
def test_file_over_limit_is_rejected_within_resource_limits(shared_workspace, write_file, name):
    build_content, cause = FILES_OVER_LIMIT[name]
    before = hash_workspace_files(shared_workspace)
    result = import_with_rlimits(
        shared_workspace, write_file(build_content(), name), RLIMIT_DATA=MAX_MEMORY_BYTES, RLIMIT_CPU=MAX_CPU_SECONDS
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: {name}: ")
    assert cause in result.stderr
    assert hash_workspace_files(shared_workspace).keys() == before.keys()
    assert shared_workspace.status()["lists"] == []


def test_oversized_dataframe_cell_is_rejected(shared_workspace):
    with pytest.raises(AlmonerError, match='a cell of the column "note" is longer'):
        shared_workspace.import_list(pd.DataFrame({"id": [1, 2], "note": ["", OVERSIZED_TEXT]}))


def test_formatted_empty_cells_do_not_count_toward_sheet_size(workspace, write_file):
    assert workspace.import_list(write_file(build_workbook(), "donors.xlsx")).rows_loaded == 2


def test_full_disk_is_reported_and_data_is_preserved(workspace, write_file):
    workspace.import_list(write_file("id\nkept\n"))
    rows = "".join(f"{index},{index**9}{index**7}\n" for index in range(150_000))
    limit = (workspace.path / "warehouse.duckdb").stat().st_size
    result = import_with_rlimits(workspace, write_file(f"id,note\n{rows}"), RLIMIT_FSIZE=limit)
    assert (result.returncode, "The disk is full" in result.stderr) == (1, True), result.stderr
    assert list(workspace.sql("from clean.donors").donor_id) == ["kept"]
    assert workspace.import_list(write_file("id\nnext\n")).rows_loaded == 1


def test_insufficient_memory_limit_is_reported(tmp_path):
    with Database(tmp_path / "small.duckdb") as db:
        db.execute("set memory_limit = '20MB'")
        with pytest.raises(AlmonerError, match=r"^DuckDB needs more memory .* Raise memory_mb"):
            db.fetch_value("select len(list(range)) from range(20_000_000)")
