"""Loads the reasons for donors' scores."""

lazy import pandas

from scoring.errors import AlmonerError
from scoring.lists.lookup import get_current_scoring
from scoring.storage import Database, Relation, load_query
lazy from scoring.identity.donors import Donor
lazy from scoring.outreach.donor_explanation import DonorExplanation, explain_donor, materialize_donor_details
lazy from scoring.outreach.ranking_models import load_ranking_models
lazy from scoring.reporting.reasons import Reason, ReasonFormatter, compute_reasons
lazy from scoring.reporting.top_reasons import stream_top_reasons
lazy from scoring.training.registry import Model, load_model


def explain_donor_with_reasons(db: Database, donor: Donor, currency: str) -> tuple[DonorExplanation, list[Reason]]:
    explanation, details = explain_donor(db, donor, currency)
    if not explanation.score or explanation.score["is_stale"]:
        return explanation, []
    formatter = ReasonFormatter(db, load_model(db, explanation.score["model_id"]), currency)
    return explanation, compute_reasons(db, formatter, donor.list_name, details).get(donor.donor_id, [])


def load_donor_reasons(db: Database, donor_id: str, list_name: str, currency: str) -> list[Reason]:
    models, donor = load_explainable_models(db, list_name), Donor(list_name, donor_id)
    if not (score_rows := donor.fetch_rows(db, Relation("scores.scored_donors"))):
        raise AlmonerError(f'The list "{list_name}" has no scored donor "{donor_id}". See scores.unscored.')
    if (model := models.get(score_rows[0]["model_id"])) is None:
        raise _build_no_reasons_error(score_rows[0]["model_id"])
    details, _ = materialize_donor_details(db, donor)
    formatter = ReasonFormatter(db, model, currency)
    return compute_reasons(db, formatter, list_name, details)[donor_id]


def load_top_reasons(db: Database, list_name: str, currency: str) -> pandas.DataFrame:
    models = [*load_explainable_models(db, list_name).values()]
    with stream_top_reasons(db, models, currency, list_name, load_query("outreach/scored_ids")) as batches:
        frame: pandas.DataFrame = batches.read_all().to_pandas()
    return frame


def load_explainable_models(db: Database, list_name: str) -> dict[str, Model]:
    """Return the list's ranking models that give reasons, keyed by id. Raise AlmonerError if there are none."""
    models = load_ranking_models(db, get_current_scoring(db, list_name))
    if not any(model.gives_reasons for model in models):
        raise _build_no_reasons_error(models[0].model_id)
    return {model.model_id: model for model in models if model.gives_reasons}


def _build_no_reasons_error(model_id: str) -> AlmonerError:
    return AlmonerError(f"{model_id} gives no reasons. Only the scorecard does: `almoner promote scorecard`.")
