"""Shared test helpers. Every donor in the tests is made up."""

import csv
import email
import email.policy
import hashlib
import os
import time


def fetch_rows(workspace, statement, **params):
    """Return a query's rows as tuples, with None for null."""
    frame = workspace.sql(statement, **params).astype(object)
    return list(frame.where(frame.notna(), None).itertuples(index=False, name=None))


def fetch_value(workspace, statement, **params):
    """Return the value of a query that has exactly one row and one column."""
    [(cell,)] = fetch_rows(workspace, statement, **params)
    return cell


def write_settings(workspace, toml):
    """Replace the workspace's almoner.toml with `toml`."""
    (workspace.path / "almoner.toml").write_text(toml, encoding="utf-8")


def hash_workspace_files(workspace):
    """Return the SHA-256 of every file in the workspace, by relative path."""
    files = (path for path in workspace.path.rglob("*") if path.is_file())
    return {str(path.relative_to(workspace.path)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


class CharityDriver:
    """Drives a workspace with small lists. Age is the only feature, and 50 scores above 30 and 20."""

    COLUMNS = ("id", "name", "address", "age", "opt out", "deceased", "city", "zip")
    DEFAULT_CELLS = ("", "", "", "50", "", "", "Madeup", "02138")

    def __init__(self, workspace, folder):
        self.workspace, self.directory = workspace, folder

    def write_csv(self, table, name):
        """Write the rows of `table` to the CSV file `name`, and return its path."""
        with (self.directory / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(table)
        return self.directory / name

    def import_and_score(self, *donors, name="main"):
        """Import and score the list `name`. Each donor is a CSV line of COLUMNS; omitted cells take their defaults."""
        table = [[*cells, *self.DEFAULT_CELLS[len(cells) :]] for cells in csv.reader(donors)]
        summary = self.workspace.import_list(self.write_csv([self.COLUMNS, *table], "donors.csv"), name, accept=True)
        self.workspace.score(name)
        return summary

    def import_suppressions(self, *lines, **options):
        """Import the CSV `lines`, header first, as a suppression file."""
        return self.workspace.import_suppressions(self.write_csv(csv.reader(lines), "stop.csv"), **options)

    def export_campaign(self, campaign="spring"):
        """Export `campaign`, and return the mail file's rows."""
        with self.workspace.export(campaign, self.directory / "mail.csv").path.open(
            encoding="utf-8", newline=""
        ) as file:
            return list(csv.DictReader(file))

    def select_and_export(self, campaign="spring", list_name="main"):
        """Select and export all eligible donors, and return each letter's addressee by donor id."""
        self.workspace.select(campaign, list_name, letters=1000)
        return {letter["donor_id"]: letter["addressee"] for letter in self.export_campaign(campaign)}

    def get_eligibility_steps(self, list_name="main"):
        """Return each donor's eligibility step by donor id."""
        query = "select donor_id, step from outreach.standing where list_name = $name"
        return dict(fetch_rows(self.workspace, query, name=list_name))


class NightlyDriver:
    """Drives a workspace whose list `main` has a source file, for nightly runs."""

    def __init__(self, workspace):
        self.workspace, self.export_path = workspace, workspace.path / "donors.csv"
        self.write_settings("")

    def write_settings(self, toml):
        write_settings(self.workspace, f'[lists.main]\nsource = "donors.csv"\n{toml}')

    def write_export(self, *donors):
        self.export_path.write_text("\n".join(["id,name,address,age,opt out", *donors, ""]))
        os.utime(self.export_path, (time.time(), time.time()))


def read_email(path):
    return email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
