"""A seeded workspace with one list for each way of scoring, and its outputs. Every donor is made up."""

import random
from datetime import timedelta

import pandas as pd

from .snapshots import START_TIME, convert_to_columns, query_columns, set_clock

# main: census only. givers: a gift log, with non-givers on census scores. appeal: a past appeal.
# sparse: too few gifts to learn from, so census scores with a verdict.
DONOR_COUNTS = {"main": 120, "givers": 400, "appeal": 120, "sparse": 30}
REPORT_DAY_OFFSET = 1
SETTINGS = """\
[outreach]
charity = "Made Up Trust"
cost_per_letter = 2.5
seeds = [{ name = "Made Up Office", address = "1 Seed St" }]
"""
CATEGORIES = {
    "Education": ["High school", "BA", "MBA", "PhD", ""],
    "Marital Status": ["Married", "Married", "Single", "Divorced"],
    "Occupation": ["Attorney", "Farmer", "Manager", "Clerk"],
}
MODEL_INPUT_QUERY = "select age, education_num, marital_status, occupation from clean.donors limit 1"
LIST_QUERIES = {
    "scores.latest": """select * exclude (list_name, run_id) from scores.latest
        where list_name = $name order by donor_id""",
    "scores.reasons": """select donor_id, column_name, contribution, number, category from scores.reasons
        where list_name = $name and donor_id like '%00_' order by donor_id, column_name""",
    "scores.unscored": "select donor_id from scores.unscored where list_name = $name order by all",
    "models.score": """select donor_id, score, basis from models.score('clean.donors')
        where list_name = $name order by donor_id""",
    "models.verdicts": "select * exclude (results_model_id, size_model_id, run_id, reason, labels, held_out) "
    "from models.verdicts where list_name = $name",
    "outreach.standing": "select donor_id, step from outreach.standing where list_name = $name order by donor_id",
    "outreach.waterfall": "select * exclude (meaning) from outreach.waterfall where campaign = $name order by position",
    "outreach.letters": "from outreach.letters where campaign = $name order by donor_id",
    "outreach.pull_list": "select donor_id from outreach.pull_list where campaign = $name order by donor_id",
    "giving.asks": "from giving.asks where list_name = $name and donor_id like '%0' order by donor_id",
    "giving.returns": "from giving.returns where campaign = $name",
    "giving.lifts": "from giving.lifts where campaign = $name",
}


def import_small_census(workspace, row_count):
    census = workspace.sql(f"from clean.census order by line limit {row_count}")
    workspace.import_census(census.drop(columns=["source_id", "line"]), replace=True)


def generate_features(generator):
    return {"Age": generator.randrange(20, 80)} | {name: generator.choice(CATEGORIES[name]) for name in CATEGORIES}


def generate_donors(list_name):
    generator = random.Random(list_name)
    donors = [
        {
            "ID": f"{list_name[0].upper()}{index:03}",
            "Name": f"{generator.choice(['Ann', 'Bo', 'José'])} Madeup-{list_name}",
            "Address": f"{index + 1 - (index % 10 == 9)} {list_name.title()} St" if index % 37 != 20 else "",
            "City": "Madeup",
            "State": "MA",
            "ZIP": generator.choice(["2138", "02139"]) if index % 10 < 8 else "02140",
            "Do not mail": "Y" if index % 23 == 11 else "",
            "Deceased": "Y" if index % 41 == 12 else "",
            "Do not profile": "Y" if index == 13 else "",
            **generate_features(generator),
        }
        for index in range(DONOR_COUNTS[list_name])
    ]
    return pd.DataFrame(donors)


def generate_gifts(donor_ids):
    """A fifth of the donors never give. The most frequent givers lose money, which the recency rule cannot tell."""
    generator, gifts = random.Random(1), []
    for index, donor_id in enumerate(donor_ids):
        rate, size = generator.choice([(0.6, 1), (0.6, 1), (0.15, 40), (0.25, 90)])
        months = [24, *(month for month in range(24) if generator.random() < rate)] if index % 5 else []
        for month in months:
            gift_date = START_TIME.date() - timedelta(30 * month + generator.randrange(1, 30))
            gifts.append([donor_id, str(gift_date), size + generator.randrange(size)])
    return pd.DataFrame(gifts, columns=["Donor ID", "Date", "Amount"])


