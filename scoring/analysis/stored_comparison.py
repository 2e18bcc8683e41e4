"""Loading a stored comparison of model families."""

from dataclasses import dataclass

import msgspec

from scoring.lists.population import compute_population_key, load_population_columns
from scoring.models.spec import FAMILY_TITLES
from scoring.storage import Database, Relation, Row, Sql, load_query

TOP_FEATURE_COUNT = 5


@dataclass(frozen=True)
class Comparison:
    setting: Row
    """Its row of models.comparisons."""
    standings: list[Row]
    """A row of models.candidates per family, in descending order of cross-validated F-beta. Each also has its rows of
    models.leaderboard (train, cv, test) and its F-beta minus the winner's (cv_gap, test_gap).
    """
    refit: Row | None
    """The same for the winner refitted on the top five. None if there were no more than five columns."""
    importance: list[Row]
    coefficients: list[Row]
    """The coefficients of the model fitted on the skewed columns only."""
    trials_done: int
    trials_planned: int
    protected_used: list[str]
    protected_left_out: list[str]

    @property
    def winner(self) -> Row:
        return next(row for row in self.standings if row["is_winner"])

    @property
    def best(self) -> Row:
        return self.standings[0]

    @property
    def top_five(self) -> list[Row]:
        return self.importance[:TOP_FEATURE_COUNT]


def load_latest_comparison(db: Database) -> Comparison | None:
    """Return the latest comparison of the current population, or None if there is none."""
    query = "select max(comparison_id) from models.comparisons where population_key = $key"
    comparison_id = db.fetch_value(query, key=compute_population_key(db))
    return None if comparison_id is None else load_comparison(db, comparison_id)


def load_comparison(db: Database, comparison_id: int) -> Comparison:
    def fetch_comparison_rows(relation: str, clauses: str = "") -> list[Row]:
        return db.fetch_rows(t"from {Relation(relation)} where comparison_id = {comparison_id} {Sql(clauses)}")

    candidates = [
        row | {"title": FAMILY_TITLES[row["family"]], "settings": msgspec.json.decode(row["settings"])}
        for row in db.fetch_rows(load_query("analysis/comparison_leaderboard"), comparison_id=comparison_id)
    ]
    trials, feature_names = fetch_comparison_rows("models.trials"), candidates[0]["column_names"]
    protected = [column.name for column in load_population_columns(db) if column.is_protected]
    return Comparison(
        setting=fetch_comparison_rows("models.comparisons")[0],
        standings=[row for row in candidates if not row["is_top_five"]],
        refit=next((row for row in candidates if row["is_top_five"]), None),
        importance=fetch_comparison_rows("models.importance", "order by rank"),
        coefficients=fetch_comparison_rows(
            "models.coefficients", "and scope = 'skewed' and term = column_name order by term, transform desc"
        ),
        trials_done=sum(trial["f_beta"] is not None for trial in trials),
        trials_planned=len(trials),
        protected_used=[name for name in protected if name in feature_names],
        protected_left_out=[name for name in protected if name not in feature_names],
    )
