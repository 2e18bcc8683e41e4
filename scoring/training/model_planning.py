"""Building the ModelSpec for a list from its columns, the settings and the current promotion."""

from scoring.errors import AlmonerError
from scoring.formatting import format_list, format_suggestion
from scoring.lists.column import Column
from scoring.lists.lookup import get_current_list
from scoring.lists.population import load_population_columns
from scoring.models.spec import ModelSpec, get_mask_fraction
from scoring.storage import Run
from scoring.targets import list_feature_sets
from scoring.training.promotions import load_promotion


class NoFeaturesError(AlmonerError):
    """A list has none of the population's columns."""


def get_usable_columns(run: Run) -> list[Column]:
    """Return the population's feature columns, without those that are protected or in `leave_out`."""
    settings = run.settings.model
    columns = {column.name: column for column in load_population_columns(run.db)}
    for name in settings.leave_out + settings.allow_protected:
        if name not in columns and (name in settings.allow_protected or name not in _list_feature_names(run)):
            hint = format_suggestion(name, [*columns, *_list_feature_names(run)])
            raise AlmonerError(f'[model] in almoner.toml names "{name}", which the population lacks.{hint}')
    excluded_names = {alias for name in settings.leave_out if name in columns for alias in (name, columns[name].fills)}
    usable_columns = [
        column
        for column in columns.values()
        if column.role == "feature"
        and column.name not in excluded_names
        and (not column.is_protected or column.name in settings.allow_protected)
    ]
    if not usable_columns:
        raise AlmonerError(
            "Every column of the population is protected or left out. Change leave_out or allow_protected "
            "under [model] in almoner.toml."
        )
    return usable_columns


def _list_feature_names(run: Run) -> list[str]:
    return [feature.name for feature_set in list_feature_sets() for feature in feature_set.list_features(run)]


def build_model_spec(run: Run, list_name: str | None) -> ModelSpec:
    """Return the spec of the promoted family for the list's columns and null fractions.

    If `list_name` is None, the spec has every usable column and no masking.
    """
    promotion = load_promotion(run.db)
    names = promotion.filter_columns([column.name for column in get_usable_columns(run)])
    mask_fractions = dict.fromkeys(names, 0.0)
    if list_name is not None:
        source = get_current_list(run.db, list_name)
        coverage = run.db.fetch_rows("from clean.coverage where list_name = $name and recorded > 0", name=list_name)
        non_null_fractions = {row["column_name"]: row["share"] for row in coverage}
        mask_fractions = {
            name: get_mask_fraction(1 - non_null_fractions[name]) for name in names if name in non_null_fractions
        }
        if not mask_fractions:
            raise NoFeaturesError(
                f"{source.source} has nothing to score by. It needs values for at least one of "
                f"{format_list(names)}. If it has them under other headers, name those in almoner.toml."
            )
    return ModelSpec(
        promotion.family, mask_fractions, run.settings.model.beta, run.settings.model.seed, promotion.settings
    )
