"""Champion-challenger evaluation: a retrained model against the model in use, on the same test rows."""

import numpy as np

from scoring.models.metrics import compute_log_loss
from scoring.models.spec import Feature, mask_values
from scoring.storage import Run, load_query
from scoring.training.dataset import split_population
from scoring.training.predictor_storage import load_predictor
from scoring.training.registry import Model


def evaluate_challenger(run: Run, challenger: Model, champion: Model) -> bool:
    """Insert a row into models.challenges, and return True if `challenger`'s log loss is at most `champion`'s."""
    db, spec = run.db, challenger.recipe
    # The challenger's test split may contain the champion's training rows, so exclude the champion's sources.
    champion_source_ids = db.fetch_column(load_query("training/training_sources"), model_id=champion.model_id)
    losses = {}
    for role, model in (("challenger", challenger), ("champion", champion)):
        features = sorted(model.features, key=lambda feature: feature.name)
        _, test = split_population(db, [*features, Feature("source_id")], spec.seed)
        is_unseen = ~np.isin(test.rows[:, -1], champion_source_ids)
        test = test.take_rows(is_unseen) if is_unseen.any() else test
        rows = mask_values(test.rows[:, :-1], [spec.blank_shares[feature.name] for feature in features], spec.seed)
        scores = load_predictor(db, model).predict([rows[:, features.index(feature)] for feature in model.features])
        losses[f"{role}_loss"] = compute_log_loss(test.labels, scores)
    is_replaced = losses["challenger_loss"] <= losses["champion_loss"]
    challenge = {"challenger_id": challenger.model_id, "champion_id": champion.model_id, "people": len(test)}
    db.insert_rows("models.challenges", [challenge | losses], is_replaced=is_replaced, run_id=run.run_id)
    return is_replaced
