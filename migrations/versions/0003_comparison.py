"""Model comparisons and promotions, and what the models report draws."""

from scoring.migrations.tables import create_tables

revision = "0003"
down_revision = "0002"

TABLES = {
    "models.comparisons": (
        "Each run of compare. `people` were split 80:20; train_rows and test_rows are those used. Grain: one row "
        "per comparison.",
        """comparison_id integer not null, run_id integer not null, population_key varchar not null,
        is_study boolean not null, people bigint not null, train_rows bigint not null, test_rows bigint not null,
        beta double not null, seed integer not null, budget_seconds double not null, library_versions json not null""",
    ),
    "models.candidates": (
        "The models of a comparison. None scores a list: promote takes only its recipe. standard_error is that "
        "of its cross-validated F-beta. Times are processor seconds, to fit the training rows once and to score "
        "the test rows. Grain: one row per model.",
        """model_id varchar not null, comparison_id integer not null, family varchar not null,
        is_top_five boolean not null, is_winner boolean not null, column_names varchar[] not null,
        settings json not null, cut float not null, standard_error double not null, fit_seconds double not null,
        predict_seconds double not null""",
    ),
    "models.trials": (
        "The settings that tuning tried, with their cross-validated F-beta: null where the budget ran out first. "
        "Grain: one row per comparison, family and settings.",
        "comparison_id integer not null, family varchar not null, settings json not null, f_beta double",
    ),
    "models.differences": (
        "A compared model's figure less the winner's on the same people, with a 95% interval. Grain: one row per "
        "model, split (cv, test) and metric (f_beta, auc).",
        """model_id varchar not null, split varchar not null, metric varchar not null, difference double not null,
        low double not null, high double not null""",
    ),
    "models.term_gains": (
        "Each prepared term's share of what gradient boosting gains on a comparison's training rows. Grain: one "
        "row per comparison and term.",
        "comparison_id integer not null, column_name varchar not null, term varchar not null, share double not null",
    ),
    "models.coefficients": (
        "Logistic coefficients with 95% intervals, in log-odds per unit, before (none) and after (log1p) skewed "
        "columns are transformed. The model has those columns alone (scope skewed) or all. Grain: one row per "
        "comparison, scope, transform and term.",
        """comparison_id integer not null, scope varchar not null, transform varchar not null, column_name varchar,
        term varchar not null, coefficient double not null, low double not null, high double not null""",
    ),
    "models.promotions": (
        "Each choice of the recipe that scores lists; the last is in force. With no column_names it may use any "
        "column. Rolling back returns to earlier_run_id. Grain: one row per run of promote.",
        """run_id integer not null, model_id varchar, family varchar not null, settings json not null,
        column_names varchar[], earlier_run_id integer""",
    ),
    "models.estimators": (
        "A fitted model that is not a scorecard, in the skops format, which holds no code. Grain: one row per model.",
        "model_id varchar not null, estimator blob not null",
    ),
    "models.score_bands": (
        "A model's held-out people, counted in narrow bands of score. Grain: one row per model and band.",
        """model_id varchar not null, lowest_score float not null, people bigint not null,
        high_earners bigint not null, score_sum double not null""",
    ),
    "models.group_counts": (
        "A model's held-out people by each protected column. Not recorded is a null value. Grain: one row per "
        "model, column and value.",
        """model_id varchar not null, column_name varchar not null, value varchar, people bigint not null,
        high_earners bigint not null, chosen bigint not null, hits bigint not null""",
    ),
    "models.reliance": (
        "The held-out AUC that a model loses when a column is shuffled. Grain: one row per model that can score "
        "a list, and column.",
        "model_id varchar not null, column_name varchar not null, auc_loss double not null",
    ),
}


def upgrade() -> None:
    create_tables(TABLES)
