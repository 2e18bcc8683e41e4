"""Storing a scoring: its models and its predictions."""

from collections.abc import Sequence

from scoring.lists.lookup import get_current_list, get_current_scoring
from scoring.storage import Database, Relation, Run, Statement, load_query, render_sql
from scoring.storage.memory import INCREMENTAL_ROWS_PER_MB
from scoring.targets import TARGETS
from scoring.training.registry import Model


def list_ranking_models(models: Sequence[Model]) -> list[Model]:
    return [model for model in models if TARGETS[model.target].ranking]


def insert_scoring(run: Run, list_name: str, models: Sequence[Model]) -> int:
    """Record a scoring by `models`, which are in ascending precedence, and return its id.

    Deletes the list's secondary predictions and stored inputs, which are retained for the latest scoring only.
    """
    db, ranking_models = run.db, list_ranking_models(models)
    scoring_id = db.get_next_id("scores.scorings", "scoring_id")
    history_model_id = next((model.model_id for model in ranking_models if not model.is_population_model), None)
    scoring = {
        "source_id": get_current_list(db, list_name).source_id,
        "basis": ranking_models[-1].basis,
        "model_id": next((model.model_id for model in ranking_models if model.is_population_model), None),
        "results_model_id": history_model_id,
        "cost_per_letter": run.settings.outreach.cost_per_letter if history_model_id else None,
    }
    db.insert_rows("scores.scorings", [scoring], scoring_id=scoring_id, run_id=run.run_id, list_name=list_name)
    rows = [{"target": model.target, "model_id": model.model_id} for model in models]
    db.insert_rows("scores.scoring_models", rows, scoring_id=scoring_id)
    for table in ("secondary_predictions", "inputs"):
        db.execute(t"delete from scores.{table:identifier} where list_name = {list_name}")
    return scoring_id


def repeat_scoring(run: Run, list_name: str) -> None:
    """Record a scoring whose predictions equal the previous scoring's."""
    db = run.db
    ids = {"scoring_id": get_current_scoring(db, list_name).scoring_id, "run_id": run.run_id}
    db.execute_script(
        load_query("training/repeat_scoring"), new_id=db.get_next_id("scores.scorings", "scoring_id"), **ids
    )


def create_ranking_table(db: Database) -> Relation:
    """Create an empty temporary table with the columns of scores.predictions."""
    return db.materialize("new_predictions", "from scores.predictions limit 0")


def merge_ranking_predictions(
    db: Database, list_name: str, scoring_id: int, table: Relation, scope: Statement = "true"
) -> None:
    """Replace the list's rows of scores.predictions that meet the condition `scope` with the rows of `table`."""
    db.raise_memory_limit(rows_per_mb=INCREMENTAL_ROWS_PER_MB)
    stored = db.create_temp_view("stored_predictions", t"from scores.predictions where {render_sql(scope)}")
    db.execute_script(
        load_query("training/store_score_changes"),
        list_name=list_name,
        scoring_id=scoring_id,
        stored_predictions=stored,
        new_predictions=table,
    )
    db.drop_temp_tables(table)
