"""Computes and formats the reasons for donors' scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import inf, isnan

import numpy as np

from scoring.formatting import format_money
from scoring.lists.column import Column
from scoring.lists.feature_encoding import build_encoding_sql
from scoring.lists.population import load_population_columns
from scoring.models.reasons import Explainer
from scoring.storage import Database, Relation, load_query
from scoring.targets import list_feature_sets
from scoring.training.feature_query import build_feature_query
from scoring.training.registry import Model
from scoring.training.scorecard_storage import load_scorecard

# In log-odds: about 10% higher odds. Reports omit weaker reasons.
MIN_CONTRIBUTION = 0.1
MAX_REASONS = 3


@dataclass(frozen=True)
class Reason:
    column_name: str
    contribution: float
    """What the value adds to the log-odds of the outcome that the model's target predicts."""
    words: str
    theme: str | None
    """The key that groups similar reasons: the category, or the title of a numeric column. None if missing."""


class ReasonFormatter:
    """Formats the encoded values of a model's features as text."""

    def __init__(self, db: Database, model: Model, currency: str) -> None:
        self._texts = {name: text for features in list_feature_sets() for name, text in features.feature_text.items()}
        columns_by_name = {
            name: _build_feature_column(name, text.title, text.phrase) for name, text in self._texts.items()
        }
        columns_by_name |= {column.name: column for column in load_population_columns(db)}
        self.model, self.currency = model, currency
        self.columns = [
            columns_by_name.get(feature.name) or _build_feature_column(feature.name) for feature in model.features
        ]
        self.value_labels: dict[tuple[str, str | float], str] = {}
        for row in db.fetch_rows(load_query("reporting/category_labels")):
            self.value_labels[row["column_name"], row["value"]] = self.value_labels[row["fills"], row["number"]] = row[
                "words"
            ]

    def format_value(self, index: int, value: float) -> tuple[str, str | None]:
        """Return the text and the theme for an encoded `value` of the feature at `index`."""
        column, vocabulary = self.columns[index], self.model.features[index].vocabulary
        if isnan(value):
            may_be_rare = vocabulary is not None and not self.model.is_population_model
            return f"{column.title} {'rare or ' if may_be_rare else ''}not recorded", None
        if vocabulary is not None:
            category = vocabulary[int(value)]
            words = self.value_labels.get((column.name, category)) or f"{column.title}: {category}"
            return words, words
        if value == 0 and column.phrase and column.lowest == 0:
            return f"no {column.title}", f"no {column.title}"
        return self.value_labels.get((column.name, value)) or self._format_number(column, value), column.title

    def _format_number(self, column: Column, value: float) -> str:
        if (text := self._texts.get(column.name)) and (formatted := text.format_value(value)):
            return formatted
        if "¤" in column.phrase:
            return column.phrase.replace("¤", "").format(format_money(value, self.currency, 2 if value % 1 else 0))
        number = f"{round(value, 2):,.10g}" if abs(value) >= 1 else f"{value:.2g}"
        phrase = column.phrase.replace("(s)", "" if value == 1 else "s")
        return phrase.format(number) if phrase else f"{column.title}: {number}"


def compute_reasons(
    db: Database, formatter: ReasonFormatter, list_name: str, donors: Relation, min_contribution: float = -inf
) -> dict[str, list[Reason]]:
    """Return the reasons of at least `min_contribution` for a few donors, in descending order, keyed by donor id.

    `donors` has their rows of clean.donors, so that a population model need not scan the whole list.
    """
    model = formatter.model
    if not model.gives_reasons:
        return {}
    source = t"{donors}"
    if not model.is_population_model:
        source = t"({build_feature_query(db, model, list_name)}) semi join {donors} using (donor_id)"
    rows = db.fetch_rows(t"select donor_id, {build_encoding_sql(model.features)} from {source}")
    names = [feature.name for feature in model.features]
    columns = np.array([[row[name] for row in rows] for name in names], np.float32)
    contributions = Explainer(load_scorecard(db, model.model_id, model.features)).compute_contributions(list(columns))
    format_value = cache(formatter.format_value)
    order = np.argsort(-contributions, axis=1, kind="stable")
    return {
        row["donor_id"]: [
            Reason(names[index], points[index], *format_value(index, row[names[index]]))
            for index in indexes
            if points[index] >= min_contribution
        ]
        for row, points, indexes in zip(rows, contributions.tolist(), order.tolist(), strict=True)
    }


def filter_positive_reasons(reasons: Sequence[Reason]) -> list[Reason]:
    return [reason for reason in reasons if reason.theme and reason.contribution >= MIN_CONTRIBUTION][:MAX_REASONS]


def find_common_themes(donors: Sequence[Sequence[Reason]], max_themes: int) -> list[tuple[str, float]]:
    """Return the most common themes of the donors' top reasons, each with the fraction of donors who have it."""
    themes = Counter(str(reason.theme) for reasons in donors for reason in filter_positive_reasons(reasons))
    return [(theme, donor_count / len(donors)) for theme, donor_count in themes.most_common(max_themes)]


def _build_feature_column(name: str, words: str = "", phrase: str = "") -> Column:
    return Column(name=name, role="feature", words=words, phrase=phrase)
