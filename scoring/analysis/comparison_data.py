"""The rows and columns on which families are compared: this workspace's, or the study's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scoring.lists.column import Column
from scoring.lists.population import load_population_columns
from scoring.models.sample import Sample
from scoring.models.spec import Feature, Floats
from scoring.storage import Database, Relation, Run
from scoring.targets.feature_sets import build_population_features
from scoring.training.dataset import build_protected_features, read_sample, require_both_classes
from scoring.training.model_planning import get_usable_columns

STUDY_BETA = 0.5
STUDY_SEED = 0


@dataclass(frozen=True)
class ComparisonData:
    features: list[Feature]
    train: Sample
    test: Sample
    protected: dict[Feature, Floats]
    """The test rows' protected columns, whether or not they are among the features."""
    population_size: int
    """The row count before subsampling."""
    beta: float
    seed: int


def load_comparison_data(run: Run, *, is_study: bool, max_rows: int) -> ComparisonData:
    """Return the training and test rows. Unless `is_study`, the held-out file is reserved to test a promoted model."""
    db = run.db
    if is_study:
        columns = [column for column in load_population_columns(db) if column.role in ("feature", "alias")]
        beta, seed = STUDY_BETA, STUDY_SEED
    else:
        columns, beta, seed = get_usable_columns(run), run.settings.model.beta, run.settings.model.seed
    features, protected = build_population_features(db, columns), build_protected_features(db)
    all_features = list(dict.fromkeys(features + protected))
    if is_study:
        population = require_both_classes(
            _read_complete_rows(db, columns, all_features), "The population's complete rows have"
        )
    else:
        population = require_both_classes(read_sample(db, Relation("clean.census"), all_features))
    train, test = population.subsample(max_rows, seed).split_train_test(seed)
    feature_indices = range(len(features))
    protected_columns = {feature: test.rows[:, all_features.index(feature)] for feature in protected}
    return ComparisonData(
        features,
        train.select_columns(feature_indices),
        test.select_columns(feature_indices),
        protected_columns,
        len(population),
        beta,
        seed,
    )


def _read_complete_rows(db: Database, columns: Sequence[Column], features: Sequence[Feature]) -> Sample:
    """Return the population and its held-out file in line order, without rows that have a missing or unknown value."""
    pooled = read_sample(db, Relation("(from clean.census union all from clean.held_out)"), features)
    is_complete = np.ones(len(pooled), bool)
    for column, feature, values in zip(columns, features, pooled.columns, strict=False):
        unknown_codes = [code for code, value in enumerate(feature.vocabulary or ()) if value == column.unknown_as]
        is_complete &= ~np.isnan(values) & ~np.isin(values, unknown_codes)
    return pooled.take_rows(is_complete)
