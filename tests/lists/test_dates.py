"""Compact dates, and timestamps that have a time zone."""

import os
import random
import subprocess
import sys
from datetime import date, datetime, timedelta

import pandas as pd
import pytest
import sqlalchemy as sa

from scoring import AlmonerError
from tests.support import fetch_rows, write_settings

IMPORT_GIFTS = """
import sys
import pandas as pd
from scoring import Workspace

workspace = Workspace(sys.argv[1])
for index, source in enumerate(sys.argv[2:]):
    options = {"table": "zoned_gifts"} if "://" in source else {}
    source = pd.read_pickle(source) if source.endswith(".pickle") else source
    workspace.import_gifts(source, list_name=f"list{index}", **options)
"""
TIMESTAMPS = ["2025-12-31 21:30:00-05:00", "2025-07-01 00:30:00-04:00"]
MACHINE_ZONES = ["UTC", "Pacific/Honolulu"]


def import_gift_dates(workspace, write, cells):
    lines = ["Donor ID|TRANSACTION_DT|TRANSACTION_AMT", *(f"{index}|{cell}|10" for index, cell in enumerate(cells))]
    workspace.import_gifts(write("\n".join(lines)), replace=True)
    return [
        day for (day,) in fetch_rows(workspace, "select gift_date::varchar from giving.ledger order by donor_id::int")
    ]


def assert_local_dates(workspace, machine_zone, sources):
    command = [sys.executable, "-c", IMPORT_GIFTS, workspace.path, *sources]
    subprocess.run(command, env=os.environ | {"TZ": machine_zone}, check=True)
    dates = "select string_agg(gift_date::varchar, ' ' order by donor_id) from giving.ledger group by list_name"
    assert fetch_rows(workspace, dates) == [("2025-12-31 2025-07-01",)] * len(sources)


@pytest.mark.parametrize("pattern", ["%m%d%Y", "%d%m%Y", "%Y%m%d"])
def test_compact_date_order_is_inferred_from_the_column(workspace, write_file, pattern):
    generator = random.Random(0)
    days = [date(1990, 1, 1) + timedelta(days=generator.randrange(13_000)) for _ in range(200)]
    formatters = [str, lambda text: text.lstrip("0"), lambda text: f"{int(text)}.0"]
    cells = [generator.choice(formatters)(day.strftime(pattern)) for day in days]
    assert import_gift_dates(workspace, write_file, cells) == [day.isoformat() for day in days]


def test_ambiguous_compact_dates_require_locale(workspace, write_file):
    with pytest.raises(AlmonerError, match=r"day or the month first.*Set locale"):
        import_gift_dates(workspace, write_file, ["03042025", "1022025"])
    for locale, expected in (("en_US", ["2025-03-04", "2025-01-02"]), ("en_GB", ["2025-04-03", "2025-02-01"])):
        write_settings(workspace, f'locale = "{locale}"')
        assert import_gift_dates(workspace, write_file, ["03042025", "1022025"]) == expected


def test_time_and_offset_do_not_change_the_date(workspace, write_file):
    cells = ["20251231213000", "20251231T213000-0500", "2025-12-31-05:00", "2025-12-31Z", "12312025 21:30"]
    assert import_gift_dates(workspace, write_file, cells) == ["2025-12-31"] * len(cells)


@pytest.mark.parametrize("machine_zone", MACHINE_ZONES)
def test_timestamp_is_parsed_in_its_own_time_zone(workspace, tmp_path, machine_zone):
    instants = pd.to_datetime(TIMESTAMPS, utc=True)
    columns = {
        "named": instants.tz_convert("America/New_York"),
        "nanoseconds": instants.tz_convert("America/New_York").as_unit("ns"),
        "offset": instants.tz_convert("-03:30"),
        "text": TIMESTAMPS,
        "objects": pd.Series(map(datetime.fromisoformat, TIMESTAMPS), dtype=object),
        "categories": pd.Categorical(instants.tz_convert("America/New_York")),
    }
    for name, column in columns.items():
        frame = pd.DataFrame({"Donor ID": [1, 2], "Date": column, "Amount": 10})
        frame.to_pickle(tmp_path / f"{name}.pickle")
        if name in ("named", "offset"):
            frame.to_parquet(tmp_path / f"{name}.parquet")
    assert_local_dates(workspace, machine_zone, [*tmp_path.glob("*.pickle"), *tmp_path.glob("*.parquet")])


@pytest.fixture
def postgres_url():
    if (url := os.environ.get("ALMONER_TEST_POSTGRES_URL")) is None:
        pytest.skip("ALMONER_TEST_POSTGRES_URL is not set")
    return url


@pytest.mark.parametrize("machine_zone", MACHINE_ZONES)
def test_timestamptz_is_parsed_in_the_session_time_zone(workspace, postgres_url, machine_zone):
    with sa.create_engine(postgres_url, poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql("drop table if exists zoned_gifts")
        connection.exec_driver_sql("create table zoned_gifts (donor_id int, gift_date timestamptz, amount int)")
        connection.exec_driver_sql("insert into zoned_gifts values (1, %s, 10), (2, %s, 10)", tuple(TIMESTAMPS))
    assert_local_dates(workspace, machine_zone, [f"{postgres_url}?options=-ctimezone%3DAmerica/New_York"])


def test_database_conversion_error_omits_the_value(workspace, postgres_url):
    with pytest.raises(AlmonerError, match="could not convert") as caught:
        workspace.import_list(postgres_url, query="select name::int as id from (values ('Madeup')) as people(name)")
    assert "Madeup" not in str(caught.value)
