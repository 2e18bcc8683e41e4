"""Build the installed release's fixture: `python -m tests.workspaces.make`.

It uses only the command line, so it runs on any release. Everyone in it is made up.
"""

import csv
import getpass
import json
import random
import shutil
import subprocess
import sys
import tarfile
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

START_DATE = date(2026, 3, 2)
ERASED_DONOR = {"id": "7", "name": "Zebedee Madeup-Erased"}
DEGREES = ["School", "College", "Graduate"]
JOBS = ["Clerk", "Farmer", "Manager", "Nurse"]
SETTINGS = """\
locale = "en_US"
[lists.main]
source = "exports/main.csv"
columns = { do_not_mail = "Complained" }
[values.work]
Boss = "Manager"
[outreach]
cost_per_letter = 0.5
seeds = [{ name = "Made Up Office", address = "1 Seed St" }]
[suppressions]
files = ["exports/stop.csv"]
[nightly]
stale_after_days = 0
[published]
keep = 1
"""
QUERIES = [
    "from clean.census",
    "from clean.donors",
    "from clean.imports",
    "from clean.rejects",
    "from scores.latest",
    "from scores.history",
    "from outreach.suppressed",
    "select list_name, donor_id, step from outreach.standing",
    "from outreach.letters",
    "from models.tree",
    "from models.leaderboard",
]
RUN_ON_DATE_SCRIPT = "import sys, time_machine; time_machine.travel(sys.argv.pop(1)).start(); import scoring.__main__"


