"""Estimating the AUC that each column missing from a list would add."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

from scoring.models.boosting import build_dmatrix, fit_booster
from scoring.models.sample import Sample
from scoring.models.scorecard import get_cpu_count
from scoring.models.spec import Feature
from scoring.storage import Row

# These limits are sufficient to rank the columns.
TREE_COUNT = 80
MAX_ROWS = 40_000


def estimate_auc_gains(
    train: Sample, usable_features: Sequence[Feature], used_indices: list[int], seed: int
) -> list[Row]:
    """Return a row of models.missing_columns for each of `usable_features` that is not in `used_indices`.

    Each gain compares small models with and without the feature, on a validation split of `train`.
    """
    missing_indices = [index for index in range(len(usable_features)) if index not in used_indices]
    if not missing_indices:
        return []
    row_count = min(len(train.labels), MAX_ROWS)
    rows, validation_rows, labels, validation_labels = train_test_split(
        train.rows,
        train.labels,
        train_size=row_count * 2 // 3,
        test_size=row_count // 3,
        random_state=seed,
        stratify=train.labels,
    )

    def compute_auc(columns: list[int]) -> float:
        features = [usable_features[index] for index in columns]
        booster = fit_booster(rows[:, columns], labels, features, TREE_COUNT, seed)
        return float(
            roc_auc_score(validation_labels, booster.predict(build_dmatrix(validation_rows[:, columns], features)))
        )

    with ThreadPoolExecutor(get_cpu_count()) as executor:
        baseline_auc, *aucs = executor.map(
            compute_auc, [used_indices, *([*used_indices, index] for index in missing_indices)]
        )
    return [
        {"column_name": usable_features[index].name, "auc_gain": auc - baseline_auc}
        for index, auc in zip(missing_indices, aucs, strict=True)
    ]
