"""Classification metrics, and selection of the decision threshold."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import metrics

from scoring.models.spec import Floats, Labels


def compute_log_loss(labels: Labels, scores: Floats) -> float:
    """Return scikit-learn's log loss without its input validation, which is slower than a boosting step."""
    true_class_probabilities = np.where(labels, scores, 1 - scores.astype(np.float64))
    return float(-np.log(np.maximum(true_class_probabilities, np.finfo(np.float32).eps)).mean())


def find_best_threshold(labels: Labels, scores: Floats, beta: float) -> float:
    """Return the threshold that maximizes F-beta. A tie goes to the highest, which selects the fewest rows."""
    precision, recall, thresholds = metrics.precision_recall_curve(labels, scores)
    denominator = np.maximum(beta**2 * precision + recall, np.finfo(float).tiny)
    f_beta = ((1 + beta**2) * precision * recall / denominator)[:-1]
    return float(thresholds[np.flatnonzero(f_beta == f_beta.max())[-1]])


def compute_f_beta(
    true_positives: ArrayLike, predicted_positives: ArrayLike, positives: ArrayLike, beta: float
) -> NDArray[np.float64]:
    """Return F-beta from counts, or from arrays of counts.

    >>> float(compute_f_beta(true_positives=1, predicted_positives=4, positives=1, beta=1))
    0.4
    """
    denominator = np.maximum(beta**2 * np.asarray(positives) + predicted_positives, np.finfo(float).tiny)
    return np.asarray((1 + beta**2) * np.asarray(true_positives) / denominator)


def compute_f_beta_at_threshold(labels: Labels, scores: Floats, threshold: float, beta: float) -> float:
    is_selected = scores >= np.float32(threshold)
    return float(compute_f_beta((is_selected & labels).sum(), is_selected.sum(), labels.sum(), beta))


def compute_metrics(labels: Labels, scores: Floats, threshold: float, beta: float) -> dict[str, float]:
    """Return the metrics at `threshold`, keyed by the column names of models.evaluations."""
    is_selected = scores >= np.float32(threshold)
    precision, recall, f_beta, _ = metrics.precision_recall_fscore_support(
        labels, is_selected, beta=beta, average="binary", zero_division=0
    )
    return {
        "true_positives": int((is_selected & labels).sum()),
        "false_positives": int((is_selected & ~labels).sum()),
        "false_negatives": int((~is_selected & labels).sum()),
        "true_negatives": int((~is_selected & ~labels).sum()),
        "auc": float(metrics.roc_auc_score(labels, scores)),
        "log_loss": compute_log_loss(labels, scores),
        "accuracy": float((is_selected == labels).mean()),
        "precision": float(precision),
        "recall": float(recall),
        "f_beta": float(f_beta),
        "mean_score": float(scores.mean(dtype=np.float64)),
    }
