"""Reading the population into arrays, and splitting it into training and test rows."""

from collections.abc import Sequence

import numpy as np

from scoring.errors import AlmonerError
from scoring.lists.column import LABEL
from scoring.lists.feature_encoding import build_encoding_sql, to_feature_arrays
from scoring.lists.population import load_population_columns
from scoring.models.sample import Sample
from scoring.models.spec import Feature
from scoring.storage import Database, Sql
from scoring.targets import get_population_target
from scoring.targets.feature_sets import build_population_features

MIN_CLASS_SIZE = 10


def build_protected_features(db: Database) -> list[Feature]:
    return build_population_features(db, [column for column in load_population_columns(db) if column.is_protected])


def read_sample(db: Database, relation: str, features: Sequence[Feature]) -> Sample:
    """Return the encoded `features` and the labels of `relation`, a table name or a parenthesised select."""
    table = db.fetch_arrow(
        t"select {build_encoding_sql(features)}, {LABEL:identifier}::float as {LABEL:identifier} "
        t"from {Sql(relation)} order by source_id, line"
    )
    *columns, labels = to_feature_arrays(table, table.column_names)
    return Sample(np.column_stack(columns), labels.astype(bool))


def require_both_classes(sample: Sample, subject: str = "The population has") -> Sample:
    """Return `sample`, or raise if either class has fewer than MIN_CLASS_SIZE rows. `subject` starts the message."""
    positive_count = int(sample.labels.sum())
    if min(positive_count, len(sample) - positive_count) < MIN_CLASS_SIZE:
        raise AlmonerError(
            f"{subject} {positive_count:,} high earners and {len(sample) - positive_count:,} others. Training "
            f"needs at least {MIN_CLASS_SIZE} of each: import a larger census."
        )
    return sample


def split_population(db: Database, features: Sequence[Feature], seed: int) -> tuple[Sample, Sample]:
    """Return the training and test rows. The test rows are the holdout file or, with none, a stratified 20%."""
    labels = get_population_target().labels
    population = require_both_classes(read_sample(db, labels.training_relation, features))
    holdout = read_sample(db, labels.holdout_relation, features)
    return (population, holdout) if len(holdout) else population.split_train_test(seed)
