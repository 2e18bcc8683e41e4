"""Builds the outreach report, which describes the mailing that is recommended today."""

from dataclasses import dataclass
from datetime import date

from scoring.lists.lookup import get_current_scoring, has_addresses
from scoring.lists.population import load_population_columns
from scoring.outreach.eligibility import Eligibility, compute_result_key, fetch_draft_waterfall
from scoring.outreach.ranking_models import load_ranking_models
from scoring.reporting.outreach_sections import NetSection, ReachSection, build_net_section, build_reach_section
from scoring.settings import OutreachSettings
from scoring.storage import Database, Row, load_query
from scoring.targets import TARGETS
from scoring.targets.types import Target
from scoring.training.registry import Model

MAX_CAMPAIGNS = 5
# A smaller AUC gain is within the noise of the trial that measured it.
MIN_AUC_GAIN = 0.002
_FIRST_NAME_QUERY = "select full_name from clean.contacts where source_id = $id limit 1"


@dataclass(frozen=True)
class TargetSummary:
    """The predictions of a target that does not rank donors."""

    target: Target
    donor_count: int
    mean_score: float
    total_amount: float
    auc: float


@dataclass(frozen=True)
class OutreachReport:
    list_name: str
    target: Target
    """The target of highest precedence that ranks any donor. The report takes its text from it."""
    secondary_targets: list[TargetSummary]
    imported: Row
    """The list's row of clean.imports."""
    is_made_up: bool
    has_addresses: bool
    scored_on: date
    run_id: int
    result_key: str
    night: Row
    """The row of monitoring.nights that has this result, or an empty one."""
    settings: OutreachSettings
    letters: ReachSection | None
    net: NetSection | None
    all_letters: int
    all_cost: float
    verdict: Row
    """The list's row of models.verdicts, or an empty one."""
    held_out: list[Row]
    """The net revenue per 1,000 validation donors of each selection strategy, with its interval."""
    waterfall: list[Row]
    campaigns: list[Row]
    model: Model
    """The ranking model of lowest precedence: the population model, if the list has one."""
    label_meaning: str
    is_adult_census: bool
    columns_used: list[Row]
    protected_used: list[str]
    protected_left_out: list[str]
    would_help: Row | None
    unread: list[Row]


@dataclass(frozen=True)
class _AvailableData:
    has_campaigns: bool
    has_model_selection: bool


def build_outreach_report(db: Database, eligibility: Eligibility, settings: OutreachSettings) -> OutreachReport:
    list_name, summary = eligibility.list_name, eligibility.summary
    scoring = get_current_scoring(db, list_name)
    source_id, result_key = scoring.source_id, compute_result_key(db, eligibility, scoring)
    models = load_ranking_models(db, scoring)
    base_model = models[0]
    leading_model = next((model for model in reversed(models) if model.basis in summary.bases), base_model)

    columns = {column.name: column for column in load_population_columns(db)}
    used_columns = [columns[feature.name] for feature in base_model.features if base_model.is_population_model]
    coverage_rows = db.fetch_rows("from clean.coverage where list_name = $name", name=list_name)
    coverage = {row["column_name"]: row["share"] for row in coverage_rows}
    suggestions = (
        row | {"title": columns[row["column_name"]].title}
        for row in base_model.would_help
        if row["auc_gain"] >= MIN_AUC_GAIN and row["column_name"] in columns
    )

    net = None if leading_model.is_population_model else build_net_section(db, eligibility, leading_model, settings)
    reach = None
    if base_model.is_population_model:
        segment_columns = None if net else used_columns
        reach = build_reach_section(db, eligibility, base_model, settings, source_id, segment_columns)
    top_donors = next((section.donors for section in (net, reach) if section and section.donors), None)
    first_name = top_donors[0]["full_name"] if top_donors else db.fetch_value(_FIRST_NAME_QUERY, id=source_id)

    available = db.fetch_one(_AvailableData, load_query("reporting/list_data_availability"), list_name=list_name)
    selection_query = "from models.verdicts where list_name = $name"
    model_selection = db.fetch_row(selection_query, name=list_name) if available.has_model_selection else {}
    return OutreachReport(
        list_name=list_name,
        target=TARGETS[leading_model.target],
        secondary_targets=_summarize_secondary_targets(db, list_name),
        imported=db.fetch_row("from clean.imports where source_id = $id", id=source_id),
        is_made_up=(first_name or "").endswith("(made up)"),
        has_addresses=has_addresses(db, source_id),
        scored_on=db.fetch_value(load_query("reporting/run_date"), run_id=scoring.run_id),
        run_id=scoring.run_id,
        result_key=result_key,
        night=db.fetch_row(load_query("reporting/current_night"), list_name=list_name, result_key=result_key),
        settings=settings,
        letters=reach,
        net=net,
        all_letters=summary.letters,
        all_cost=summary.letters * settings.cost_per_letter,
        verdict=model_selection,
        held_out=_build_strategy_rows(model_selection),
        waterfall=fetch_draft_waterfall(db, eligibility),
        campaigns=(
            db.fetch_rows(load_query("reporting/campaign_summaries"), list_name=list_name, max_campaigns=MAX_CAMPAIGNS)
            if available.has_campaigns
            else []
        ),
        model=base_model,
        label_meaning=list(columns.values())[-1].meaning,
        is_adult_census=any(column.has_vocabulary for column in used_columns),
        columns_used=[{"title": column.title, "share": coverage[column.name]} for column in used_columns],
        protected_used=[column.title for column in used_columns if column.is_protected],
        protected_left_out=[columns[name].title for name in base_model.protected_left_out],
        would_help=next(suggestions, None),
        unread=db.fetch_rows(load_query("lists/unparsed_values"), source_id=source_id),
    )


def _build_strategy_rows(model_selection: Row) -> list[Row]:
    suffixes = {"net": "net", "low": "net_low", "high": "net_high"}
    return [
        {"name": strategy} | {key: 1000 * model_selection[f"{strategy}_{suffix}"] for key, suffix in suffixes.items()}
        for strategy in ("model", "everyone", "rule")
        if model_selection.get(f"{strategy}_net") is not None
    ]


def _summarize_secondary_targets(db: Database, list_name: str) -> list[TargetSummary]:
    names = [name for name, target in TARGETS.items() if not target.ranking]
    rows = (
        db.fetch_rows(load_query("reporting/summarize_secondary_targets"), list_name=list_name, targets=names)
        if names
        else []
    )
    return [TargetSummary(TARGETS[row.pop("target")], **row) for row in rows]
