"""The demo's second list: simulated gifts and a completed campaign."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from scoring.demo.donor_list import generate_demo_donors
from scoring.pipeline.session import open_write_session
from scoring.storage import Progress, WorkspacePaths
from scoring.workspace import Workspace

LIST_NAME = "simulated"
CAMPAIGN_NAME = "simulated-appeal"
DONOR_COUNT = 5000
MAILED_DAYS_AGO = 75
RESPONSE_WINDOW_DAYS = 45
HISTORY_YEARS = 5


def simulate_giving(workspace: Workspace, progress: Progress) -> None:
    """Mail the list by census score, backdate the campaign by MAILED_DAYS_AGO, and import simulated gifts."""
    donors = generate_demo_donors(workspace, "S", "Lane", seed=1).head(DONOR_COUNT)
    is_high_income = donors.pop("is_high_income").to_numpy(bool)
    exports_directory = workspace.path / "exports"
    donors.to_csv(exports_directory / "simulated-donors.csv", index=False)
    workspace.import_list(exports_directory / "simulated-donors.csv", LIST_NAME)
    workspace.score(LIST_NAME)
    workspace.select(CAMPAIGN_NAME, LIST_NAME, letters=DONOR_COUNT, control=0.2)
    workspace.export(CAMPAIGN_NAME, exports_directory / "simulated-appeal.csv")
    with open_write_session(WorkspacePaths(workspace.path), "demo", progress) as run:
        mail_date = run.today - timedelta(MAILED_DAYS_AGO)
        run.db.execute("update outreach.campaigns set selected_date = $day, exported_date = $day", day=mail_date)
    is_mailed = donors["donor_id"].isin(workspace.sql("select donor_id from outreach.letters")["donor_id"]).to_numpy()
    _generate_gifts(donors["donor_id"].to_numpy(), is_high_income, is_mailed).to_csv(
        exports_directory / "simulated-gifts.csv", index=False
    )
    workspace.import_gifts(exports_directory / "simulated-gifts.csv", LIST_NAME)


def _generate_gifts(donor_ids: np.ndarray, is_high_income: np.ndarray, is_mailed: np.ndarray) -> pd.DataFrame:
    """Return simulated gifts. Each donor gives at their own rate from joining until lapsing.

    A high income doubles the donor's typical amount.
    """
    random, donor_count = np.random.default_rng(0), len(donor_ids)
    gifts_per_year = random.gamma(1.2, 0.7, donor_count)
    typical_amounts = random.lognormal(2.3, 0.8, donor_count) * (1 + is_high_income)
    joined_days_ago = random.integers(MAILED_DAYS_AGO + 1, 365 * HISTORY_YEARS, donor_count)
    lapsed_days_ago = np.maximum(joined_days_ago - random.exponential(1000, donor_count), 0)
    repeat_donors = np.repeat(
        np.arange(donor_count), random.poisson(gifts_per_year * (joined_days_ago - lapsed_days_ago) / 365)
    )
    responders = np.flatnonzero(
        is_mailed & (random.random(donor_count) < np.where(lapsed_days_ago, 0.005, 0.12 * gifts_per_year))
    )
    # Every tenth donor has no gift before the campaign, so only the census model can score them at first.
    first_gift_donors = np.flatnonzero(np.arange(donor_count) % 10)
    repeat_donors = repeat_donors[repeat_donors % 10 > 0]
    donor_indexes = np.concatenate([first_gift_donors, repeat_donors, responders])
    days_ago = np.concatenate(
        [
            joined_days_ago[first_gift_donors],
            random.uniform(lapsed_days_ago[repeat_donors], joined_days_ago[repeat_donors]).astype(int),
            MAILED_DAYS_AGO - random.integers(2, RESPONSE_WINDOW_DAYS, len(responders)),
        ]
    )
    return pd.DataFrame(
        {
            "gift_id": [f"simulated-{index}" for index in range(len(donor_indexes))],
            "donor_id": donor_ids[donor_indexes],
            "gift_date": np.datetime64(datetime.now().astimezone().date()) - days_ago.astype("timedelta64[D]"),
            "amount": np.ceil(typical_amounts[donor_indexes] * random.lognormal(0, 0.25, len(donor_indexes))),
        }
    )
