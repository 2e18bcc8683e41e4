"""Creates, finds and deletes campaigns."""

from dataclasses import dataclass

from scoring.errors import AlmonerError, validate_name
from scoring.formatting import format_list, format_suggestion
from scoring.identity.households import materialize_household_keys
from scoring.lists.lookup import get_current_scoring, has_addresses
from scoring.outreach.eligibility import Eligibility, fetch_draft_waterfall, materialize_eligibility
from scoring.outreach.sizing import MailingLimits, compute_detectable_lift
from scoring.storage import Database, Relation, Row, Run, load_query
from scoring.storage.records import CampaignRecord

# Keeps the variance in the power calculation above zero.
_MAX_RESPONSE_RATE = 0.99


@dataclass(frozen=True)
class Selection:
    """The size, cost and forecast of a new campaign."""

    campaign: str
    letters: int
    seeds: int
    cost: float
    currency: str
    expected_hits: float
    """The expected number of high earners among the letters that have no predicted amount."""
    by_results: int
    """The number of letters that have a predicted amount. The next three fields cover only these."""
    expected_gifts: float
    expected_revenue: float
    expected_net: float
    unused_letters: int
    """The number of letters that the limit allows but that have no positive expected net revenue."""
    below_cut: int
    """The number of households that were selected to fill the limit although they are not recommended."""
    controls: int
    usual_response: float
    """The `usual_response` setting or, if every letter has a predicted amount, the predicted response rate."""
    detectable_lift: float | None
    waterfall: list[Row]


@dataclass(frozen=True)
class _Forecast:
    """The row of outreach/selection_summary. See `Selection` for the fields."""

    by_results: int
    expected_hits: float
    expected_gifts: float
    expected_revenue: float
    expected_net: float


def create_campaign(
    run: Run, campaign: str, list_name: str, limits: MailingLimits, appeal_code: str | None
) -> Selection:
    """Store the highest-priority eligible households within `limits` as the members of a new campaign."""
    db, settings = run.db, run.settings.outreach
    validate_name(campaign, "A campaign's name")
    if db.fetch_value("select count(*) from outreach.campaigns where campaign = $name", name=campaign):
        raise AlmonerError(f'The campaign "{campaign}" already exists. Choose another name, or add --replace.')
    scoring = get_current_scoring(db, list_name)
    if not has_addresses(db, scoring.source_id):
        raise AlmonerError(
            f'The list "{list_name}" has no address column, so no letter can be sent. Import a file that has one.'
        )

    run.progress("Choosing households", None)
    materialize_household_keys(db)
    eligibility = materialize_eligibility(db, list_name, limits.cost_per_letter)
    draft = eligibility.summary
    # With predicted amounts, the limit is never filled with letters that are expected to lose money.
    available_count = draft.letters if draft.has_predicted_amounts else draft.eligible
    letter_count, control_count = limits.allocate_households(available_count, draft.letters)
    if not letter_count:
        cause = _explain_empty_selection(db, limits, eligibility)
        raise AlmonerError(f"There would be no letters: {cause} No campaign was created.")
    households = db.materialize(
        "selected_households",
        load_query("outreach/select_households"),
        eligibility=eligibility.donors,
        campaign=campaign,
        household_count=letter_count + control_count,
        control_count=control_count,
    )

    campaign_id = db.get_next_id("outreach.campaigns", "campaign_id")
    record = {
        "campaign": campaign,
        "list_name": list_name,
        "appeal_code": appeal_code or campaign,
        "cost_per_letter": limits.cost_per_letter,
        "budget": limits.budget,
        "control_share": limits.control_fraction,
        "seed_addresses": settings.seeds,
        "scoring_id": scoring.scoring_id,
        "selected_date": run.today,
    }
    db.insert_rows("outreach.campaigns", [record], campaign_id=campaign_id, run_id=run.run_id)
    _record_members(db, campaign_id, eligibility, households)

    forecast = db.fetch_one(
        _Forecast,
        load_query("outreach/selection_summary"),
        households=households,
        cost_per_letter=limits.cost_per_letter,
    )
    response_rate = settings.usual_response
    if forecast.by_results == letter_count:
        response_rate = min(forecast.expected_gifts / letter_count, _MAX_RESPONSE_RATE)
    max_letters = limits.max_letters
    return Selection(
        campaign=campaign,
        letters=letter_count,
        seeds=limits.seed_count,
        cost=(letter_count + limits.seed_count) * limits.cost_per_letter,
        currency=settings.currency,
        **vars(forecast),
        unused_letters=max_letters - letter_count if max_letters and available_count < draft.eligible else 0,
        below_cut=max(letter_count + control_count - draft.letters, 0),
        controls=control_count,
        usual_response=response_rate,
        detectable_lift=compute_detectable_lift(letter_count, control_count, response_rate) if control_count else None,
        waterfall=db.fetch_rows("from outreach.waterfall where campaign = $name order by position", name=campaign),
    )


