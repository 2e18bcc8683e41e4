"""Selecting each family's settings by cross-validated F-beta, within a time budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic

import numpy as np

from scoring.models.calibrated_model import fit_ranker
from scoring.models.families import FAMILIES
from scoring.models.metrics import compute_f_beta_at_threshold, find_best_threshold
from scoring.models.sample import Sample, split_stratified_folds
from scoring.models.spec import FamilySettings, Feature
from scoring.models.threads import map_in_threads

# Enough to rank settings. The chosen ones are then cross-validated on all the training rows.
TUNING_ROWS = 15_000
TUNING_FOLDS = 3


@dataclass(frozen=True)
class Trial:
    family: str
    settings: FamilySettings
    f_beta: float | None
    """None if the budget expired before the trial finished."""


def tune_families(
    train: Sample,
    features: Sequence[Feature],
    beta: float,
    seed: int,
    budget_seconds: float,
    on_progress: Callable[[float], None],
) -> list[Trial]:
    """Run trials round-robin across families. `budget_seconds` truncates the sequence, but never reorders it."""
    deadline = monotonic() + budget_seconds
    sample = train.subsample(TUNING_ROWS, seed)
    folds = split_stratified_folds(sample.labels, seed, TUNING_FOLDS)

    def run_trial(job: tuple[str, FamilySettings]) -> Trial:
        scores = np.empty(len(sample), np.float32)
        for train_indices, validation_indices in folds:
            if monotonic() >= deadline:
                return Trial(*job, None)
            scores[validation_indices] = fit_ranker(
                *job, sample.take_rows(train_indices), features, seed
            ).compute_scores(sample.take_rows(validation_indices).columns)
        return Trial(
            *job,
            compute_f_beta_at_threshold(sample.labels, scores, find_best_threshold(sample.labels, scores, beta), beta),
        )

    jobs = [
        (name, family.settings_grid[grid_index])
        for grid_index in range(max(len(family.settings_grid) for family in FAMILIES.values()))
        for name, family in FAMILIES.items()
        if len(family.settings_grid) > max(grid_index, 1)
    ]
    trials = []
    for trial in map_in_threads(run_trial, jobs):
        trials.append(trial)
        on_progress(len(trials) / len(jobs))
    return trials


def select_best_settings(family: str, trials: Sequence[Trial]) -> FamilySettings:
    """Return the settings of the best completed trial (the earliest on a tie), or the family's default."""
    completed = [trial for trial in trials if trial.family == family and trial.f_beta is not None]
    if completed:
        return max(completed, key=lambda trial: trial.f_beta or 0).settings
    return FAMILIES[family].settings_grid[0] if family in FAMILIES else {}
