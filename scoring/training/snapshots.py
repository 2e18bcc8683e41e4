"""Reading a training set's snapshots into arrays."""

from collections.abc import Sequence

import numpy as np

from scoring.lists.feature_encoding import to_feature_arrays
from scoring.models.response_dataset import ResponseDataset, concatenate_datasets
from scoring.storage import Sql, quote_identifier, render_sql
from scoring.targets.feature_sets import join_feature_sets, list_prediction_columns
from scoring.targets.types import FeatureSet, ListContext, Snapshot, TrainingSet

MAX_FETCHED_ROWS = 1_000_000
MAX_SNAPSHOT_ROWS = 200_000


def read_training_set(
    context: ListContext, training_set: TrainingSet, feature_sets: Sequence[FeatureSet]
) -> tuple[ResponseDataset, ResponseDataset | None]:
    """Return the training rows, and the holdout rows if `training_set` has a holdout."""
    dataset = concatenate_datasets(
        [_read_snapshot(context, training_set, feature_sets, snapshot) for snapshot in training_set.snapshots]
    )
    if training_set.max_row_count:
        dataset = dataset.subsample(training_set.max_row_count, context.run.settings.model.seed)
    if training_set.true_rate:
        dataset = dataset.reweight_to_rate(training_set.true_rate)
    if training_set.holdout is None:
        return dataset, None
    return dataset, _read_snapshot(context, training_set, feature_sets, training_set.holdout)


def _read_snapshot(
    context: ListContext, training_set: TrainingSet, feature_sets: Sequence[FeatureSet], snapshot: Snapshot
) -> ResponseDataset:
    run, names = context.run, [feature.name for feature in training_set.features]
    seed = run.settings.model.seed
    joined_sets = [feature_set for feature_set in feature_sets if feature_set is not training_set.included_feature_set]
    relation = join_feature_sets(context, render_sql(t"({render_sql(snapshot.select)})"), joined_sets, snapshot.as_of)
    # A float holds 24 bits exactly. A hash collision only puts two donors in the same fold.
    values = ["md5_number_lower(donor_id) % 16777216", "responded", "amount", *map(quote_identifier, names)]
    floats = [t"coalesce(({Sql(value)})::float, 'nan') as v{index}" for index, value in enumerate(values)]
    # The rows are ordered by hash, so the limit samples donors at random.
    statement = t"select {floats} from {relation} order by all limit {MAX_FETCHED_ROWS}"
    table = run.db.fetch_arrow(statement, MAX_FETCHED_ROWS, **snapshot.parameters)
    donor_hashes, responded, amounts, *columns = to_feature_arrays(table, table.column_names)
    dataset = ResponseDataset(
        np.column_stack(columns), responded > 0, amounts, np.ones(len(donor_hashes)), donor_hashes
    )
    # Only donors who are still listed have predictions, so a null would leak that a donor stopped giving.
    for name in set(list_prediction_columns(run, feature_sets)) & set(names):
        scores = dataset.rows[:, names.index(name)]
        if (is_null := np.isnan(scores)).any() and not is_null.all():
            scores[is_null] = np.random.default_rng(seed).choice(scores[~is_null], is_null.sum())
    return dataset.subsample(MAX_SNAPSHOT_ROWS, seed)
