"""Scoring a whole list with the models of several targets."""

from collections.abc import Sequence

from scoring.storage import Database, Run, load_query
from scoring.targets import TARGETS
from scoring.training.prediction_storage import create_ranking_table, insert_scoring, merge_ranking_predictions
from scoring.training.predictions import Predictions


def store_predictions(run: Run, list_name: str, target_predictions: Sequence[Predictions]) -> None:
    """Store a scoring, and drop its temporary tables. Each donor is ranked by the last ranking target to score them."""
    db = run.db
    scoring_id = insert_scoring(run, list_name, [predictions.model for predictions in target_predictions])
    ranking_table = create_ranking_table(db)
    for predictions in reversed(target_predictions):
        model = predictions.model
        keys = {"list_name": list_name, "scoring_id": scoring_id, "target": model.target}
        ranks_donors = TARGETS[model.target].ranking is not None
        tables = {"predictions": predictions.table, "ranked": ranking_table}
        db.execute(load_query("training/store_secondary_predictions"), ranks_donors=ranks_donors, **keys, **tables)
        if ranks_donors:
            db.execute(
                t"insert into {ranking_table} by name {load_query('training/unranked_predictions')}", **keys, **tables
            )
            _store_bin_counts(db, scoring_id, predictions)
        db.drop_temp_tables(predictions.table)
    merge_ranking_predictions(db, list_name, scoring_id, ranking_table)
    for predictions in target_predictions:
        _store_inputs(db, list_name, predictions)


def _store_inputs(db: Database, list_name: str, predictions: Predictions) -> None:
    if table := predictions.inputs_table:
        model = predictions.model
        names = [feature.name for feature in model.features]
        db.execute(
            t"insert into scores.inputs select {list_name}, donor_id, [{names:identifier}], {model.target} from {table}"
        )
        db.drop_temp_tables(table)


def _store_bin_counts(db: Database, scoring_id: int, predictions: Predictions) -> None:
    """Store the donor count of each scorecard bin, which the drift views compare between scorings."""
    rows = [
        {"column_name": feature.name, "bucket": f"bin {index}", "people": donor_count}
        for feature, counts in zip(predictions.model.features, predictions.bin_counts, strict=False)
        for index, donor_count in enumerate(counts)
        if donor_count
    ]
    if rows:
        db.insert_rows("monitoring.distributions", rows, scoring_id=scoring_id, basis=predictions.model.basis)
