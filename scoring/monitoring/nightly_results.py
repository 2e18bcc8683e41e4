"""Records a list's nightly result in monitoring.nights."""

from msgspec.structs import asdict

from scoring.lists.lookup import get_current_scoring
from scoring.monitoring.notices import (
    build_data_notices,
    build_drift_notices,
    build_retraining_notices,
    build_stale_gift_notices,
)
from scoring.outreach.eligibility import Eligibility, compute_result_key
from scoring.storage import Relation, Row, Run, load_query


def record_night(run: Run, eligibility: Eligibility) -> None:
    """Insert a row into monitoring.nights, unless the result key is unchanged and no stale-gift notice is new."""
    db, list_name = run.db, eligibility.list_name
    scoring = get_current_scoring(db, list_name)
    previous_night = db.fetch_row(load_query("monitoring/previous_night"), list_name=list_name)
    result_key = compute_result_key(db, eligibility, scoring)
    gift_notices = [*build_stale_gift_notices(run, list_name)]
    if result_key == previous_night.get("result_key") and set(gift_notices) <= set(previous_night["notices"]):
        return

    changes = Relation("draft_changes")
    db.execute_script(
        load_query("monitoring/update_stored_draft"),
        list_name=list_name,
        eligibility=eligibility.donors,
        changes=changes,
    )
    night: Row = asdict(eligibility.summary)
    if previous_night:
        night |= {f"{name}_change": night[name] - previous_night[name] for name in ("donors", "suppressed")}
        night |= db.fetch_row(
            t"select count(*) filter (where is_added) as letters_added, "
            t"count(*) - letters_added as letters_dropped from {changes}"
        )
    night["notices"] = [
        *build_data_notices(run, scoring),
        *gift_notices,
        *build_drift_notices(db, scoring, is_first_night=not previous_night),
        *build_retraining_notices(run, scoring),
    ]
    db.insert_rows(
        "monitoring.nights",
        [night],
        night_id=db.get_next_id("monitoring.nights", "night_id"),
        run_id=run.run_id,
        list_name=list_name,
        model_id=scoring.model_id,
        result_key=result_key,
    )
