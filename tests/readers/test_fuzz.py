"""Seeded fuzz tests of the parsers. An import costs far more than a cell, so each has thousands of cells."""

import bz2
import gzip
import io
import lzma
import random
from datetime import date, timedelta

import pandas as pd
import pytest

from scoring import AlmonerError
from scoring.lists.sources import load_source
from scoring.pipeline.session import open_write_session
from scoring.readers.data_source import DataSource
from scoring.storage import WorkspacePaths
from scoring.storage.database import StatementError
from scoring.storage.run import ignore_progress
from tests.readers.test_files import CLEAN_CSV, build_zip, format_csv
from tests.support import fetch_rows, fetch_value, write_settings

FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")  # noqa: RUF001
WORDS = (
    "0 00 1 12 31 45 1961 0000 9999 99999 e e999 - + − / . , ( ) $ % ' ’ \" = : T jan Sept mon th ² ½ İ ß 😀 "
    "inf nan infinity epoch never BC apt # St Oak & and Mr Jr ~ | \\ {} %s _ 0x1F USD Y no"
)
FRAGMENTS = [*WORDS.split(), *"  \n\t\x1f\xa0\u200b\u0301\ufeff\uff11\u0663", "9" * 40, "\x01\x02"]
SPECIAL_BYTES = [
    *b', , " " ; | \0 \xff \xe9 \x1a \xef\xbb\xbf \xe2\x80\xa8 \\ # id _line rowid Total'.split(),
    *(b"\n", b"\r", b"\r\n", b"\t", b" ", b"sep=;\n", b'sep="\n', b"sep=\xc3\xa9\n"),
]


def generate_noise(generator):
    return "".join(generator.choices(FRAGMENTS, k=generator.randint(1, 5)))


def format_amount(amount, thousands, point):
    return f"{amount:,.2f}".translate({ord(","): thousands, ord("."): point})


@pytest.mark.parametrize(
    ("order", "thousands", "point"), [("%d/%m/%Y", ".", ","), ("%m-%d-%Y", ",", "."), ("%d.%m.%Y", "\u202f", ",")]
)
def test_formatted_dates_and_amounts_round_trip(workspace, write_file, order, thousands, point):
    generator = random.Random(order)
    date_formats = [
        "%Y-%m-%d",
        "%Y%m%d",
        "%d %B %Y",
        "%b %d, %Y",
        "%d%b%Y",
        "%Y %B %d",
        "%a, %d %b %Y 09:30",
        order,
        order,
    ]
    amount_formats = ["{}", "${}", "{} €", "USD {}", "+{}", " £ {} ", '="{}"']
    gifts = [
        (date(1990, 1, 1) + timedelta(generator.randrange(13_000)), generator.randrange(1, 10**9) / 100)
        for _ in range(1500)
    ]
    table = [["donor id", "date", "amount"]]
    for index, (day, amount) in enumerate(gifts):
        serial = (day - date(1899, 12, 30)).days
        cells = [
            generator.choice(
                [*(day.strftime(date_format) for date_format in date_formats), str(serial), f"{serial}{point}25"]
            ),
            generator.choice(amount_formats).format(format_amount(amount, generator.choice([thousands, ""]), point)),
        ]
        table.append([index, *(cell.translate(FULL_WIDTH) if index % 10 == 0 else cell for cell in cells)])
    write_settings(workspace, 'exchange_rates = { "$" = 1, "€" = 1, "£" = 1 }')
    workspace.import_gifts(write_file(format_csv(table, delimiter=";")))
    result = fetch_rows(workspace, "select gift_date::varchar, amount::double from giving.gifts order by donor_id::int")
    assert result == [(str(day), amount) for day, amount in gifts]


def test_invalid_dates_are_not_parsed(workspace, write_file):
    cells = ["epoch", "infinity", "0000", "9999", "04030101", "1 1 1", "0000-00-00"]
    workspace.import_list(
        write_file(format_csv([["id", "dob", "last mailed"], *([cell, cell, cell] for cell in cells)]))
    )
    result = fetch_rows(
        workspace, "select age, last_mailed_date = today from clean.donors, outreach.rules order by line"
    )
    assert result == [(None, True)] * 6 + [(None, None)]


