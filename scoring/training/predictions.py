"""Computing one model's predictions for a whole list, into temporary tables."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pyarrow as pa

from scoring.lists.feature_encoding import to_feature_arrays
from scoring.lists.lookup import get_current_list
from scoring.models.lookup import Binner
from scoring.storage import Database, Relation, Run, join_sql, render_sql
from scoring.storage.arrays import to_arrow
from scoring.targets.feature_sets import join_feature_sets, list_prediction_columns
from scoring.targets.types import HistoryTarget, ListContext
from scoring.training.batch_scoring import predict_population_batches
from scoring.training.history_models import HistoryModelRecord, load_gift_model
from scoring.training.registry import Model

BATCH_CELLS = 8_000_000


@dataclass(frozen=True)
class Predictions:
    model: Model
    table: Relation
    """A temporary table of `donor_id`, `score` and `predicted_amount`."""
    inputs_table: Relation | None = None
    """A temporary table of `donor_id` and the encoded features, if they are to be stored in scores.inputs."""
    bin_counts: tuple[list[int], ...] = ()
    """For each feature, the number of donors in each bin of the scorecard."""


def predict_with_population_model(run: Run, list_name: str, model: Model) -> Predictions:
    db, table = run.db, _create_prediction_table(run.db, model)
    for predictions in predict_population_batches(run, list_name, model):
        with db.register_batch(predictions) as batch:
            db.execute(t"insert into {table} (donor_id, score) from {batch}")
    return Predictions(model, table)


def materialize_inputs(
    context: ListContext, target: HistoryTarget, model: Model, record: HistoryModelRecord
) -> Relation:
    """Create a temporary table of the encoded features of each donor whom `model` can score."""
    run, names = context.run, [feature.name for feature in model.features]
    feature_sets = target.list_available_feature_sets(context, target.get_label_source(record.label_source))
    # As of the end of the gift log: an out-of-date log does not mean that giving stopped.
    as_of = (context.last_gift_date or run.today) + timedelta(1)
    if feature_sets[0].covers_list:
        donors, joined_sets = feature_sets[0].build_relation(context, as_of), feature_sets[1:]
    else:
        source_id, joined_sets = get_current_list(run.db, context.list_name).source_id, feature_sets
        donors = render_sql(
            t"(select donor_id from clean.contacts where source_id = {source_id} and not is_profiling_refused)"
        )
    insufficient_names = [] if record.scores_new_donors else list_prediction_columns(run, feature_sets)
    sufficient_names = [name for name in names if name not in insufficient_names] or names
    values = [t"coalesce({name:identifier}::float, 'nan') as {name:identifier}" for name in names]
    features = join_feature_sets(context, donors, joined_sets, as_of)
    has_any_value = join_sql(" or ", (t"features.{name:identifier} is not null" for name in sufficient_names))
    return run.db.materialize(
        f"{model.target}_inputs", t"select donor_id, {values} from (from {features}) as features where {has_any_value}"
    )


def predict_with_history_model(
    run: Run, model: Model, record: HistoryModelRecord, inputs_table: Relation
) -> Predictions:
    db, names = run.db, [feature.name for feature in model.features]
    gift_model, table = load_gift_model(db, record, model.features), _create_prediction_table(db, model)
    binners = [Binner(edges) for edges in gift_model.response_scorecard.edges]
    bin_counts = [np.zeros(len(points), np.int64) for points in gift_model.response_scorecard.points]
    row_count, first_row, last_row = db.fetch_row(
        t"select count(*), min(rowid), max(rowid) from {inputs_table}"
    ).values()
    batch_size = BATCH_CELLS // len(names)
    for start in range(first_row, last_row + 1, batch_size) if row_count else []:
        run.progress(f"Scoring the list {record.list_name} by its results", (start - first_row) / row_count)
        inputs = db.fetch_arrow(t"from {inputs_table} where rowid between {start} and {start + batch_size - 1}")
        columns = to_feature_arrays(inputs, names)
        arrays = [inputs["donor_id"], *map(to_arrow, gift_model.predict(columns))]
        with db.register_batch(pa.Table.from_arrays(arrays, ["donor_id", "score", "predicted_amount"])) as batch:
            db.execute(t"insert into {table} from {batch}")
        for counts, binner, column in zip(bin_counts, binners, columns, strict=True):
            counts += np.bincount(binner(column), minlength=len(counts))
    return Predictions(model, table, inputs_table, tuple(counts.tolist() for counts in bin_counts))


def _create_prediction_table(db: Database, model: Model) -> Relation:
    select = "select donor_id, score, predicted_amount from scores.secondary_predictions limit 0"
    return db.materialize(f"{model.target}_predictions", select)
