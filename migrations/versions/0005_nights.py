"""Nightly results, drift, and challenges between models."""

from scoring.migrations.tables import create_tables

revision = "0005"
down_revision = "0004"

TABLES = {
    "monitoring.nights": (
        "Each night that gave a list a new result, with what changed. The changes are null on its first. Grain: "
        "one row per list and result.",
        """night_id integer not null, run_id integer not null, list_name varchar not null,
        result_key varchar not null, donors bigint not null, suppressed bigint not null, letters bigint not null,
        letters_added bigint, letters_dropped bigint, donors_change bigint, suppressed_change bigint,
        model_id varchar not null, notices json not null""",
    ),
    "monitoring.drafted": (
        "The donors in each list's last nightly draft, kept to tell what changed. Grain: one row per list and donor.",
        "list_name varchar not null, donor_id varchar not null",
    ),
    "monitoring.distributions": (
        "How a list's donors were spread over each column and over the score when it was scored. A null bucket is "
        "not recorded. Grain: one row per scoring, column and bucket.",
        "scoring_id integer not null, column_name varchar not null, bucket varchar, people bigint not null",
    ),
    "models.challenges": (
        "A retrained model against the one in use, on the same held-out rows. The challenger takes over only if its "
        "log loss is no higher. Grain: one row per pair of models.",
        """challenger_id varchar not null, champion_id varchar not null, people bigint not null,
        challenger_loss double not null, champion_loss double not null, is_replaced boolean not null,
        run_id integer not null""",
    ),
}


def upgrade() -> None:
    create_tables(TABLES)
