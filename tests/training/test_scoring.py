"""Scores, ranks, recommendations and reasons."""

import math

import pytest

from scoring import AlmonerError
from scoring.training import batch_scoring
from tests.support import fetch_rows, fetch_value

HEADER = "id,age,workclass,education,marital status,occupation,capital gain,capital loss,hours per week"
HIGH_INCOME_CELLS = "50,Private,PhD,Married,CEO,15024,0,60"


def test_ranks_follow_scores_and_recommendations_follow_the_threshold(demo_workspace):
    latest = demo_workspace.sql("from scores.latest order by rank")
    assert latest["rank"].tolist() == list(range(1, 16_282))
    assert latest.equals(latest.sort_values(["score", "donor_id"], ascending=[False, True]))
    assert latest.is_recommended.equals(latest.score >= fetch_value(demo_workspace, "select cut from models.models"))
    assert set(latest.basis) == {"census"}
    assert set(latest.run_id) == {demo_workspace.status()["last_run"]["run_id"]}


def test_reason_contributions_sum_to_every_score(demo_workspace):
    [(donor_count, max_error)] = fetch_rows(
        demo_workspace,
        """select count(*), max(abs(score - 1 / (1 + exp(-points - total))))
        from (select donor_id, sum(contribution) as total from scores.reasons group by all)
        join scores.latest using (donor_id) join models.base_points using (model_id)""",
    )
    assert donor_count == 16_281
    assert max_error < 1e-5


def test_reasons_sum_to_the_score_with_nulls_and_have_descriptions(workspace, write_file):
    workspace.import_list(write_file("id,age,education,marital status\n1,50,MBA,Married\n2,,PhD,\n3,30,,Single\n"))
    workspace.score()
    base = fetch_value(workspace, "select points from models.base_points")
    for donor_id, score in fetch_rows(workspace, "select donor_id, score from scores.latest"):
        log_odds = base + sum(reason.contribution for reason in workspace.reasons(donor_id))
        assert 1 / (1 + math.exp(-log_odds)) == pytest.approx(score, abs=1e-6)
    assert {reason.words for reason in workspace.reasons("1")} == {"married", "a master’s degree", "aged 50"}
    assert "age not recorded" in [reason.words for reason in workspace.reasons("2")]
    with pytest.raises(AlmonerError, match='no scored donor "9"'):
        workspace.reasons("9")


def test_score_is_independent_of_batch_size_and_other_donors(scored_workspace, demo_workspace, write_file, monkeypatch):
    scores_select = "select donor_id, score from scores.latest where list_name = 'main' order by donor_id"
    monkeypatch.setattr(batch_scoring, "ROW_GROUP_SIZE", 3000)
    monkeypatch.setattr(batch_scoring, "BATCH_CELLS", 1)
    assert not scored_workspace.score().is_new_model
    assert fetch_rows(scored_workspace, scores_select) == fetch_rows(demo_workspace, scores_select)
    assert fetch_value(scored_workspace, "select count(*) from scores.history") == 2 * 16_281

    header, first_row, *_ = (demo_workspace.path / "exports" / "made-up-donors.csv").read_text().splitlines()
    scored_workspace.import_list(write_file(f"{header}\n{first_row}\n"), "alone")
    scored_workspace.score("alone")
    assert (
        fetch_rows(scored_workspace, scores_select.replace("main", "alone"))
        == fetch_rows(demo_workspace, scores_select)[:1]
    )


def test_donor_with_only_null_features_is_unscored_with_a_reason(workspace, write_file):
    workspace.import_list(write_file("id,name,age\n1,Made Up,50\n2,Also Made Up,N/A\n"))
    summary = workspace.score()
    assert (summary.donors, summary.scored) == (2, 1)
    assert fetch_rows(workspace, "select donor_id, reason from scores.unscored") == [
        ("2", "nothing is recorded that the model can use")
    ]


def test_opted_out_or_deceased_donor_is_never_recommended(scored_workspace, write_file):
    flags = {"yes": ",,", "out": "Y,,", "unclear": "ask Jo,,", "dead": ",2024-05-01,", "private": ",,x"}
    lines = [
        f"{HEADER},Do Not Mail,Deceased,Do not profile",
        *(f"{id_},{HIGH_INCOME_CELLS},{cells}" for id_, cells in flags.items()),
    ]
    scored_workspace.import_list(write_file("\n".join(lines)), accept=True)
    assert scored_workspace.score().recommended == 1
    assert fetch_rows(scored_workspace, "select donor_id from scores.latest where is_recommended") == [("yes",)]
    assert fetch_value(scored_workspace, "select count(*) from scores.history where donor_id = 'private'") == 0


def test_a_new_import_takes_effect_before_the_next_scoring(scored_workspace, write_file):
    scored_workspace.import_list(
        write_file(f"{HEADER},Opt out\n1,{HIGH_INCOME_CELLS},\n2,{HIGH_INCOME_CELLS},\n3,{HIGH_INCOME_CELLS},\n"),
        accept=True,
    )
    scored_workspace.score()
    scored_workspace.import_list(
        write_file(f"{HEADER},Opt out\n1,{HIGH_INCOME_CELLS},\n2,{HIGH_INCOME_CELLS},yes\n4,{HIGH_INCOME_CELLS},\n")
    )
    assert fetch_rows(scored_workspace, "select donor_id, is_recommended from scores.latest order by 1") == [
        ("1", True),
        ("2", False),
    ]
    assert fetch_value(scored_workspace, "select count(*) from scores.reasons") == 0
    with pytest.raises(AlmonerError, match="has changed since it was scored"):
        scored_workspace.report()


def test_unknown_list_error_suggests_the_closest_name(demo_workspace, run_cli):
    result = run_cli(demo_workspace, "report", "--list", "mian")
    assert result.exit_code == 1
    assert 'no list called "mian". Did you mean "main"?' in result.stderr
