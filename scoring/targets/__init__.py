"""The prediction targets. To add one, define it in a module of this package and list it in `TARGETS`."""

from scoring.targets.appeal_response import APPEAL_RESPONSE
from scoring.targets.income import INCOME
from scoring.targets.types import FeatureSet, HistoryTarget, PopulationTarget, Ranking, Target

TARGETS: dict[str, Target] = {target.name: target for target in (INCOME, APPEAL_RESPONSE)}
"""In training order. A target can use an earlier one's predictions, and takes precedence over it in the ranking."""


def get_population_target() -> PopulationTarget:
    """Return the target that the population is labelled for. The population has exactly one label."""
    [target] = (target for target in TARGETS.values() if isinstance(target, PopulationTarget))
    return target


def list_history_targets() -> list[HistoryTarget]:
    return [target for target in TARGETS.values() if isinstance(target, HistoryTarget)]


def list_feature_sets() -> list[FeatureSet]:
    """Return every feature set that any target uses, once each."""
    feature_sets = [feature_set for target in TARGETS.values() for feature_set in target.feature_sets]
    for target in list_history_targets():
        feature_sets += [feature_set for source in target.labels for feature_set in source.feature_sets]
    return list(dict.fromkeys(feature_sets))


def get_rankings() -> dict[str, Ranking]:
    """Return the `Ranking` of each target that ranks donors, keyed by basis, in descending precedence."""
    return {target.basis: target.ranking for target in reversed(TARGETS.values()) if target.ranking}