def generate_appeal():
    generator, rows = random.Random(2), []
    for index in range(1200):
        features = generate_features(generator)
        has_given = generator.random() < (0.35 if features["Age"] > 55 else 0.03)
        amount = has_given * generator.randrange(10, 50)
        rows.append({"ID": f"P{index}", **features, "Gave": int(has_given), "Gift": amount})
    return pd.DataFrame(rows)


def run_scenario(workspace):
    """Fill the new `workspace`, mail each list, and return the outputs by name."""
    outputs = {}
    with set_clock():
        import_small_census(workspace, 1500)
        (workspace.path / "almoner.toml").write_text(SETTINGS, encoding="utf-8")
        donors = {list_name: generate_donors(list_name) for list_name in DONOR_COUNTS}
        for list_name, frame in donors.items():
            workspace.import_list(frame, list_name)
        workspace.import_gifts(generate_gifts(donors["givers"]["ID"]), "givers")
        workspace.import_gifts(generate_gifts(donors["sparse"]["ID"]), "sparse")
        workspace.import_results(generate_appeal(), responded="Gave", amount="Gift", list_name="appeal")
        workspace.nightly()
    with set_clock(REPORT_DAY_OFFSET):
        for list_name in ("main", "givers", "appeal"):
            # The limit leaves recommended households for the outreach report to describe.
            workspace.select(list_name, list_name, letters=12, control=0.25)
        mailed_ids = workspace.sql("select min(donor_id) as id from outreach.letters group by campaign order by id")
        workspace.import_suppressions(mailed_ids)
        for list_name in ("main", "givers", "appeal"):
            outputs |= export_files(workspace, list_name)
        responses = workspace.sql("""select donor_id, '2026-03-03' as date, 40 as amount from outreach.members
            where donor_id like 'G%' and household_rank % 3 = 1 order by donor_id""")
        workspace.import_gifts(responses, "givers")
        workspace.nightly()
        for list_name in DONOR_COUNTS:
            for relation, statement in LIST_QUERIES.items():
                outputs[f"{list_name} {relation}"] = query_columns(workspace, statement, name=list_name)
        predictions = workspace.predict(donors["main"])
        outputs["main predict"] = convert_to_columns(predictions.assign(unscored_reason=predictions["score"].isna()))
    return outputs


def export_files(workspace, list_name):
    mail_path, scores_path = (workspace.path / f"{list_name}-{kind}.csv" for kind in ("mail", "scores"))
    workspace.export(list_name, mail_path)
    workspace.write_back(scores_path, list_name, reasons=True)
    mail, pulled = (pd.read_csv(path, dtype=str) for path in (mail_path, mail_path.with_stem(f"{mail_path.stem}-pull")))
    scores = pd.read_csv(scores_path)
    # The text of a reason may change. Its presence may not.
    scores = scores.assign(**{column: scores[column].notna() for column in scores if "reason" in column})
    return {
        f"{list_name} mail file": convert_to_columns(mail),
        f"{list_name} pull file": convert_to_columns(pulled.drop(columns="reason", errors="ignore")),
        f"{list_name} write-back": convert_to_columns(scores),
    }


def describe_results(workspace):
    """Return the manifest of the files and return values of a workspace that `run_scenario` has filled."""
    with set_clock(REPORT_DAY_OFFSET):
        predictions, status = workspace.predict(generate_donors("main")), workspace.status()
        workspace.write_back(workspace.path / "plain-scores.csv")
        frames = {
            "scores": workspace.scores("main"),
            "letters": workspace.letters("main"),
            "top_reasons": workspace.top_reasons("main"),
            "predict": predictions,
            "models.score": workspace.sql("from models.score('people')", people=workspace.sql(MODEL_INPUT_QUERY)),
            **{path.name: pd.read_csv(path) for path in sorted(workspace.path.glob("*.csv"))},
        }
    return {
        **{f"result {name} column order": list(frame) for name, frame in frames.items()},
        "result predict attrs": [list(pair) for pair in dict(predictions.attrs["columns"]).items()],
        **{f"result status.{key}": True for key in status},
        **{f"result status.{name}.{key}": True for name in ("last_run", "model", "outbox") for key in status[name]},
        **{f"result status.{name}.{key}": True for name in ("lists", "population") for key in status[name][0]},
    }
