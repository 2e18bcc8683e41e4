"""Fitting the population's ID3 tree, and scoring a list with it."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
lazy import pandas

from scoring.analysis.stored_tree import StoredTree, load_tree
from scoring.errors import AlmonerError
from scoring.lists.lookup import get_current_list
from scoring.lists.population import load_population_columns
from scoring.storage import Database, Relation, Run
lazy from scoring.analysis.tree_fitting import TreeOptions, fit_and_store_tree, select_tree_columns
lazy from scoring.models.id3 import Splits
lazy from scoring.pipeline.reparse import reparse_stale_sources
lazy from scoring.targets.feature_sets import build_population_features
lazy from scoring.training.dataset import MIN_CLASS_SIZE, read_sample, split_population
lazy from scoring.training.model_planning import get_usable_columns


def fit_population_tree(
    run: Run,
    splits: Splits,
    max_depth: int | None,
    min_leaf: int | None,
    columns: Sequence[str] | None,
    *,
    with_protected: bool,
) -> StoredTree:
    options = TreeOptions(splits, max_depth, min_leaf)
    reparse_stale_sources(run)
    usable = get_usable_columns(_allow_protected_columns(run) if with_protected else run)
    features = build_population_features(run.db, select_tree_columns(run, usable, columns))
    population = read_sample(run.db, Relation("clean.census"), features)
    # A population too small for a test set still gets a tree, without metrics.
    has_enough_rows = min(population.labels.sum(), (~population.labels).sum()) >= MIN_CLASS_SIZE
    train_test_split = split_population(run.db, features, run.settings.model.seed) if has_enough_rows else None
    fit_and_store_tree(run, options, features, population, train_test_split)
    return _require_tree(run.db)


def load_tree_scores(db: Database, list_name: str) -> pandas.DataFrame:
    query = "select * exclude (list_name) from models.tree_scores where list_name = $name order by score desc, donor_id"
    get_current_list(db, list_name)
    _require_tree(db)
    with db.open_relation(query, name=list_name) as result:
        frame: pandas.DataFrame = result.df()
    return frame


def _allow_protected_columns(run: Run) -> Run:
    protected = [column.name for column in load_population_columns(run.db) if column.is_protected]
    model = msgspec.structs.replace(run.settings.model, allow_protected=protected)
    return replace(run, settings=msgspec.structs.replace(run.settings, model=model))


def _require_tree(db: Database) -> StoredTree:
    if tree := load_tree(db):
        return tree
    raise AlmonerError("No tree has been fitted on this population. Run `almoner tree` first.")
