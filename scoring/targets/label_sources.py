"""Label sources: a past appeal, completed campaigns, and windows of the gift log."""

from datetime import date, timedelta
from functools import partial
from math import ceil

import msgspec
from msgspec import Struct

from scoring.models.spec import Feature
from scoring.storage import Database, Relation, Sql, join_sql, load_query
from scoring.targets.feature_sets import APPEAL_COLUMNS, GIVING_HISTORY, INCOME_SCORE, list_available_features
from scoring.targets.types import HistoryTarget, LabelSource, ListContext, Snapshot, TrainingSet

MAX_CAMPAIGN_ROWS = 200_000
MAX_WINDOWS = 6
# With less history than this before a cut-off, every donor would look new.
MIN_HISTORY = timedelta(90)


class _LabelTotals(Struct, frozen=True, omit_defaults=True):
    """Part of the model id, so renaming a field would refit every stored model."""

    letters: int
    responders: int
    cents: int | None
    mailed_date: date = date.min


class _AppealColumn(Struct, frozen=True):
    header: str
    column_name: str
    vocabulary: tuple[str, ...] | None
    index: int = msgspec.field(name="place")


def build_gift_log_source(outcome_select: str) -> LabelSource:
    """Return a source that labels everyone who gave before a cut-off by their gifts in the window after it.

    `outcome_select` takes $list_name, $as_of and $days, and has `donor_id` and `amount` for each positive label.
    """
    return LabelSource(
        name="gift log",
        has_data=_has_gifts,
        build_training_set=partial(_build_gift_log_training_set, outcome_select),
        is_proxy=True,
    )


def _has_gifts(context: ListContext) -> bool:
    return context.last_gift_date is not None


def _has_appeal(context: ListContext) -> bool:
    return bool(
        context.run.db.fetch_value(
            "select count(*) from results.appeals where list_name = $name", name=context.list_name
        )
    )


def _build_appeal_training_set(context: ListContext, _: HistoryTarget) -> TrainingSet:
    """The features are the appeal's columns or, once the list is imported, those for which it has values."""
    db, list_name = context.run.db, context.list_name
    labels = db.materialize("appeal_labels", load_query("targets/appeal_training_rows"), list_name=list_name)
    appeal = db.fetch_row(
        t"select sha256, true_rate from results.appeals join raw.sources using (source_id) "
        t"where appeals.list_name = {list_name}"
    )
    [totals] = _sum_labels(db, labels)
    columns = db.fetch_records(
        _AppealColumn, "from results.columns where list_name = $name and place > 0 order by place", name=list_name
    )
    predicted_features, missing_headers = list_available_features(context, [INCOME_SCORE]), []
    if context.is_imported:
        inputs = context.materialize_list_inputs()
        value_counts = db.fetch_row(t"select count(columns(*)) from {inputs}")
        missing_headers = [column.header for column in columns if not value_counts.get(column.column_name)]
        columns = [column for column in columns if value_counts.get(column.column_name)]
        if 2 * db.fetch_value(t"select count(*) from {labels} semi join {inputs} using (donor_id)") < totals.letters:
            predicted_features = []
    features = [Feature(column.column_name, column.vocabulary) for column in columns] + predicted_features
    values = [t"inputs[{column.index}] as {column.column_name:identifier}" for column in columns]
    select_list = join_sql(", ", ["coalesce(donor_id, 'line ' || line) as donor_id", "responded", "amount", *values])
    select = t"select {select_list} from {labels}"
    skip_reason = "The list has none of the past appeal's columns. Export it with them, under the same headers."
    return TrainingSet(
        state=appeal | msgspec.to_builtins(totals),
        features=features,
        snapshots=[Snapshot(context.run.today, select)],
        included_feature_set=APPEAL_COLUMNS,
        responder_count=totals.responders,
        true_rate=appeal["true_rate"] if 0 < totals.responders < totals.letters else None,
        missing_headers=missing_headers,
        skip_reason=None if features else skip_reason,
    )


def _build_campaign_training_set(context: ListContext, target: HistoryTarget) -> TrainingSet | None:
    db, list_name = context.run.db, context.list_name
    if not db.fetch_value("select count(*) from outreach.campaigns where list_name = $name", name=list_name):
        return None
    labels = db.materialize("campaign_labels", load_query("targets/campaign_training_rows"), list_name=list_name)
    if not (mailings := _sum_labels(db, labels, "mailed_date")):
        return None
    select = t"from {labels} where mailed_date = $mail_date"
    return TrainingSet(
        state=(
            mailings,
            db.fetch_row(
                load_query("targets/gift_totals_before_date"), list_name=list_name, as_of=mailings[-1].mailed_date
            ),
        ),
        features=list_available_features(context, target.feature_sets),
        snapshots=[Snapshot(mailing.mailed_date, select, {"mail_date": mailing.mailed_date}) for mailing in mailings],
        responder_count=sum(mailing.responders for mailing in mailings),
        max_row_count=MAX_CAMPAIGN_ROWS,
    )


def _build_gift_log_training_set(outcome_select: str, context: ListContext, target: HistoryTarget) -> TrainingSet:
    """Train on a year of label windows, and hold out the window after them."""
    run, list_name = context.run, context.list_name
    window_days = target.get_label_window_days(run.settings)
    stride_days = max(window_days, 365 // MAX_WINDOWS)
    span = run.db.fetch_row(load_query("targets/gift_log_span"), list_name=list_name, today=run.today)
    state = (
        span
        | run.db.fetch_row(load_query("targets/gift_totals_before_date"), list_name=list_name, as_of=span["end_date"]),
        window_days,
    )
    window_count = min(ceil(365 / window_days), MAX_WINDOWS) + 1
    cutoff_dates = [span["end_date"] - timedelta(window_days + index * stride_days) for index in range(window_count)]
    snapshots = [
        Snapshot(
            cutoff_date,
            t"select *, amount is not null as responded from {GIVING_HISTORY.build_relation(context, cutoff_date)} "
            t"left join ({Sql(outcome_select)}) using (donor_id)",
            {"list_name": list_name, "as_of": cutoff_date, "days": window_days},
        )
        for cutoff_date in cutoff_dates
        if cutoff_date >= span["first_date"] + MIN_HISTORY
    ]
    features = list_available_features(context, target.feature_sets)
    if len(snapshots) < 2:
        month_count = ceil((MIN_HISTORY.days + window_days + stride_days) / 30)
        skip_reason = f"The gift log is too short to learn from. It needs about {month_count} whole months."
        return TrainingSet(state=state, features=features, snapshots=[], skip_reason=skip_reason)
    holdout, *training_snapshots = snapshots
    return TrainingSet(
        state=state,
        features=features,
        snapshots=training_snapshots,
        holdout=holdout,
        validation_description=f"the {window_days} days from {holdout.as_of}, scored by a model of earlier ones",
        included_feature_set=GIVING_HISTORY,
    )


def _sum_labels(db: Database, labels: Relation, *group_columns: str) -> list[_LabelTotals]:
    totals = "count(*) as letters, count(*) filter (responded) as responders, sum((amount * 100)::hugeint) as cents"
    select_list = join_sql(", ", [*group_columns, totals])
    return db.fetch_records(_LabelTotals, t"select {select_list} from {labels} group by all order by all")


PAST_APPEAL = LabelSource(
    name="past appeal",
    has_data=_has_appeal,
    build_training_set=_build_appeal_training_set,
    feature_sets=(APPEAL_COLUMNS, INCOME_SCORE),
)
CAMPAIGNS = LabelSource(name="campaigns", has_data=_has_gifts, build_training_set=_build_campaign_training_set)
