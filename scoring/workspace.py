"""The Python API: one method for each command. Each opens a session and delegates to a package.

The imports are lazy, so that a command loads only the libraries that it uses.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self, TextIO

lazy import pandas
lazy import pyspark.sql

from scoring.errors import AlmonerError
from scoring.pipeline.session import open_published_copy, open_read_session, open_write_session
from scoring.settings import Settings, load_settings
from scoring.storage import Progress, Row, Run, WorkspacePaths, load_query
from scoring.storage.paths import expand_user_path
from scoring.storage.query_output import OutputFormat, StreamingDatabase, fetch_dataframe
from scoring.storage.run import ignore_progress
lazy from scoring.analysis.comparison import compare_families
lazy from scoring.analysis.stored_comparison import Comparison, load_comparison
lazy from scoring.analysis.stored_tree import StoredTree
lazy from scoring.dataframes.local import score_frame
lazy from scoring.delivery.sender import Delivery, send_outbox
lazy from scoring.giving.appeal_responses import AppealSummary, import_appeal_responses
lazy from scoring.giving.gift_import import GiftSummary, import_gifts
lazy from scoring.identity.donors import find_donor, lift_suppression
lazy from scoring.identity.erasure import Erasure, erase_donor
lazy from scoring.identity.suppressions import SuppressionSummary, import_configured_suppressions, import_suppressions
lazy from scoring.lists.bundled_census import import_bundled_census
lazy from scoring.lists.import_summary import ImportSummary
lazy from scoring.lists.lookup import get_current_list, get_current_scoring
lazy from scoring.lists.population_import import import_census
lazy from scoring.models.id3 import Splits
lazy from scoring.monitoring.status import read_status
lazy from scoring.outreach.campaigns import Selection, create_campaign, delete_unexported_campaign, find_campaign
lazy from scoring.outreach.donor_explanation import DonorExplanation, collect_donor_records
lazy from scoring.outreach.sizing import MailingLimits
lazy from scoring.pipeline.export import ExportSummary, export_campaign
lazy from scoring.pipeline.list_import import import_list
lazy from scoring.pipeline.nightly import NightlyResult, run_nightly
lazy from scoring.pipeline.reasons import explain_donor_with_reasons, load_donor_reasons, load_top_reasons
lazy from scoring.pipeline.reparse import reparse_stale_sources
lazy from scoring.pipeline.reports import render_report
lazy from scoring.pipeline.scoring import run_scoring, run_training
lazy from scoring.pipeline.source_resolution import (
    SourceArgument,
    create_data_source,
    parse_suppression_reason,
    resolve_census_sources,
    resolve_gift_source,
    resolve_list_source,
)
lazy from scoring.pipeline.tree import fit_population_tree, load_tree_scores
lazy from scoring.pipeline.write_back import write_back_scores
lazy from scoring.reporting.reasons import Reason
lazy from scoring.reporting.report_files import ReportFiles
lazy from scoring.spark.partitions import score_rows
lazy from scoring.spark.tables import SparkSummary, TableLocation, read_table, translate_spark_errors, write_scores
lazy from scoring.training.model_planning import build_model_spec
lazy from scoring.training.promotions import Promotion, promote_model, roll_back_promotion
lazy from scoring.training.registry import Model, load_model
lazy from scoring.training.score_summary import ScoreSummary

DEFAULT_BUDGET_SECONDS = 60
DEFAULT_MAX_ROWS = 50_000
# At most sixteen leaves, so that the printed tree fits on one screen.
DEFAULT_DEPTH = 4


class Workspace:
    """A directory that holds the settings, the warehouse, the analysts' copy, the reports and the outbox.

    An instance keeps no file open. A method that changes data does so in one transaction, and then publishes a copy.
    """

    def __init__(self, path: str | Path = ".", progress: Progress = ignore_progress) -> None:
        self._paths = WorkspacePaths(expand_user_path(path).resolve())
        self._progress = progress
        self._paths.require_exists()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.path)!r})"

    @classmethod
    def create(cls, path: str | Path, progress: Progress = ignore_progress) -> Self:
        """Create a workspace in a new or empty directory, with the bundled census."""
        paths = WorkspacePaths(expand_user_path(path).resolve())
        with paths.create_directories(), open_write_session(paths, "init", progress) as run:
            import_bundled_census(run)
        return cls(paths.root, progress)

    @property
    def path(self) -> Path:
        return self._paths.root

    # Imports

    def import_census(
        self,
        *sources: SourceArgument,
        replace: bool = False,
        label: str | None = None,
        above: float | None = None,
        held_out: SourceArgument | None = None,
        sheet: str | None = None,
        table: str | None = None,
        query: str | None = None,
    ) -> list[ImportSummary]:
        """Add labelled rows to the population or, with `replace`, replace it."""
        training_sources, holdout_source = resolve_census_sources(sources, held_out, sheet, table, query)
        with self._open_write_session("import census") as run:
            return import_census(run, training_sources, holdout_source, replace=replace, label=label, above=above)

    def import_list(
        self,
        source: SourceArgument | None = None,
        name: str = "main",
        *,
        sheet: str | None = None,
        table: str | None = None,
        query: str | None = None,
        accept: bool = False,
    ) -> ImportSummary:
        """Replace the list `name` with a file, DataFrame or database table. The default is the list's `source` setting.

        A source that looks truncated, much smaller or of other people is refused, unless `accept` is true.
        """
        with self._open_write_session("import list") as run:
            reparse_stale_sources(run)
            data_source = resolve_list_source(run, name, source, sheet, table, query)
            hint = "repeat `almoner import list` with --accept (in Python, accept=True)"
            return import_list(run, data_source, name, accept=accept, accept_hint=hint)

    def import_gifts(
        self,
        source: SourceArgument | None = None,
        list_name: str = "main",
        *,
        replace: bool = False,
        sheet: str | None = None,
        table: str | None = None,
        query: str | None = None,
    ) -> GiftSummary:
        """Add a gift export to a list's gifts or, with `replace`, replace them. The default is the `gifts` setting."""
        with self._open_write_session("import gifts") as run:
            data_source = resolve_gift_source(run, list_name, source, sheet, table, query)
            return import_gifts(run, data_source, list_name, replace_existing=replace)

    def import_suppressions(
        self,
        source: SourceArgument,
        list_name: str | None = None,
        reason: str = "opted-out",
        *,
        sheet: str | None = None,
        table: str | None = None,
        query: str | None = None,
    ) -> SuppressionSummary:
        """Suppress the people in `source`. If `list_name` is None, their ids apply to every list."""
        with self._open_write_session("import suppressions") as run:
            if list_name is not None:
                get_current_list(run.db, list_name)
            data_source = create_data_source(source, sheet, table, query)
            return import_suppressions(run, data_source, list_name, parse_suppression_reason(reason))

    def import_results(
        self,
        source: SourceArgument,
        responded: str,
        amount: str,
        true_rate: float | None = None,
        list_name: str = "main",
        *,
        trust: Sequence[str] = (),
        sheet: str | None = None,
        table: str | None = None,
        query: str | None = None,
    ) -> AppealSummary:
        """Import a past appeal: one row for each person mailed. The list itself can be imported later.

        `true_rate` is the response rate of the whole appeal, if `source` oversamples responders. `trust` names columns
        to keep although they appear to leak the response.
        """
        data_source = create_data_source(source, sheet, table, query)
        trusted_headers = [trust] if isinstance(trust, str) else trust
        with self._open_write_session("import results") as run:
            return import_appeal_responses(run, data_source, list_name, responded, amount, true_rate, trusted_headers)

    # Training and scoring

    def train(self, list_name: str | None = None) -> Model:
        """Fit the promoted model family to a list's columns or, if `list_name` is None, to every usable column.

        The response model of that list, or of every list, is fitted too: see `verdicts`. It is the model returned for a
        list that has no census columns.
        """
        with self._open_write_session("train") as run:
            return load_model(run.db, run_training(run, list_name))

    def score(self, list_name: str = "main") -> ScoreSummary:
        """Score a list. A model is trained first if no stored one is compatible with the list."""
        with self._open_write_session("score") as run:
            return run_scoring(run, list_name)

    def verdicts(self) -> dict[str, Row]:
        """Return each list's row of models.verdicts: its response model's metrics, and whether it is used."""
        with self._open_read_session() as db:
            return {row["list_name"]: row for row in db.fetch_rows("from models.verdicts order by list_name")}

    def scores(self, list_name: str = "main") -> pandas.DataFrame:
        """Return a list's donors in rank order, followed by the unscored ones with their `unscored_reason`."""
        with self._open_read_session() as db:
            get_current_scoring(db, list_name)
        return self.sql(load_query("outreach/list_scores"), list_name=list_name)

    def reasons(self, donor_id: str, list_name: str = "main") -> list[Reason]:
        """Return each feature's contribution to a donor's log-odds, in descending order."""
        with self._open_read_session() as db:
            return load_donor_reasons(db, donor_id, list_name, self._load_settings().outreach.currency)

    def top_reasons(self, list_name: str = "main") -> pandas.DataFrame:
        """Return each scored donor's three largest contributions, as reason_N, column_N and contribution_N.

        The rows are unordered.
        """
        with self._open_read_session() as db:
            return load_top_reasons(db, list_name, self._load_settings().outreach.currency)

    def predict(self, frame: pandas.DataFrame, list_name: str = "main") -> pandas.DataFrame:
        """Score `frame` with the settings of `list_name`, without importing it. The result has the frame's index."""
        if not isinstance(frame, pandas.DataFrame):
            raise AlmonerError("predict takes a pandas DataFrame. For one of Spark's, use predict_spark.")
        return score_frame(self._paths, self._progress, frame, list_name)

    def predict_spark(
        self,
        source: pyspark.sql.DataFrame | TableLocation,
        list_name: str = "main",
        *,
        keep: Sequence[str] | None = None,
    ) -> pyspark.sql.DataFrame:
        """Score a Spark DataFrame, table or Parquet path in the executors.

        `keep` names the columns to pass through. The default is the id or, if there is none, every column.
        """
        _require_spark()
        with translate_spark_errors():
            return score_rows(self._paths, self._progress, *read_table(source), list_name, keep)[0]

    def score_spark(
        self,
        source: pyspark.sql.DataFrame | TableLocation,
        target: TableLocation,
        list_name: str = "main",
        *,
        keep: Sequence[str] | None = None,
    ) -> SparkSummary:
        """Write the result of `predict_spark` to the table or Parquet path `target`, replacing earlier scores."""
        _require_spark()
        with translate_spark_errors():
            return write_scores(self._paths, self._progress, source, target, list_name, keep)

    # Analysis

    def compare(
        self, *, study: bool = False, budget: float = DEFAULT_BUDGET_SECONDS, rows: int = DEFAULT_MAX_ROWS
    ) -> Comparison:
        """Tune, cross-validate and test every model family. The model that scores lists changes only on `promote`.

        `budget` limits tuning, in seconds. A population with more than `rows` rows is sampled. `study` uses the
        CharityML study's data: the held-out file too, complete rows only, and every column.
        """
        with self._open_write_session("compare") as run:
            reparse_stale_sources(run)
            return load_comparison(run.db, compare_families(run, is_study=study, budget_seconds=budget, max_rows=rows))

    def promote(self, model: str) -> Promotion:
        """Score lists with the family and settings of `model`, which is a model id, a family, or "winner"."""
        with self._open_write_session("promote") as run:
            promotion = promote_model(run, model)
            build_model_spec(run, None)  # Raises if no usable column is left for the promoted model.
            return promotion

    def roll_back(self) -> Promotion:
        """Undo the latest promotion, and return the one that is then in effect."""
        with self._open_write_session("promote") as run:
            return roll_back_promotion(run)

    def tree(
        self,
        splits: Splits = "median",
        *,
        max_depth: int | None = DEFAULT_DEPTH,
        min_leaf: int | None = None,
        columns: Sequence[str] | None = None,
        with_protected: bool = False,
    ) -> StoredTree:
        """Fit an ID3 tree to the population, replacing the stored one.

        A `max_depth` of None is unlimited. The default `min_leaf` is a thousandth of the rows.
        """
        with self._open_write_session("tree") as run:
            return fit_population_tree(run, splits, max_depth, min_leaf, columns, with_protected=with_protected)

    def tree_scores(self, list_name: str = "main") -> pandas.DataFrame:
        """Return the stored tree's score and rule for each donor of a list, by descending score."""
        # No memory limit: the recursive query cannot spill, and the DataFrame holds the whole result.
        with open_published_copy(self._paths, self._progress) as db:
            return load_tree_scores(db, list_name)

    # Mailings

    def select(
        self,
        campaign: str,
        list_name: str = "main",
        *,
        letters: int | None = None,
        budget: float | None = None,
        cost: float | None = None,
        control: float = 0,
        appeal_code: str | None = None,
        replace: bool = False,
        dry_run: bool = False,
    ) -> Selection:
        """Create a campaign of the top-ranked eligible households or, with no limit, of the recommended ones."""
        with self._open_write_session("select", dry_run=dry_run) as run:
            settings = run.settings.outreach
            cost = settings.cost_per_letter if cost is None else cost
            limits = MailingLimits(letters, budget, cost, control, len(settings.seeds))
            import_configured_suppressions(run)
            if replace:
                delete_unexported_campaign(run.db, campaign)
            return create_campaign(run, campaign, list_name, limits, appeal_code)

    def export(self, campaign: str, file: str | Path) -> ExportSummary:
        """Write the mail file, and a pull list of anyone suppressed or flagged as a bad address since the selection."""
        with self._open_write_session("export") as run:
            return export_campaign(run, campaign, expand_user_path(file))

    def letters(self, campaign: str) -> pandas.DataFrame:
        """Return a campaign's letters, without anyone suppressed since the selection. This changes nothing."""
        with self._open_read_session() as db:
            find_campaign(db, campaign)
        return self.sql("from outreach.mail_file where campaign = $name order by donor_id", name=campaign)

    def write_back(
        self, target: str | Path, list_name: str = "main", table: str = "almoner_scores", *, reasons: bool = False
    ) -> str:
        """Write a list's scores to a file, or to `table` at a SQLAlchemy URL. Return the destination's name."""
        return write_back_scores(self._paths, self._progress, target, list_name, table, with_reasons=reasons)

    # Individual donors

    def why(self, donor_id: str, list_name: str | None = None) -> tuple[DonorExplanation, list[Reason]]:
        """Return whether a donor is mailed and why, and the reasons for their score."""
        with self._open_read_session() as db:
            donor = find_donor(db, donor_id, list_name)
            return explain_donor_with_reasons(db, donor, self._load_settings().outreach.currency)

    def everything_held(self, donor_id: str, list_name: str | None = None) -> dict[str, Any]:
        """Return every stored row about a donor, keyed by relation."""
        with self._open_read_session() as db:
            return collect_donor_records(db, find_donor(db, donor_id, list_name))

    def lift(self, donor_id: str, list_name: str | None = None, reason: str = "opted-out") -> None:
        """Lift the suppression `reason` from one donor."""
        with self._open_write_session("lift") as run:
            lift_suppression(run, find_donor(run.db, donor_id, list_name), parse_suppression_reason(reason))

    def erase(self, donor_id: str, list_name: str | None = None) -> Erasure:
        """Erase a donor and their duplicate records permanently, and exclude them from later imports."""
        with self._open_write_session("erase") as run:
            return erase_donor(run, find_donor(run.db, donor_id, list_name))

    # Reports and the nightly run

    def report(self, kind: str = "outreach", list_name: str = "main", campaign: str | None = None) -> ReportFiles:
        """Render the outreach, data, models or campaign report into reports/. The first also queues an email."""
        with self._open_read_session() as db:
            self._progress("Writing the report", None)
            return render_report(db, self._paths, self._load_settings(), kind, list_name, campaign)

    def nightly(self, *, dry_run: bool = False, accept: bool = False) -> NightlyResult:
        """Import, train if needed, score, draft the mailing, report, publish and send."""
        return run_nightly(self._paths, self._progress, dry_run=dry_run, accept=accept)

    def send(self, *, held: bool = False) -> Delivery:
        """Deliver the messages in outbox/ and, if `held` is true, those in outbox/held/."""
        self._progress("Sending", None)
        return send_outbox(self._paths, self._load_settings().email, with_held=held)

    # The published copy

    def sql(self, statement: str, **params: object) -> pandas.DataFrame:
        """Query the published copy. Refer to a parameter as $name, and to a DataFrame or Arrow table by its bare name.

        If there are several statements, the last gives the result.
        """
        with open_published_copy(self._paths, self._progress) as db:
            return fetch_dataframe(db, statement, params)

    def write_sql(self, statement: str, out: TextIO, form: OutputFormat = "table") -> None:
        """Query the published copy, and stream the result of the last statement to `out`."""
        with open_published_copy(self._paths, self._progress) as db:
            db.write_result(statement, form, out)

    def publish(self) -> Path:
        """Publish a new copy, which applies changes in views/ or under [published]. Return its path."""
        with self._open_write_session("publish"):
            return self._paths.latest

    def status(self) -> dict[str, Any]:
        """Return the last run, the population, the lists and the newest model, as JSON-compatible values."""
        with open_published_copy(self._paths, self._progress) as db:
            return read_status(db, self._paths)

    def _open_write_session(self, command: str, *, dry_run: bool = False) -> AbstractContextManager[Run]:
        return open_write_session(self._paths, command, self._progress, dry_run=dry_run)

    def _open_read_session(self) -> AbstractContextManager[StreamingDatabase]:
        return open_read_session(self._paths, self._progress)

    def _load_settings(self) -> Settings:
        return load_settings(self._paths.settings)


def _require_spark() -> None:
    if find_spec("pyspark") is None:
        raise AlmonerError("Spark is not installed. In Almoner's source directory, run `pip install '.[spark]'`.")
