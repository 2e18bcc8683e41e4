"""Models and predictions are keyed by prediction target."""

from alembic import op
from scoring.migrations.tables import create_tables

revision = "0015"
down_revision = "0014"

TABLES = {
    "scores.scoring_models": (
        "The model that each scoring used for each target. Grain: one row per scoring and target.",
        "scoring_id integer not null, target varchar not null, model_id varchar not null",
    ),
    "scores.secondary_predictions": (
        "The predictions of each list's last scoring that do not rank their donor. scores.predictions has those that "
        "do. Grain: one row per list, target and donor.",
        """list_name varchar not null, donor_id varchar not null, target varchar not null, score float not null,
        predicted_amount float, scoring_id integer not null""",
    ),
}
PREDICTION_TARGET = "if(expected_gift is null, 'income', 'appeal_response')"
NEW_COLUMNS = {
    "scores.predictions": {"target": PREDICTION_TARGET},
    "scores.superseded": {"target": PREDICTION_TARGET},
    "scores.inputs": {"target": "'appeal_response'"},
    "models.models": {"target": "'income'", "basis": "'census'"},
    "models.results_models": {"target": "'appeal_response'", "basis": "'results'"},
    "models.results_choices": {"target": "'appeal_response'"},
}


def upgrade() -> None:
    create_tables(TABLES)
    for table, columns in NEW_COLUMNS.items():
        for column, value in columns.items():
            op.execute(f"alter table {table} add column {column} varchar")
            # Rewrites the column. An update would hold every row in memory.
            op.execute(f"alter table {table} alter {column} type varchar using {value}")
    for target, column in (("income", "model_id"), ("appeal_response", "results_model_id")):
        op.execute(
            f"insert into scores.scoring_models select scoring_id, '{target}', {column} from scores.scorings "
            f"where {column} is not null"
        )
    op.execute(
        "comment on table scores.inputs is 'The features that each model of a list''s own history read at the last "
        "scoring, in the order of models.features. NaN is not recorded. Grain: one row per list, target and donor.'"
    )
    op.execute(
        "comment on table models.results_choices is 'The selected model of each list and target, or why none can be "
        "fitted. scored_key is a hash of the inputs of the last scoring. Grain: one row per list and target.'"
    )
