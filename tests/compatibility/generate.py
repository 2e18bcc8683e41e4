"""Record release_0_2_0/ from a checkout of release 0.2.0 that is installed in editable mode.

Run it in tests/, so that the working tree's `scoring` is not importable:

    RELEASE_PYTHON -m compatibility.generate [interface] [outputs] [erasures]
"""

import re
import shutil
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from workspaces.make import anonymous, require_no_trace

import scoring
from scoring import Workspace

from . import erased_people, rendering
from .interface import describe_interface
from .scenario import describe_results, import_small_census, run_scenario
from .snapshots import SNAPSHOT_DIRECTORY, convert_to_columns, query_columns, save_snapshot, set_clock

RELEASE_DIRECTORY = Path(scoring.__file__).parents[1]
# The manual names these in a table under their schema's heading, without the schema.
UNQUALIFIED_RELATIONS = {
    "models": ["comparisons", "candidates", "trials", "differences", "term_gains", "promotions", "tree_nodes", "trees"],
    "giving": ["ledger", "credits", "lift"],
    "insight": ["binary_splits", "pair_entropy"],
}


def find_documented_relations():
    pages = [*RELEASE_DIRECTORY.glob("*.md"), *RELEASE_DIRECTORY.glob("docs/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages if page.name != "architecture.md")
    unqualified = {f"{schema}.{name}" for schema, names in UNQUALIFIED_RELATIONS.items() for name in names}
    return set(re.findall(r"\b[a-z]+\.[a-z_]+", text)) | unqualified


def save_archive(name, directory):
    def filter_member(member):
        return None if member.name.endswith(("__pycache__", ".py", ".compiled")) else anonymous(member)

    with tarfile.open(SNAPSHOT_DIRECTORY / f"{name}.tar.xz", "w:xz", preset=9) as archive:
        archive.add(directory, name, filter=filter_member)


def record_interface(workspace):
    relations = find_documented_relations()
    manifest = describe_interface(workspace)
    save_snapshot(
        "interface",
        {key: value for key, value in manifest.items() if not key.startswith("sql ") or key.split()[1] in relations},
    )


def record_outputs(workspace):
    save_snapshot("outputs", run_scenario(workspace))
    save_snapshot("results", describe_results(workspace))
    save_snapshot("figures", rendering.extract_figures(rendering.render_outreach(workspace)))
    save_snapshot("filters", rendering.render_filters(workspace))
    with TemporaryDirectory() as directory:
        ignored = shutil.ignore_patterns("__*")
        templates = shutil.copytree(RELEASE_DIRECTORY / "reports", Path(directory, "templates"), ignore=ignored)
        save_archive("templates", templates)
        markers = {}
        for subset in rendering.TEMPLATE_SUBSETS:
            rendering.install_templates(workspace, templates, subset)
            markers[subset] = rendering.extract_markers(rendering.render_outreach(workspace))
        rendering.install_templates(workspace, templates, "all")
    documents = rendering.render_other_reports(workspace) | rendering.render_failure_notice(workspace)
    save_snapshot("markers", markers | {"other reports": rendering.extract_markers(documents)})


def record_erasures(workspace):
    with set_clock():
        import_small_census(workspace, 400)
        donors = erased_people.build_list(erased=erased_people.ERASED_RECORDS, retained=erased_people.RETAINED_RECORDS)
        workspace.import_list(donors)
        for donor_id in donors["ID"][: len(erased_people.CASES)]:
            workspace.erase(donor_id)
        workspace.compare(budget=0)
        workspace.promote("logistic_regression")
        # A refit uses the list's current null fractions, so the stored model must be fitted to this final list.
        workspace.import_list(erased_people.build_list(retained=erased_people.RETAINED_RECORDS))
        workspace.score()
        require_no_trace(workspace.path)
        save_archive("workspace", workspace.path)
        scores = query_columns(workspace, "select donor_id, score, is_recommended from scores.latest order by donor_id")
        returning = erased_people.build_returning_list()
        predictions = convert_to_columns(workspace.predict(returning))
        workspace.import_list(returning)
    admitted_ids = set(workspace.sql("select donor_id from clean.donors")["donor_id"])
    rejected_ids = sorted(set(returning["ID"]) - admitted_ids)
    assert rejected_ids == sorted(returning["ID"][[score is None for score in predictions["score"]]])
    save_snapshot("erasures", {"rejected_ids": rejected_ids, "scores": scores})


def main():
    if scoring.__version__ != "0.2.0":
        raise SystemExit(f"Expected scoring 0.2.0, but imported {scoring.__version__} from {RELEASE_DIRECTORY}.")
    recorders = {"interface": record_interface, "outputs": record_outputs, "erasures": record_erasures}
    for name in sys.argv[1:] or recorders:
        with TemporaryDirectory() as directory:
            with set_clock():
                workspace = Workspace.create(Path(directory, "workspace"))
            recorders[name](workspace)


if __name__ == "__main__":
    main()
