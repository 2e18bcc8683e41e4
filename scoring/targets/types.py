"""The types from which a prediction target is composed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from scoring.models.spec import Feature
from scoring.settings import Settings
from scoring.storage import Relation, Row, Run, Sql, Statement


@dataclass(frozen=True)
class ListContext:
    """The list that a target is trained for or scored on."""

    run: Run
    list_name: str
    is_imported: bool
    """False if only the list's gifts or past appeal have been imported."""
    model_ids: Mapping[str, str]
    """The models selected so far, keyed by target name."""
    materialize_predictions: Callable[[str], Relation]
    """Takes a key of `model_ids`, and returns a table of that model's `donor_id` and `score`."""
    materialize_list_inputs: Callable[[], Relation]
    """Returns a table of `donor_id` and the list's values for its past appeal's columns."""

    @cached_property
    def last_gift_date(self) -> date | None:
        statement = "select max(gift_date) from giving.gifts where list_name = $name and gift_date <= $today"
        last_gift_date: date | None = self.run.db.fetch_value(statement, name=self.list_name, today=self.run.today)
        return last_gift_date


@dataclass(frozen=True)
class FeatureText:
    """How a reason describes a feature's value."""

    title: str = ""
    phrase: str = ""
    """A format string for the value. It has ¤ for the currency, and (s) where a count needs a plural."""
    format_value: Callable[[float], str | None] = lambda _: None
    """Takes precedence over `phrase`, unless it returns None."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FeatureSet:
    """A relation keyed by donor, as of a date."""

    list_features: Callable[[Run], list[Feature]]
    build_relation: Callable[[ListContext, date], Sql]
    """Returns a table or a parenthesised select that has `donor_id` and a number or category code for each
    feature. It must read nothing that happened on or after the date."""
    feature_text: Mapping[str, FeatureText] = field(default_factory=dict)
    upstream_target: str | None = None
    """The name of the target whose predictions these features are, if any."""
    covers_list: bool = False
    """True if the relation has one row for each listed donor who may be profiled. Scoring then saves a join."""

    def is_available(self, context: ListContext) -> bool:
        return self.upstream_target is None or self.upstream_target in context.model_ids


@dataclass(frozen=True)
class Snapshot:
    """The labels of one cut-off date. The features are joined as of that date."""

    as_of: date
    select: Statement
    """Has `donor_id`, `responded`, `amount` and the columns of the training set's `included_feature_set`."""
    parameters: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class TrainingSet:
    """A description of labelled rows. It is cheap to build: the rows are read only if a model must be fitted."""

    state: object
    """Changes whenever the labels or their features do. The model is then refitted."""
    features: list[Feature]
    snapshots: Sequence[Snapshot]
    holdout: Snapshot | None = None
    """Later labels to evaluate on. With None, the model is cross-validated."""
    validation_description: str = "five folds, each scored by a model of the other four"
    included_feature_set: FeatureSet | None = None
    """A feature set whose columns the snapshots already have."""
    responder_count: int = 0
    true_rate: float | None = None
    """The response rate to reweight to, if responders are oversampled."""
    max_row_count: int | None = None
    """A limit on the rows of all snapshots together."""
    missing_headers: Sequence[str] = ()
    """The source's headers for which the list has no values."""
    skip_reason: str | None = None
    """Why no model can be fitted, if so."""


@dataclass(frozen=True, kw_only=True)
class LabelSource:
    """One source of a target's labels. Each gives a candidate model."""

    name: str
    """Stored in the `labels` column of models.results_models."""
    has_data: Callable[[ListContext], bool]
    build_training_set: Callable[[ListContext, HistoryTarget], TrainingSet | None]
    feature_sets: tuple[FeatureSet, ...] = ()
    """Replaces the target's feature sets, unless it is empty."""
    is_proxy: bool = False
    """True if the labels only approximate the outcome. Such a source is tried last."""


@dataclass(frozen=True)
class PopulationLabels:
    """Labelled people who are not the charity's donors."""

    training_relation: str
    holdout_relation: str


@dataclass(frozen=True)
class Baseline:
    """What a model is compared with."""

    title: str
    feature_set: FeatureSet | None = None
    rule_columns: tuple[str, ...] = ()
    """The recency, frequency and amount features of `feature_set`, for a rule that the model must also beat."""


@dataclass(frozen=True)
class TargetText:
    title: str
    """Names the score, as in a column heading."""
    description: str


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """The display text of a target that decides who is mailed."""

    explain_score: Callable[[Row, str], str]
    """Takes a row of queries/outreach/donor_score.sql and the currency symbol. Returns the explanation for `why`."""
    reasons_heading: str | None
    hides_negligible_reasons: bool
    not_recommended_reason: str
    deciles_title: str
    deciles_description: str
    deciles_score_title: str
    words_template: str
    """Macros for the sentences that the outreach report and its email share."""
    html_template: str
    """Macros for the target's sections of the outreach report and of the HTML email."""
    text_template: str
    """Macros for the target's parts of the subject and of the plain-text email."""
    override_prefix: str
    """A workspace's PREFIXoutreach.html.j2, email/PREFIXsubject.txt.j2 or email/PREFIXbody.* replaces the shared
    template for lists that this target ranks."""


@dataclass(frozen=True, kw_only=True)
class Target:
    """An outcome to predict for each donor."""

    name: str
    basis: str
    """The value of the public `basis` column. It must be unique among targets."""
    feature_sets: tuple[FeatureSet, ...]
    baseline: Baseline
    text: TargetText
    ranking: Ranking | None = None
    """None if the predictions are stored and reported, but do not decide who is mailed."""


@dataclass(frozen=True, kw_only=True)
class PopulationTarget(Target):
    """A target whose model is trained on the population, and predicts a probability."""

    labels: PopulationLabels


@dataclass(frozen=True, kw_only=True)
class HistoryTarget(Target):
    """A target whose model is trained on a list's own history, and predicts a probability and an amount."""

    labels: tuple[LabelSource, ...]
    get_label_window_days: Callable[[Settings], int]

    def get_label_source(self, name: str) -> LabelSource:
        return next(source for source in self.labels if source.name == name)

    def list_available_feature_sets(self, context: ListContext, source: LabelSource) -> list[FeatureSet]:
        feature_sets = source.feature_sets or self.feature_sets
        return [feature_set for feature_set in feature_sets if feature_set.is_available(context)]
