"""The scorecard's metrics on adult.test, for lists with progressively fewer columns."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import fbeta_score, log_loss, precision_score, roc_auc_score

from benchmarks.data import load_census_file
from scoring import Workspace


def measure_scorecard_quality(directory: Path, _row_count: int, _repeats: int, seed: int) -> None:
    """Import and score each list through the public API, and evaluate the stored scores."""
    people = load_census_file("adult.test")
    labels = people.pop("is_high_income")
    with_nulls = people.mask(np.random.default_rng(seed).random(people.shape) < 0.3)
    lists = {
        "Every column": people,
        "30% of cells blank": with_nulls,
        "No capital gains or losses": people.drop(columns=["capital_gain", "capital_loss"]),
        "Age, education, marital status, occupation": people[["age", "education", "marital_status", "occupation"]],
        "Age and marital status": people[["age", "marital_status"]],
        "Age alone": people[["age"]],
    }
    workspace = Workspace.create(directory / "workspace")
    print(f"\nadult.test, of whom {labels.mean():.4f} are high earners\n")
    print("| The list has | AUC | Log loss | F0.5 | Precision | Mean score |\n|---|--:|--:|--:|--:|--:|")
    for title, columns in lists.items():
        workspace.import_list(columns.rename_axis("id"))
        workspace.score()
        scores = workspace.sql("select donor_id::int as id, score::double as score, is_recommended from scores.latest")
        print(f"| {title} | {_format_metrics(scores, labels[scores['id']])} |", flush=True)


def _format_metrics(scores: pd.DataFrame, labels: pd.Series) -> str:
    metrics = [
        f"{roc_auc_score(labels, scores['score']):.4f}",
        f"{log_loss(labels, scores['score']):.4f}",
        f"{fbeta_score(labels, scores['is_recommended'], beta=0.5):.3f}",
        f"{precision_score(labels, scores['is_recommended']):.3f}",
        f"{scores['score'].mean():.4f}",
    ]
    return " | ".join(metrics)