class ReleaseRunner:
    """Runs the installed `almoner` in `directory`, with a simulated date."""

    def __init__(self, directory):
        self.directory, self.day = directory, START_DATE

    def __call__(self, *arguments):
        print(self.day, "almoner", *arguments, file=sys.stderr)
        command = [sys.executable, "-c", RUN_ON_DATE_SCRIPT, f"{self.day}T12:00:00", *arguments]
        return subprocess.run(command, cwd=self.directory, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    def write_csv(self, name, table):
        path = self.directory / "exports" / name
        path.parent.mkdir(exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(table)
        return f"exports/{name}"

    def advance_date(self, days=1):
        self.day += timedelta(days)


def generate_features(rng):
    return [rng.randrange(20, 80), rng.choice(DEGREES), rng.choice(JOBS)]


def generate_census(rng):
    people = [generate_features(rng) for _ in range(400)]
    incomes = [age * 600 + DEGREES.index(degree) * 15_000 + rng.gauss(0, 9000) for age, degree, _ in people]
    return [
        ["age", "school", "work", "pay"],
        *([*person, round(pay)] for person, pay in zip(people, incomes, strict=True)),
    ]


def generate_donors(rng, donor_count, street):
    header = ["ID", "Name", "Address", "City", "State", "ZIP", "Complained", "Deceased", "age", "school", "work"]
    rows = [
        [
            donor_id,
            f"{rng.choice(['Ann', 'Bo', 'José'])} Madeup-{street}{donor_id}",
            f"{donor_id} {street} St",
            "Madeup",
            "MA",
            "2138",
        ]
        for donor_id in range(1, donor_count + 1)
    ]
    return [header, *([*row, "", "", *generate_features(rng)] for row in rows)]


def generate_main_list(rng):
    table = generate_donors(rng, 60, "Oak")
    table[2][2] = "1 OAK STREET"
    table[3][6], table[4][7], table[5][0], table[6][10] = "Y", "Y", "", "Boss"
    table[7][1] = ERASED_DONOR["name"]
    return [*table, table[8], ["9", "Cy Madeup-Twin", "99 Oak St", *table[9][3:]], ["70", "a short row"]]


def import_gifts(almoner, rng):
    gifts = [
        [rng.randrange(1, 61), almoner.day - timedelta(rng.randrange(700)), rng.choice([10, 25, 100]), "Cash"]
        for _ in range(150)
    ]
    pledge = [1, almoner.day, 1200, "Pledge"]
    almoner("import", "gifts", almoner.write_csv("gifts.csv", [["Donor ID", "Date", "Amount", "Type"], pledge, *gifts]))


def import_appeal(almoner, rng):
    people = [[donor_id, *generate_features(rng)] for donor_id in range(1000, 2500)]
    gifts = [rng.choice([20, 30]) if rng.random() < (0.5 if age > 60 else 0.01) else 0 for _, age, *_ in people]
    rows = [[*person, int(gift > 0), gift] for person, gift in zip(people, gifts, strict=True)]
    appeal = almoner.write_csv("appeal.csv", [["ID", "age", "school", "work", "gave", "gift"], *rows])
    almoner("import", "results", appeal, "--responded", "gave", "--amount", "gift", "--list", "lapsed")


def simulate_usage(almoner):
    """Run several days of typical commands, and return the queries that this release supports."""
    rng, queries = random.Random(0), list(QUERIES)
    almoner("init", ".")
    almoner(
        "import",
        "census",
        almoner.write_csv("census.csv", generate_census(rng)),
        "--replace",
        "--label=pay",
        "--above=55000",
    )
    (almoner.directory / "almoner.toml").write_text(SETTINGS, encoding="utf-8")
    table = generate_main_list(rng)
    almoner.write_csv("main.csv", table)
    almoner.write_csv("stop.csv", [["Name", "Address", "ZIP"], [table[10][1], "10 Oak Street", "02138"]])
    almoner("import", "list", almoner.write_csv("lapsed.csv", generate_donors(rng, 20, "Elm")), "--name", "lapsed")
    almoner("nightly")
    almoner("tree", "--max-depth", "2")

    almoner.advance_date()
    almoner("import", "suppressions", almoner.write_csv("calls.csv", [["ID"], [11], [12]]), "--list", "main")
    almoner("import", "suppressions", almoner.write_csv("private.csv", [["ID"], [13]]), "--reason", "do-not-profile")
    almoner("lift", "12", "--list", "main")
    almoner("compare", "--budget", "1")
    almoner("promote", "logistic_regression")
    table[20][8] += 10
    del table[21]
    almoner.write_csv("main.csv", table)
    import_help = almoner("import", "--help").partition("Commands:")[2]
    if "  gifts" in import_help:
        import_gifts(almoner, rng)
        queries += ["from giving.gifts", "from giving.asks", "from giving.outcomes"]
    if "  results" in import_help:
        import_appeal(almoner, rng)
        queries += ["from models.verdicts"]
    almoner("nightly")

    almoner.advance_date()
    almoner("select", "spring", "--letters", "20", "--control", "0.2")
    almoner("export", "spring", "exports/spring.csv")
    almoner.advance_date()
    almoner("erase", ERASED_DONOR["id"], "--list", "main")
    almoner("export", "spring", "exports/spring.csv")
    almoner("nightly")
    return queries


def assert_no_local_paths(directory):
    """Exit if the workspace contains a local path or user name. DuckDB compresses text, so tables are also queried."""
    contents = [path.read_bytes() for path in directory.rglob("*") if path.is_file()]
    with duckdb.connect(directory / "warehouse.duckdb", read_only=True) as db:
        for schema, table in db.sql("select schema_name, table_name from duckdb_tables()").fetchall():
            contents.append(repr(db.sql(f"select columns(*)::varchar from {schema}.{table}").fetchall()).encode())
    for local_text in (directory.parent.name, sys.prefix, str(Path.cwd()), f"/{getpass.getuser()}/"):
        if any(local_text.encode() in content for content in contents):
            raise SystemExit(f"The workspace contains {local_text}.")


def anonymize_member(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main():
    with TemporaryDirectory() as temp_directory:
        almoner = ReleaseRunner(Path(temp_directory).resolve() / "workspace")
        almoner.directory.mkdir()
        queries = simulate_usage(almoner)
        answers = {
            "day": str(almoner.day),
            "rows": {query: json.loads(almoner("sql", query, "--format", "json")) for query in queries},
        }
        (almoner.directory / "exports" / "answers.json").write_text(json.dumps(answers), encoding="utf-8")
        shutil.rmtree(almoner.directory / ".compiled", ignore_errors=True)  # A cache, which names the templates' paths.
        assert_no_local_paths(almoner.directory)
        version = almoner("--version").split()[-1]
        revision = almoner("sql", "from alembic_version", "--format", "csv").split()[-1]
        fixture = Path(__file__).with_name(f"{version}-format-{revision}.tar.xz")
        # At this preset the published copy, which duplicates the warehouse, compresses to almost nothing.
        with tarfile.open(fixture, "w:xz", preset=9) as archive:
            archive.add(almoner.directory, "workspace", filter=anonymize_member)
    print(f"Wrote {fixture}: {fixture.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
