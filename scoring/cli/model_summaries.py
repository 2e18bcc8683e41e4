"""Terminal output of training, model selection and scoring."""

from collections.abc import Iterator

from scoring.formatting import format_count_noun, format_list
lazy from scoring.storage import Row
lazy from scoring.training.registry import Model
lazy from scoring.training.score_summary import ScoreSummary

_STRATEGY_LABELS = {
    "model": "the response model",
    "everyone": "mailing everyone",
    "rule": "the recency-frequency-amount rule",
}


def format_training_summary(model: Model) -> Iterator[str]:
    yield f"Model {model.model_id} uses {format_list(feature.name for feature in model.features)}."
    if model.protected_left_out:
        yield f"Left out as protected: {format_list(model.protected_left_out)}."
    yield format_metrics(model.figures["test"])
    if model.would_help:
        best = model.would_help[0]
        yield f"Of the missing columns, {best['column_name']} would help most: about {best['auc_gain']:+.3f} AUC."


def format_metrics(metrics: Row) -> str:
    return (
        f"Test set of {metrics['people']:,} people: AUC {metrics['auc']:.4f}, log loss {metrics['log_loss']:.4f}, "
        f"F{metrics['beta']:g} {metrics['f_beta']:.3f} (precision {metrics['precision']:.1%}, "
        f"recall {metrics['recall']:.1%} at a threshold of {metrics['cut']:.2f})."
    )


def format_model_selection(selection: Row) -> Iterator[str]:
    if not selection["results_model_id"]:
        yield f"No response model for {selection['list_name']} yet. {selection['reason']}"
        return
    yield (
        f"Model {selection['results_model_id']} was trained on the {selection['labels']} of {selection['list_name']}. "
        f"Validation sample: {format_count_noun(selection['people'], 'donor')}, "
        f"of whom {selection['responders']:,} gave. "
        f"AUC {selection['auc']:.3f} ({selection['auc_low']:.3f} to {selection['auc_high']:.3f})."
    )
    if selection["columns_lacking"]:
        yield f"Columns excluded because the list has no values for them: {format_list(selection['columns_lacking'])}."
    yield f"Net revenue from 1,000 donors at {selection['cost_per_letter']:,.2f} a letter, with 95% intervals:"
    for name, title in _STRATEGY_LABELS.items():
        if selection[f"{name}_net"] is not None:
            net, low, high = (f"{1000 * selection[f'{name}_net{suffix}']:,.0f}" for suffix in ("", "_low", "_high"))
            yield f"  {title:<34}{net:>8}  ({low} to {high})"
    yield selection["reason"]


def format_score_summary(summary: ScoreSummary) -> Iterator[str]:
    if summary.is_new_model:
        yield from format_training_summary(summary.model)
    model_ids = summary.model.model_id
    if summary.verdict:
        yield from format_model_selection(summary.verdict)
        if summary.verdict["is_in_use"]:
            model_ids = summary.verdict["results_model_id"]
            if census_count := summary.scored - summary.by_results:
                model_ids += f" ({summary.by_results:,}) and {summary.model.model_id} ({census_count:,})"
    yield (
        f"Scored {format_count_noun(summary.scored, 'donor')} of {summary.list_name} with {model_ids}: "
        f"{summary.recommended:,} recommended."
    )
    if unscored_count := summary.donors - summary.scored:
        yield f"Left unscored: {unscored_count:,}. The reasons are in scores.unscored."
