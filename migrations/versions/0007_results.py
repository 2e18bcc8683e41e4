"""Models of a charity's own results."""

from alembic import op
from scoring.migrations.tables import create_tables

revision = "0007"
down_revision = "0006"

TABLES = {
    "results.appeals": (
        "The past appeal that each list's `import results` gave. Grain: one row per list.",
        "list_name varchar not null, source_id integer not null, true_rate double",
    ),
    "results.columns": (
        "The other columns of a past appeal: each is either an input, at its place in results.letters.inputs, or "
        "left out, with the reason. Grain: one row per list and header.",
        """list_name varchar not null, position integer not null, header varchar not null, column_name varchar,
        kind varchar, vocabulary varchar[], place integer, left_out varchar""",
    ),
    "results.letters": (
        "What came of each letter of a past appeal. A category's input is its place in the vocabulary, from 0, and "
        "NaN is not recorded. Grain: one row per list and line of the file.",
        """list_name varchar not null, line bigint not null, donor_id varchar, responded boolean not null,
        amount double, inputs float[] not null""",
    ),
    "models.results_models": (
        "Every model of a list's own results, and how it did on held-out donors. Its scorecards are in models.bins "
        "and models.pairs: the log-odds of a gift under model_id, and the log of its size under size_model_id. Each "
        "net is for one donor, written to or not, with a 95% bootstrap interval. Grain: one row per model.",
        """model_id varchar not null, size_model_id varchar not null, list_name varchar not null,
        run_id integer not null, labels varchar not null, held_out varchar not null, people bigint not null,
        responders bigint not null, response_rate double not null, cost_per_letter double not null,
        mailed_share double not null, auc double not null, auc_low double not null, auc_high double not null,
        model_net double not null, model_net_low double not null, model_net_high double not null,
        everyone_net double not null, everyone_net_low double not null, everyone_net_high double not null,
        rule_net double, rule_net_low double, rule_net_high double,
        gain double not null, gain_low double not null, gain_high double not null,
        columns_lacking varchar[] not null, scores_new_donors boolean not null, settings json not null,
        seed integer not null, library_versions json not null""",
    ),
    "models.results_choices": (
        "The results model that stands for each list, or what keeps it from having one. scored_key is a hash of "
        "all that its last scoring depended on. Grain: one row per list that has gifts or results.",
        "list_name varchar not null, model_id varchar, obstacle varchar, scored_key varchar",
    ),
    "scores.inputs": (
        "What the results model read of each donor at the last scoring, in the order of models.features. NaN is "
        "not recorded. Grain: one row per list and donor whose basis is results.",
        "list_name varchar not null, donor_id varchar not null, inputs float[] not null",
    ),
}


def upgrade() -> None:
    create_tables(TABLES)
    for table in ("scores.predictions", "scores.superseded", "outreach.members"):
        op.execute(f"alter table {table} add column expected_gift float")
    for column in ("results_model_id varchar", "cost_per_letter double"):
        op.execute(f"alter table scores.scorings add column {column}")
    op.execute("alter table monitoring.distributions add column basis varchar")
    for table in ("scores.scorings", "monitoring.nights"):
        op.execute(f"alter table {table} alter model_id drop not null")
    for column in ("cost_per_letter double", "response_days integer", "least_ask double", "most_ask double"):
        op.execute(f"alter table outreach.rules add column {column}")
