"""Training every target for a list and scoring it, for the commands `train`, `score` and `nightly`."""

from dataclasses import replace
from functools import cache, cached_property

from scoring.giving.appeal_features import materialize_list_inputs
from scoring.monitoring.distributions import record_distributions
from scoring.pipeline.reparse import reparse_stale_sources
from scoring.release import VERSION
from scoring.storage import Relation, Run, compute_fingerprint, load_query
from scoring.storage.memory import RESPONSE_MODEL_ROWS_PER_MB
from scoring.targets import TARGETS, get_population_target, list_history_targets
from scoring.targets.types import HistoryTarget, ListContext
from scoring.training.batch_scoring import score_incrementally
from scoring.training.full_scoring import store_predictions
from scoring.training.history_models import (
    delete_outdated_scorecards,
    has_scoring_key,
    load_model_record,
    load_model_selection,
    store_scoring_key,
)
from scoring.training.history_selection import select_history_model
from scoring.training.model_planning import NoFeaturesError, build_model_spec
from scoring.training.population_selection import select_population_model
from scoring.training.prediction_storage import list_ranking_models, repeat_scoring
from scoring.training.predictions import (
    Predictions,
    materialize_inputs,
    predict_with_history_model,
    predict_with_population_model,
)
from scoring.training.registry import load_model
from scoring.training.score_summary import ScoreSummary, summarize_scoring
lazy from scoring.training.population_fitting import fit_and_store_model


def run_scoring(run: Run, list_name: str) -> ScoreSummary:
    db = run.db
    reparse_stale_sources(run, list_name)
    pipeline = _ListPipeline(run, list_name, is_imported=True)
    pipeline.select_population_model()
    key = pipeline.compute_scoring_key()
    is_current = key is not None and has_scoring_key(db, list_name, key)
    pipeline.select_history_models(is_current=is_current)
    models = [load_model(db, model_id) for model_id in pipeline.model_ids.values()]
    ranking_models = list_ranking_models(models)
    if all(model.is_population_model for model in models):
        summary = score_incrementally(run, list_name, models[0], is_new_model=pipeline.is_new_model)
    else:
        if is_current:
            repeat_scoring(run, list_name)
        else:
            store_predictions(run, list_name, [pipeline.get_predictions(model.target) for model in models])
        summary = summarize_scoring(db, list_name, ranking_models[0], is_new_model=pipeline.is_new_model)
    record_distributions(db, list_name, summary.donors, ranking_models)
    if key is None:
        return summary
    store_scoring_key(db, list_name, key)
    delete_outdated_scorecards(db, list_name)
    return replace(summary, verdict=db.fetch_row("from models.verdicts where list_name = $name", name=list_name))


def run_training(run: Run, list_name: str | None) -> str:
    """Return the population model's id or, for a list that can have none, the id of the model that ranks it."""
    reparse_stale_sources(run, list_name)
    for row in run.db.fetch_rows(load_query("pipeline/lists_with_response_data")):
        if list_name in (None, row["list_name"]):
            reparse_stale_sources(run, row["list_name"])
            pipeline = _ListPipeline(run, row["list_name"], is_imported=row["is_listed"])
            pipeline.select_population_model()
            try:
                pipeline.select_history_models(is_current=False)
            except NoFeaturesError:
                if list_name:
                    raise
                continue
            if list_name and pipeline.ranking_model_ids and get_population_target().name not in pipeline.model_ids:
                return pipeline.ranking_model_ids[0]
    return fit_and_store_model(run, build_model_spec(run, list_name))


class _ListPipeline:
    """Selects a model for each target of one list, and computes each model's predictions at most once."""

    def __init__(self, run: Run, list_name: str, *, is_imported: bool) -> None:
        self.model_ids: dict[str, str] = {}
        """The models in use, keyed by target name, in the order of `TARGETS`."""
        self.is_new_model = False
        self.get_predictions = cache(self._predict_target)
        self._list_inputs: Relation | None = None
        self._population_error: NoFeaturesError | None = None
        self._run, self._list_name = run, list_name
        self._context = ListContext(
            run,
            list_name,
            is_imported,
            self.model_ids,
            materialize_predictions=lambda target_name: self.get_predictions(target_name).table,
            materialize_list_inputs=self._materialize_list_inputs,
        )

    @property
    def ranking_model_ids(self) -> list[str]:
        return [model_id for target_name, model_id in self.model_ids.items() if TARGETS[target_name].ranking]

    @cached_property
    def _has_history(self) -> bool:
        return any(source.has_data(self._context) for target in list_history_targets() for source in target.labels)

    def select_population_model(self) -> None:
        if not self._context.is_imported:
            return
        try:
            model_id, self.is_new_model = select_population_model(self._run, self._list_name)
        except NoFeaturesError as error:
            self._population_error = error
        else:
            self.model_ids[get_population_target().name] = model_id

    def compute_scoring_key(self) -> str | None:
        """Return a fingerprint of the inputs of training and scoring, or None if the list has no history."""
        if not self._has_history:
            return None
        run = self._run
        state = run.db.fetch_row(load_query("pipeline/response_data_state"), list_name=self._list_name, today=run.today)
        settings = run.settings.model, run.settings.outreach
        return compute_fingerprint(
            VERSION, state, self._context.last_gift_date, self.model_ids, list(TARGETS), settings
        )

    def select_history_models(self, *, is_current: bool) -> None:
        """Use each model that beats its baseline, or that alone can rank the list. `is_current` skips training."""
        db, skip_reason = self._run.db, None
        if self._has_history and not is_current:
            db.raise_memory_limit(rows_per_mb=RESPONSE_MODEL_ROWS_PER_MB)
        for target in list_history_targets():
            if is_current:
                selection = load_model_selection(db, self._list_name, target.name)
            else:
                selection = select_history_model(self._context, target)
            if selection.model_id and (selection.is_better or (target.ranking and not self.ranking_model_ids)):
                self.model_ids[target.name] = selection.model_id
            elif target.ranking:
                skip_reason = selection.skip_reason
        if self._population_error and not self.ranking_model_ids:
            advice = skip_reason or "Or import its gifts, or the results of an appeal."
            raise NoFeaturesError(f"{self._population_error} {advice}")

    def _materialize_list_inputs(self) -> Relation:
        if self._list_inputs is None:
            self._list_inputs = materialize_list_inputs(self._run, self._list_name)
        return self._list_inputs

    def _predict_target(self, target_name: str) -> Predictions:
        db, target = self._run.db, TARGETS[target_name]
        model = load_model(db, self.model_ids[target_name])
        if not isinstance(target, HistoryTarget):
            return predict_with_population_model(self._run, self._list_name, model)
        record = load_model_record(db, model.model_id)
        inputs_table = materialize_inputs(self._context, target, model, record)
        if self._list_inputs:
            db.drop_temp_tables(self._list_inputs)  # It can be as large as the list.
            self._list_inputs = None
        return predict_with_history_model(self._run, model, record, inputs_table)
