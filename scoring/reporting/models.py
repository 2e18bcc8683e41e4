"""Builds the models report."""

from dataclasses import dataclass
from datetime import date

from scoring.analysis.stored_comparison import Comparison, load_latest_comparison
from scoring.lists.column import Column
from scoring.lists.population import compute_population_key, load_population_columns
from scoring.models.spec import FAMILY_TITLES, SCORECARD
from scoring.reporting import charts, response_models, tree
from scoring.reporting.points_charts import ColumnPoints, build_points_charts
from scoring.settings import Settings
from scoring.storage import Database, Relation, Row, Sql, load_query
from scoring.training.promotions import load_promotion
from scoring.training.registry import load_model

MAX_GROUPS = 8
MAX_BARS = 12
# A rate in a smaller group is dominated by sampling error.
MIN_GROUP_SIZE = 30


@dataclass(frozen=True)
class ModelCurves:
    title: str
    precision_recall: str
    roc: str
    precision_recall_cut: charts.Point
    roc_cut: charts.Point
    at_random: charts.Point
    """Its y coordinate is the precision of a random selection."""


@dataclass(frozen=True)
class FairnessTable:
    title: str
    rows: list[Row]
    not_shown: int


@dataclass(frozen=True)
class ModelCard:
    """The report's subject: the model that scores lists or, if there is none, the winner of the comparison."""

    model_id: str
    family: str
    title: str
    list_name: str | None
    is_compared: bool
    figures: dict[str, Row]
    """Rows of models.leaderboard, by split."""
    columns: list[Column]
    protected_left_out: list[Column]
    calibration: list[tuple[charts.Point, Row]]
    groups: list[FairnessTable]
    reliance: list[Row]

    @property
    def test(self) -> Row:
        return self.figures["test"]


@dataclass(frozen=True)
class ModelsReport:
    today: date
    charity: str
    currency: str
    results: list[response_models.ResponseModelSection]
    card: ModelCard | None
    comparison: Comparison | None
    importance: list[Row]
    curves: list[ModelCurves]
    """The curves of models that share a test set. The first is highlighted."""
    scorecard_id: str | None
    points: list[ColumnPoints]
    tree: tree.TreeDrawing | None
    promoted_family: str
    titles: dict[str, str]
    label_meaning: str
    is_adult_census: bool
    few_people: int = MIN_GROUP_SIZE


def build_models_report(db: Database, settings: Settings, today: date) -> ModelsReport:
    columns = {column.name: column for column in load_population_columns(db)}
    comparison = load_latest_comparison(db)
    card = _build_model_card(db, columns, comparison)
    candidates = sorted(comparison.standings, key=lambda row: not row["is_winner"]) if comparison else []
    test_metrics = [row["test"] for row in candidates if row["family"] != "always_yes"] or ([card.test] if card else [])
    scorecards = (
        test["model_id"] for test in [*([card.test] if card else []), *test_metrics] if test["family"] == SCORECARD
    )
    scorecard_id = next(scorecards, None)
    return ModelsReport(
        today=today,
        charity=settings.outreach.charity,
        currency=settings.outreach.currency,
        results=response_models.build_response_model_sections(db),
        card=card,
        comparison=comparison,
        importance=_add_bar_lengths(comparison.importance, "share") if comparison else [],
        curves=[_build_model_curves(db, test) for test in test_metrics],
        scorecard_id=scorecard_id,
        points=build_points_charts(db, scorecard_id) if scorecard_id else [],
        tree=tree.build_tree_drawing(db),
        promoted_family=load_promotion(db).family,
        # An alias and the feature that it fills can share a title, and a comparison can have both.
        titles={
            name: f"{column.title} (in words)" if column.role == "alias" else column.title
            for name, column in columns.items()
        },
        label_meaning=list(columns.values())[-1].meaning,
        is_adult_census=any(column.has_vocabulary for column in columns.values()),
    )


def _build_model_card(db: Database, columns: dict[str, Column], comparison: Comparison | None) -> ModelCard | None:
    if reported_model := db.fetch_row(
        load_query("reporting/reported_model"), population_key=compute_population_key(db)
    ):
        model = load_model(db, reported_model["model_id"])
        test, feature_names = model.figures["test"], [feature.name for feature in model.features]
    elif comparison:
        test, feature_names = comparison.winner["test"], comparison.winner["column_names"]
    else:
        return None

    def fetch_model_rows(relation: str, order: str) -> list[Row]:
        return db.fetch_rows(
            t"from {Relation(relation)} where model_id = $id order by {Sql(order)}", id=test["model_id"]
        )

    protected = [column for column in columns.values() if column.is_protected]
    fairness = fetch_model_rows("models.fairness", "people desc, value")
    by_column = {column.title: [row for row in fairness if row["column_name"] == column.name] for column in protected}
    return ModelCard(
        model_id=test["model_id"],
        family=test["family"],
        title=FAMILY_TITLES[test["family"]],
        list_name=reported_model.get("list_name"),
        is_compared=not reported_model,
        figures={row["split"]: row for row in fetch_model_rows("models.leaderboard", "split")},
        columns=[columns[name] for name in feature_names],
        protected_left_out=[column for column in protected if column.name not in feature_names],
        calibration=[
            (charts.scale_point(row["mean_score"], row["high_earner_rate"]), row)
            for row in fetch_model_rows("models.calibration", "lowest_score")
        ],
        groups=[
            FairnessTable(title, groups[:MAX_GROUPS], len(groups[MAX_GROUPS:]))
            for title, groups in sorted(by_column.items(), key=lambda item: len(item[1]))
        ],
        reliance=_add_bar_lengths(fetch_model_rows("models.reliance", "auc_loss desc, column_name"), "auc_loss"),
    )


def _add_bar_lengths(ranked: list[Row], metric: str) -> list[Row]:
    """Return the first MAX_BARS rows, each with `length`: its `metric` as a fraction of the largest."""
    return [row | {"length": row[metric] / ranked[0][metric] if row[metric] > 0 else 0} for row in ranked[:MAX_BARS]]


def _build_model_curves(db: Database, test: Row) -> ModelCurves:
    rows = db.fetch_rows("from models.curves where model_id = $id order by lowest_score desc", id=test["model_id"])
    recall, precision, false_positive_rate = (
        [row[key] for row in rows] for key in ("recall", "precision", "false_positive_rate")
    )
    negative_count = test["false_positives"] + test["true_negatives"]
    return ModelCurves(
        title=FAMILY_TITLES[test["family"]],
        precision_recall=charts.format_polyline([0, *recall], [*precision[:1], *precision]) if rows else "",
        roc=charts.format_polyline([0, *false_positive_rate], [0, *recall]),
        precision_recall_cut=charts.scale_point(test["recall"], test["precision"]),
        roc_cut=charts.scale_point(test["false_positives"] / negative_count, test["recall"]),
        at_random=charts.scale_point(0, test["base_rate"]),
    )
