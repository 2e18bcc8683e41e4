"""The feature sets that targets share."""

from collections.abc import Iterable, Sequence
from datetime import date

from scoring.formatting import format_probability
from scoring.lists.column import Column
from scoring.lists.feature_encoding import build_category_code_sql
from scoring.lists.population import load_population_columns
from scoring.models.spec import Feature
from scoring.storage import Database, Run, Sql, join_sql, quote_identifier, render_sql
from scoring.storage.scorecard_sql import CENSUS_SCORE
from scoring.targets.types import FeatureSet, FeatureText, ListContext

_TREND_PHRASES = {
    -1: "gave less than the year before",
    0: "gave the same as the year before",
    1: "gave more than the year before",
}


def list_available_features(context: ListContext, feature_sets: Iterable[FeatureSet]) -> list[Feature]:
    available = (feature_set for feature_set in feature_sets if feature_set.is_available(context))
    return [feature for feature_set in available for feature in feature_set.list_features(context.run)]


def list_prediction_columns(run: Run, feature_sets: Iterable[FeatureSet]) -> list[str]:
    """Return the names of the features that are another target's predictions."""
    predicted = (feature_set for feature_set in feature_sets if feature_set.upstream_target)
    return [feature.name for feature_set in predicted for feature in feature_set.list_features(run)]


def join_feature_sets(context: ListContext, relation: Sql, feature_sets: Iterable[FeatureSet], as_of: date) -> Sql:
    """Return a from clause that adds the features as of `as_of` to every row of `relation`."""
    relations = (feature_set.build_relation(context, as_of) for feature_set in feature_sets)
    return join_sql(" ", [relation, *(t"left join {features} using (donor_id)" for features in relations)])


def build_population_features(db: Database, columns: Sequence[Column]) -> list[Feature]:
    values = "select value from clean.population_values where column_name = $name order by value"
    return [
        Feature(column.name, tuple(db.fetch_column(values, name=column.name)) if column.kind == "category" else None)
        for column in columns
    ]


def _list_demographic_features(run: Run) -> list[Feature]:
    columns = [
        column for column in load_population_columns(run.db) if column.role == "feature" and not column.is_protected
    ]
    return build_population_features(run.db, columns)


def _build_demographic_relation(context: ListContext, _: date) -> Sql:
    codes = [
        t"{build_category_code_sql(quote_identifier(feature.name), feature.vocabulary)} as {feature.name:identifier}"
        for feature in _list_demographic_features(context.run)
    ]
    return render_sql(t"(select donor_id, {codes} from clean.donors where list_name = {context.list_name})")


def _build_giving_relation(list_name: str, as_of: date) -> Sql:
    return render_sql(t"(select * exclude (list_name) from giving.features({as_of}) where list_name = {list_name})")


def _list_giving_features(run: Run) -> list[Feature]:
    return [
        Feature(name) for name in run.db.get_column_names(_build_giving_relation("", run.today)) if name != "donor_id"
    ]


def _format_trend(trend: float) -> str | None:
    return _TREND_PHRASES[(trend > 0) - (trend < 0)] if abs(trend) <= 1 else None


def _list_appeal_features(run: Run) -> list[Feature]:
    names = run.db.fetch_column("select column_name from results.columns where column_name is not null")
    return [Feature(name) for name in names]


DEMOGRAPHICS = FeatureSet(list_features=_list_demographic_features, build_relation=_build_demographic_relation)
"""The list's current values for the population's unprotected columns. They have no history."""

GIVING_HISTORY = FeatureSet(
    list_features=_list_giving_features,
    build_relation=lambda context, as_of: _build_giving_relation(context.list_name, as_of),
    feature_text={
        "days_since_last_gift": FeatureText("time since the last gift", "last gave {} day(s) ago"),
        "days_since_first_gift": FeatureText("time since the first gift", "first gave {} day(s) ago"),
        "gift_count": FeatureText("number of gifts", "{} gift(s) in all"),
        "gifts_last_year": FeatureText("gifts in the last year", "{} gift(s) in the last year"),
        "gifts_last_3_years": FeatureText("gifts in the last three years", "{} gift(s) in the last three years"),
        "recurring_gifts": FeatureText("recurring gifts", "{} recurring gift(s)"),
        "total_amount": FeatureText("total given", "has given ¤{} in all"),
        "mean_amount": FeatureText("average gift", "an average gift of ¤{}"),
        "largest_amount": FeatureText("largest gift", "a largest gift of ¤{}"),
        "last_amount": FeatureText("last gift", "a last gift of ¤{}"),
        "amount_last_year": FeatureText("amount given in the last year", "gave ¤{} in the last year"),
        "appeal_gifts": FeatureText("gifts to appeals", "{} gift(s) to appeals"),
        "campaigns_mailed": FeatureText("campaigns mailed", "was mailed in {} campaign(s)"),
        "campaigns_answered": FeatureText("campaigns answered", "answered {} campaign(s)"),
        "giving_trend": FeatureText(format_value=_format_trend),
    },
)
"""giving.features. A donor who had not given by the date has no row."""

APPEAL_COLUMNS = FeatureSet(
    list_features=_list_appeal_features,
    build_relation=lambda context, _: context.materialize_list_inputs(),
    covers_list=True,
)
"""The list's current values for its past appeal's columns. The appeal itself has the values as of its mail date."""

INCOME_SCORE = FeatureSet(
    list_features=lambda _: [Feature(CENSUS_SCORE)],
    build_relation=lambda context, _: render_sql(
        t"(select donor_id, score as {CENSUS_SCORE:identifier} from {context.materialize_predictions('income')})"
    ),
    feature_text={
        CENSUS_SCORE: FeatureText(
            "chance of a high income",
            format_value=lambda score: f"chance of a high income: {format_probability(score)}",
        )
    },
    upstream_target="income",
)
