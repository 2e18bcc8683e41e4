"""giving.features in pandas, from typed Parquet files: features_script.py GIFTS MAILINGS AS_OF OUT."""

import sys

import numpy as np
import pandas as pd

gifts_path, mailings_path, as_of_text, output_path = sys.argv[1:]
as_of = pd.Timestamp(as_of_text)

gifts = pd.read_parquet(gifts_path, filters=[("gift_date", "<", as_of)])
# Grouping by integers is much faster than by strings, so the ids are factorized once.
gifts["donor"], donor_ids = pd.factorize(gifts.pop("donor_id"))
days = (as_of - gifts["gift_date"]).dt.days.astype("int32")
gifts = gifts.assign(
    days=days,
    last_year=days <= 365,
    last_3_years=days <= 1095,
    is_appeal=gifts.pop("appeal_code").notna(),
    amount_last_year=gifts["amount"].where(days <= 365, 0),
    amount_year_before=gifts["amount"].where(days.between(366, 730), 0),
)
features = gifts.groupby("donor").agg(
    days_since_last_gift=("days", "min"),
    days_since_first_gift=("days", "max"),
    gift_count=("days", "size"),
    gifts_last_year=("last_year", "sum"),
    gifts_last_3_years=("last_3_years", "sum"),
    recurring_gifts=("is_recurring", "sum"),
    appeal_gifts=("is_appeal", "sum"),
    total_amount=("amount", "sum"),
    largest_amount=("amount", "max"),
    amount_last_year=("amount_last_year", "sum"),
    amount_year_before=("amount_year_before", "sum"),
)
on_last_day = days.to_numpy() == features["days_since_last_gift"].to_numpy()[gifts["donor"]]
features["last_amount"] = gifts.loc[on_last_day, ["donor", "amount"]].groupby("donor")["amount"].max()
features["mean_amount"] = features["total_amount"] / features["gift_count"]
recent, previous = features["amount_last_year"], features.pop("amount_year_before")
features["giving_trend"] = (recent - previous) / np.maximum(recent + previous, 0.01)

# One campaign, with a household for each donor.
mailings = pd.read_parquet(mailings_path)
days_since_mailing = (gifts["gift_date"] - mailings["exported_date"].iloc[0]).dt.days
responders = gifts.loc[days_since_mailing.between(0, 59) & ~gifts["is_recurring"], "donor"]
features["campaigns_mailed"] = donor_ids.isin(mailings["donor_id"]).astype(int)
features["campaigns_answered"] = features["campaigns_mailed"] * features.index.isin(responders)
features.assign(donor_id=donor_ids).to_parquet(output_path, index=False)
