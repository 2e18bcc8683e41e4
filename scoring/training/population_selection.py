"""Model selection for a target that is trained on the population."""

from scoring.storage import Run
from scoring.training.model_planning import build_model_spec
from scoring.training.registry import find_model, is_compatible, load_model
lazy from scoring.training.challenger import evaluate_challenger
lazy from scoring.training.population_fitting import fit_and_store_model


def select_population_model(run: Run, list_name: str) -> tuple[str, bool]:
    """Return the id of the model to score the list with, and True if this call fitted it."""
    spec = build_model_spec(run, list_name)
    stored_id = find_model(run.db, spec)
    model_id = stored_id or fit_and_store_model(run, spec)
    champion_id = run.db.fetch_value(
        "select model_id from scores.current_scorings where list_name = $name", name=list_name
    )
    if (
        champion_id not in (None, model_id)
        and is_compatible(run.db, champion_id, spec)
        and not _is_champion_replaced(run, model_id, champion_id)
    ):
        return champion_id, False
    return model_id, stored_id is None


def _is_champion_replaced(run: Run, challenger_id: str, champion_id: str) -> bool:
    """Return the stored outcome of the challenge, or evaluate it if there is none."""
    statement = (
        "select is_replaced from models.challenges where challenger_id = $challenger and champion_id = $champion"
    )
    for is_replaced in run.db.fetch_column(statement, challenger=challenger_id, champion=champion_id):
        return bool(is_replaced)
    return evaluate_challenger(run, load_model(run.db, challenger_id), load_model(run.db, champion_id))
