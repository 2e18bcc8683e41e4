"""Runs, imported files and how they are read, models and scores."""

from alembic import op
from scoring.migrations.tables import create_tables

revision = "0001"
down_revision = None

TABLES = {
    "meta.runs": (
        "Every command that changed the warehouse, and every failed night. Times are UTC; run_date is local. "
        "Grain: one row per run.",
        """run_id integer not null, command varchar not null, status varchar not null, error varchar,
        run_date date not null, started_at timestamp not null, finished_at timestamp not null,
        steps json, inputs json, versions json""",
    ),
    "meta.installed_views": (
        "A hash of the SQL that the views were made from. Grain: one row.",
        "fingerprint varchar not null",
    ),
    "raw.sources": (
        "Every import. The text of a current one is in raw.file_<source_id>. Grain: one row per import.",
        """source_id integer not null, kind varchar not null, list_name varchar, source varchar not null,
        sha256 varchar not null, rows_read bigint not null, rows_skipped bigint not null,
        notation varchar not null, ending varchar not null,
        is_current boolean not null, imported_run_id integer not null,
        reading_key varchar, readings_hash varchar, read_run_id integer""",
    ),
    "raw.rejects": (
        "Rows of a current import that could not be loaded, with their cells. Grain: one row per line.",
        "source_id integer not null, line bigint not null, reason varchar not null, cells varchar[]",
    ),
    "raw.value_counts": (
        "Each distinct cell of the columns that are cleaned. Grain: one row per import, header and text.",
        "source_id integer not null, header varchar not null, text varchar not null, people bigint not null",
    ),
    "staged.population_columns": (
        "The columns of the population that models learn from. Grain: one row per column.",
        """position integer not null, name varchar not null, role varchar not null, kind varchar not null,
        is_protected boolean not null, names varchar not null, lowest double, highest double, above double,
        unknown_as varchar, fills varchar, has_vocabulary boolean not null, meaning varchar not null,
        words varchar not null, phrase varchar not null""",
    ),
    "staged.columns": (
        "What each header was taken for, and the rules for reading it. Grain: one row per import, header and column.",
        """source_id integer not null, position integer not null, header varchar not null,
        column_name varchar not null, role varchar not null, kind varchar not null, lowest double,
        highest double, above double, unknown_as varchar, fills varchar, marks varchar,
        has_vocabulary boolean not null, decimal_mark varchar, date_order varchar, as_of_date date not null""",
    ),
    "staged.readings": (
        "What each distinct cell means, as stored from the clean.*_readings views. Grain: one row per "
        "import, header, column and text.",
        """source_id integer not null, header varchar not null, column_name varchar not null,
        text varchar not null, people bigint not null, number double, category varchar,
        status varchar not null""",
    ),
    "staged.recorded": (
        "How many of a list's donors have a usable value. Grain: one row per import and column.",
        "source_id integer not null, column_name varchar not null, people bigint not null, out_of bigint not null",
    ),
    "staged.identities": (
        "List rows whose id was missing or repeated, and what was done. Grain: one row per import and line.",
        """source_id integer not null, line bigint not null, donor_id varchar not null, marks varchar,
        outcome varchar not null, kept_line bigint not null""",
    ),
    "clean.vocabulary": (
        "The spellings that map to the population's values; the lowest priority that matches wins. Extend "
        "it under [values] in almoner.toml. Grain: one row per column and spelling.",
        """priority integer not null, column_name varchar not null, spelling varchar not null,
        is_whole_cell boolean not null, value varchar, number double, words varchar, origin varchar not null""",
    ),
    "models.models": (
        "Every fitted model, with all that is needed to fit it again. Grain: one row per model.",
        """model_id varchar not null, family varchar not null, run_id integer not null,
        population_key varchar not null, recipe json not null, settings json not null, cut float not null,
        seed integer not null, library_versions json not null, input_hashes json not null""",
    ),
    "models.features": (
        "The columns that a model reads. A category's code is its place in the vocabulary, from 0. Grain: "
        "one row per model and column.",
        """model_id varchar not null, position integer not null, column_name varchar not null,
        vocabulary varchar[], blank_share double not null""",
    ),
    "models.evaluations": (
        "A model's figures on its training rows (train), out of fold (cv) and on held-out rows (test). "
        "Grain: one row per model and split.",
        """model_id varchar not null, split varchar not null, true_positives bigint not null,
        false_positives bigint not null, false_negatives bigint not null, true_negatives bigint not null,
        auc double not null, log_loss double, accuracy double not null, "precision" double not null,
        recall double not null, f_beta double not null, mean_score double not null""",
    ),
    "models.missing_columns": (
        "The AUC that a model would gain from a column it lacks, on a fold of its training rows. Grain: one "
        "row per model and column.",
        "model_id varchar not null, column_name varchar not null, auc_gain double not null",
    ),
    "models.base_points": (
        "A scorecard's starting log-odds: the mean over its training rows' bins. Grain: one row per model.",
        "model_id varchar not null, points double not null",
    ),
    "models.bins": (
        "A scorecard's log-odds for each bin of each column: numbers from low up to but not high, or one "
        "category, or, with none of these, not recorded. Grain: one row per model, column and bin.",
        """model_id varchar not null, column_name varchar not null, bin integer not null, low float,
        high float, category varchar, points double not null""",
    ),
    "models.pairs": (
        "The log-odds that a scorecard adds for two bins together. Grain: one row per model and pair of bins.",
        """model_id varchar not null, column_x varchar not null, bin_x integer not null,
        column_y varchar not null, bin_y integer not null, points double not null""",
    ),
    "scores.scorings": (
        "Each time a list was scored. Grain: one row per run and list.",
        """scoring_id integer not null, run_id integer not null, list_name varchar not null,
        source_id integer not null, model_id varchar not null, basis varchar not null""",
    ),
    "scores.predictions": (
        "Each donor's score at their list's last scoring, and the scoring that first gave it. Grain: one row per "
        "list and donor.",
        "list_name varchar not null, donor_id varchar not null, score float not null, scoring_id integer not null",
    ),
    "scores.superseded": (
        "Earlier scores, each from its scoring up to but not until_scoring_id. Grain: one row per list, donor and "
        "change of score.",
        """list_name varchar not null, donor_id varchar not null, score float not null, scoring_id integer not null,
        until_scoring_id integer not null""",
    ),
}


def upgrade() -> None:
    create_tables(TABLES)
    for schema in ("insight", "outreach"):
        op.execute(f"create schema {schema}")