def delete_unexported_campaign(db: Database, campaign: str) -> None:
    """Delete `campaign` if it exists. Raise AlmonerError if it has been exported."""
    for record in db.fetch_records(CampaignRecord, "from outreach.campaigns where campaign = $name", name=campaign):
        if record.exported_date:
            raise AlmonerError(
                f'The campaign "{campaign}" has been exported, so it cannot be replaced. Choose another name.'
            )
        for table in ("members", "decisions", "campaigns"):
            db.execute(t"delete from outreach.{table:identifier} where campaign_id = {record.campaign_id}")


def refresh_address_flags(db: Database, campaign: CampaignRecord) -> None:
    """Update `is_address_bad` of the campaign's members from the current list."""
    parameters = {"campaign_id": campaign.campaign_id, "list_name": campaign.list_name}
    count_query = "select count(*) from outreach.members where campaign_id = $id and is_address_bad"
    if db.fetch_value(count_query, id=campaign.campaign_id):
        db.execute(load_query("outreach/clear_bad_addresses"), **parameters)
    db.execute(load_query("outreach/record_bad_addresses"), **parameters)


def find_campaign(db: Database, name: str) -> CampaignRecord:
    campaigns = {
        record.campaign: record
        for record in db.fetch_records(CampaignRecord, "from outreach.campaigns order by campaign_id")
    }
    if name not in campaigns:
        suggestion = format_suggestion(name, campaigns) or (f" There is {format_list(campaigns)}." if campaigns else "")
        raise AlmonerError(f'There is no campaign called "{name}".{suggestion} Create one with `almoner select NAME`.')
    return campaigns[name]


def _record_members(db: Database, campaign_id: int, eligibility: Eligibility, households: Relation) -> None:
    """Store the decision for each donor, and the contact details and asks of the members of `households`."""
    for query in ("outreach/record_decisions", "outreach/record_members"):
        db.execute(load_query(query), campaign_id=campaign_id, eligibility=eligibility.donors, households=households)
    list_name = eligibility.list_name
    if db.fetch_value(t"select count(*) from giving.imports where list_name = {list_name}"):
        db.execute(load_query("outreach/record_asks"), campaign_id=campaign_id, list_name=list_name)


def _explain_empty_selection(db: Database, limits: MailingLimits, eligibility: Eligibility) -> str:
    if limits.max_letters == 0:
        return "the limit allows 0 letters. Raise --letters or --budget."
    exclusions = format_list(f"{row['step']} {row['removed']:,}" for row in fetch_draft_waterfall(db, eligibility))
    if not eligibility.summary.eligible:
        return f"{exclusions}."
    if eligibility.summary.has_predicted_amounts:
        cost = limits.cost_per_letter
        return f"{exclusions}. No letter is expected to pay at a cost of {cost:,.2f}. Try a lower --cost."
    return f"{exclusions}. Pass --letters or --budget to mail donors who score below the threshold."
