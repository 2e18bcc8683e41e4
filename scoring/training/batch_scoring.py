"""Scoring a list with a population model, one batch at a time, so that memory does not grow with its length."""

from collections.abc import Iterator

import pyarrow as pa

from scoring.lists.feature_encoding import build_encoding_sql, to_feature_arrays
from scoring.lists.lookup import get_current_list
from scoring.lists.staging import build_values_query, get_raw_table_name
from scoring.readers.headers import LINE
from scoring.storage import Relation, Run, join_sql, load_query
from scoring.storage.arrays import ROW_GROUP_SIZE, to_arrow
from scoring.training.prediction_storage import create_ranking_table, insert_scoring, merge_ranking_predictions
from scoring.training.predictor_storage import load_predictor
from scoring.training.registry import Model
from scoring.training.score_summary import ScoreSummary, summarize_scoring

BATCH_CELLS = 160 * ROW_GROUP_SIZE


def score_incrementally(run: Run, list_name: str, model: Model, *, is_new_model: bool) -> ScoreSummary:
    """Score a list with `model` alone. If the stored predictions are that model's, only changed rows are scored."""
    db = run.db
    source, changes = get_current_list(db, list_name), run.changes.get(list_name)
    previous_source = changes.previous_source if changes else source
    is_current = db.fetch_value(
        load_query("training/scores_are_current"),
        list_name=list_name,
        model_id=model.model_id,
        source_id=previous_source.source_id,
        read_run_id=previous_source.read_run_id,
    )
    scoring_id = insert_scoring(run, list_name, [model])

    def insert_predictions(table: Relation, lines: Relation | None = None) -> Relation:
        keys = t"{list_name} as list_name, {scoring_id} as scoring_id, {model.target} as target"
        for predictions in predict_population_batches(run, list_name, model, lines):
            with db.register_batch(predictions) as batch:
                db.execute(t"insert into {table} by name select {keys}, * from {batch}")
        return table

    if is_current and changes:
        table = insert_predictions(create_ranking_table(db), Relation(changes.lines))
        merge_ranking_predictions(
            db, list_name, scoring_id, table, t"donor_id in (select donor_id from {Relation(changes.previous_rows)})"
        )
    elif not is_current and db.fetch_value(
        "select 1 from scores.predictions where list_name = $name limit 1", name=list_name
    ):
        merge_ranking_predictions(db, list_name, scoring_id, insert_predictions(create_ranking_table(db)))
    elif not is_current:
        with db.disable_compression():  # Compressing the ids would take a fifth of the command's time.
            insert_predictions(Relation("scores.predictions"))
    return summarize_scoring(db, list_name, model, is_new_model=is_new_model)


def predict_population_batches(
    run: Run, list_name: str, model: Model, lines: Relation | None = None
) -> Iterator[pa.Table]:
    """Yield `donor_id` and `score` for each donor whom `model` can score, limited to `lines` if it is set."""
    db, names = run.db, [feature.name for feature in model.features]
    source_id = get_current_list(db, list_name).source_id
    predictor = load_predictor(db, model)
    feature_values = db.create_temp_view("feature_values", build_values_query(db, source_id, names))
    has_any_value = join_sql(" or ", (t"donors.{name:identifier} is not null" for name in names))
    select = (
        t"select donor_id, {build_encoding_sql(model.features)} "
        t"from staged.apply_resolved_ids({feature_values}) as donors "
        t"anti join (from outreach.suppression_matches where list_name = {list_name} "
        t"and not outreach.may_be_profiled(mark) and lifted_run_id is null) using (donor_id) "
        t"where ({has_any_value})"
    )
    if lines:
        select += t" and line in (from {lines})"
    last_line = db.fetch_value(t"select max({LINE:identifier}) from {get_raw_table_name(source_id)}")
    row_count = db.fetch_value(t"select count(*) from {lines}") if lines else last_line
    lines_per_batch = (
        max(BATCH_CELLS // len(names) // ROW_GROUP_SIZE, 1) * ROW_GROUP_SIZE * last_line // max(row_count, 1)
    )
    for first_line in range(0, last_line + 1, max(lines_per_batch, 1)):
        run.progress(f"Scoring the list {list_name}", first_line / last_line)
        batch = db.fetch_arrow(
            t"{select} and line between {first_line} and {first_line + lines_per_batch - 1}", batch_rows=ROW_GROUP_SIZE
        )
        scores = predictor.predict(to_feature_arrays(batch, names))
        yield batch.select(["donor_id"]).append_column("score", to_arrow(scores))
