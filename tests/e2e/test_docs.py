"""The documentation matches the product, and its examples run."""

import inspect
import os
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import click

from scoring import Workspace
from scoring.cli import main
from scoring.settings import Section, load_settings
from tests.support import fetch_rows

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def extract_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def run_shell_script(script, directory):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["bash", "-ec", script], cwd=directory, env=os.environ | {"PATH": path}, check=True)


def test_every_command_and_setting_is_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text()
    commands = [
        f"{name} {subcommand}".strip()
        for name, command in main.commands.items()
        for subcommand in (command.commands if isinstance(command, click.Group) else [""])
    ]
    settings = [name for section in Section.__subclasses__() for name in section.__struct_fields__]
    methods = [name for name, _ in inspect.getmembers(Workspace, callable) if not name.startswith("_")]
    assert [name for name in commands + settings + methods if not re.search(rf"`{name}\b", reference)] == []


def test_every_relative_link_resolves():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_every_settings_example_is_valid(write_file):
    examples = [example for page in PAGES for example in extract_code_blocks(page, "toml")]
    assert len([load_settings(write_file(example, "almoner.toml")) for example in examples]) > 2


def test_readme_commands_produce_mail_file(demo_workspace, tmp_path):
    (tmp_path / "export.csv").write_bytes((demo_workspace.path / "exports" / "made-up-donors.csv").read_bytes())
    run_shell_script(extract_code_blocks("README.md", "sh")[1], tmp_path)
    assert fetch_rows(Workspace(tmp_path / "charity"), "select count(*) from outreach.mail_file") == [(2000,)]


def test_tutorial_commands_produce_campaign_returns(tmp_path):
    names = ["Ann Madeup;1 Oak St", "Bo Notreal;2 Elm St", *(f"Zoë Made;{n} Ash St" for n in range(3, 801))]
    donors = [
        f"{index:05};{name};Madeup;{13 + index % 15}/04/{1940 + index % 60}" for index, name in enumerate(names, 1)
    ]
    export = ["Made-up supporters", "Constituent ID;Name;Address;Town;DOB", *donors]
    (tmp_path / "export.csv").write_text("\r\n".join(export), encoding="cp1252")
    today = datetime.now().astimezone().date()
    gifts = ["Constituent ID,Gift Date,Amount", *(f"{index:05},{today},$20" for index in range(3, 801))]
    (tmp_path / "gifts.csv").write_text("\n".join(gifts))
    run_shell_script("".join(extract_code_blocks("docs/tutorial.md", "sh")), tmp_path)
    workspace = Workspace(tmp_path / "charity")
    assert workspace.import_list(workspace.path / "spring.xlsx", "mailed").rows_loaded == 625
    assert fetch_rows(workspace, "select marks from outreach.suppressed order by donor_id") == [
        ("opted_out",),
        ("deceased",),
    ]
    assert fetch_rows(workspace, "select cost, revenue from giving.returns") == [(500, 625 * 20)]


def test_backup_restores_scores_letters_and_suppressions(charity):
    charity.import_and_score("1,Ann Madeup,1 Oak St", "2,Bo Notreal,2 Elm St,50,Y", "3,Cy Made,3 Ash St")
    charity.workspace.erase("3")
    charity.select_and_export()
    run_shell_script("".join(extract_code_blocks("docs/operations.md", "sh")), charity.directory)
    original, charity.workspace = charity.workspace, Workspace(charity.directory / "restored")
    for view in ("scores.latest", "outreach.letters"):
        assert fetch_rows(charity.workspace, f"from {view} order by all") == fetch_rows(
            original, f"from {view} order by all"
        )
    charity.import_and_score("2,Bo Notreal,2 Elm St", "3,Cy Made,3 Ash St", "4,Di Made,4 Yew St")
    assert charity.get_eligibility_steps() == {"2": "opted out", "4": "eligible"}
    assert charity.workspace.report().page.exists()