def test_random_cells_export_safely_and_counts_reconcile(charity):
    generator, workspace = random.Random(0), charity.workspace
    write_settings(workspace, 'locale = "en_US"')
    noisy_headers = [
        "name",
        "title",
        "address",
        "address 2",
        "city",
        "state",
        "zip",
        "dob",
        "capital gain",
        "job",
        "status",
    ]
    donors = [["id", "age", "opt out", *noisy_headers]]
    donors += [
        [index, 50, "Y" * (index % 7 == 0), *(generate_noise(generator) for _ in noisy_headers)]
        for index in range(1500)
    ]
    gifts = [["donor id", "date", "amount"], *[[1, "2020-01-01", 5]] * 1600]
    gifts += [[generator.randrange(1500), generate_noise(generator), generate_noise(generator)] for _ in range(1500)]
    for table, import_file in ((donors, workspace.import_list), (gifts, workspace.import_gifts)):
        result = import_file(charity.write_csv(table, "noise.csv"))
        assert len(table) - 1 == result.rows_read == result.rows_loaded + result.rows_rejected + result.rows_skipped
    charity.import_suppressions(
        "name,address,zip",
        *format_csv([[generate_noise(generator) for _ in range(3)] for _ in range(200)]).splitlines(True),
    )
    workspace.score()
    letters = charity.select_and_export()
    assert len(letters) == 1000
    assert not [donor_id for donor_id in letters if int(donor_id) % 7 == 0]
    assert not [name for name in letters.values() if name.startswith(("=", "+", "@")) or "\n" in name]


def serialize_table(write_frame):
    content = io.BytesIO()
    write_frame(pd.read_csv(io.StringIO(CLEAN_CSV)), content)
    return content.getvalue()


VALID_FILES = {
    "a.csv": lambda: CLEAN_CSV.replace("é", "e").replace("’", "'").encode(),
    "a.gz": lambda: gzip.compress(CLEAN_CSV.encode(), mtime=0),
    "a.bz2": lambda: bz2.compress(CLEAN_CSV.encode()),
    "a.xz": lambda: lzma.compress(CLEAN_CSV.encode()),
    "a.zip": lambda: build_zip(CLEAN_CSV),
    "a.xlsx": lambda: serialize_table(pd.DataFrame.to_excel),
    "a.parquet": lambda: serialize_table(pd.DataFrame.to_parquet),
}


@pytest.mark.parametrize("name", VALID_FILES)
def test_corrupt_file_loads_with_correct_counts_or_raises_user_error(workspace, write_file, name):
    generator, original = random.Random(name), VALID_FILES[name]()
    with open_write_session(WorkspacePaths(workspace.path), "import", ignore_progress, dry_run=True) as run:
        for _ in range(30):
            content = bytearray(original)
            for index in generator.choices(range(len(original)), k=generator.randint(1, 3)):
                content[index : index + 1] = (
                    generator.choice(SPECIAL_BYTES) if name == "a.csv" else generator.randbytes(1)
                )
            raised_error = None
            try:
                source_id = load_source(
                    run, DataSource(write_file(bytes(content), name)), "list", "main", {"Name", "Age"}.__contains__
                )
            except AlmonerError as error:
                raised_error = error
            else:
                counts = run.db.fetch_row("from clean.imports where source_id = $id", id=source_id)
                assert counts["rows_loaded"] == run.db.fetch_value(f"select count(*) from raw.file_{source_id}"), (
                    content
                )
            assert not isinstance(raised_error, StatementError), content
            run.db.execute("rollback; begin")


@pytest.mark.parametrize("units", [",,years,USD", "(text),,[years],($)", "-,-,in years,dd/mm/yyyy"])
def test_units_row_is_skipped(workspace, write_file, units):
    summary = workspace.import_list(write_file(f"id,name,age,note\n{units}\n1,Made Up,30,\n"))
    assert (summary.rows_read, summary.rows_loaded, summary.rows_skipped) == (2, 1, 1)
    assert fetch_value(workspace, "select line from clean.donors") == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "list", "~$donors.xlsx"], "there is no file at ~$donors.xlsx"),
        (["import", "list", "jos\udce9.csv"], "is not UTF-8"),
        (["why", "jos\udce9"], "is not UTF-8"),
    ],
)
def test_unusual_argument_raises_user_error(workspace, run_cli, arguments, cause):
    result = run_cli(workspace, *arguments)
    assert (result.exit_code, cause in result.stderr) == (1, True)


def test_csv_output_escapes_formula_in_column_name(census_workspace, run_cli):
    result = run_cli(census_workspace, "sql", 'select 1 as "=1+1", 2 as "-25", 3 as _line', "--format", "csv")
    assert result.stdout == "'=1+1,-25,_line\n1,2,3\n"
