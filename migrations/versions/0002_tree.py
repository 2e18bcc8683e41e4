"""The population's kept counts, and the ID3 tree."""

from scoring.migrations.tables import create_tables

revision = "0002"
down_revision = "0001"

TABLES = {
    "staged.kept": (
        "Which of the staged.kept_* tables are filled, and from which population. Grain: one row per table.",
        "name varchar not null, key varchar not null",
    ),
    "staged.kept_counts": (
        "The stored rows of staged.census_counts. Grain: one row per column and value.",
        """column_name varchar not null, number double, category varchar, people bigint not null,
        high_earners bigint not null""",
    ),
    "staged.kept_crosstabs": (
        "The stored rows of staged.census_crosstabs. Grain: one row per pair of columns and categories.",
        """column_x varchar not null, column_y varchar not null, is_number boolean not null, category_x varchar,
        category_y varchar, people bigint not null, total double""",
    ),
    "staged.kept_correlations": (
        "The stored rows of staged.census_correlations. Grain: one row per pair of number columns.",
        "column_x varchar not null, column_y varchar not null, pearson double",
    ),
    "models.trees": (
        "How the latest ID3 tree was grown, and its held-out figures. Grain: one row.",
        """run_id integer not null, population_files varchar[] not null, splits varchar not null, max_depth integer,
        min_leaf integer not null, columns varchar[] not null, cut float not null, test json""",
    ),
    "models.tree_nodes": (
        "The latest ID3 tree. The condition leads to a node; column_name and what follows it are the node's own "
        "question. Numbers up to the threshold, or the categories listed, go left. Grain: one row per node.",
        """node_id integer not null, parent_id integer, depth integer not null, reading_order integer not null,
        condition varchar not null, people bigint not null, high_earners bigint not null, column_name varchar,
        gain double, threshold double, categories varchar[], blanks_go_left boolean, left_id integer,
        right_id integer""",
    ),
}


def upgrade() -> None:
    create_tables(TABLES)
