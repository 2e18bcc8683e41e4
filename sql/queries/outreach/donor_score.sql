-- One donor's row of scores.latest, with the state of its scoring. Counting the donors who rank higher is much faster
-- than ranking all of them.
with scoring as (
    select * from scores.current_scorings
    where list_name = $list_name
),

donor as (
    select
        scored.* exclude (full_name, city),
        scoring.cut,
        scoring.is_stale,
        rules.cost_per_letter
    from scores.scored_donors as scored, scoring, outreach.rules
    where scored.list_name = $list_name and scored.donor_id = $donor_id
),

priorities as (
    select
        predictions.donor_id,
        outreach.priority(
            predictions.score,
            outreach.expected_net(predictions.score, predictions.expected_gift, donor.cost_per_letter),
            donor.cut
        ) as priority
    from scores.predictions, donor
    where predictions.list_name = $list_name
),

higher_ranked as (
    select priorities.donor_id
    from priorities, donor
    where (-priorities.priority, priorities.donor_id) < (-donor.priority, donor.donor_id)
)

select
    *,
    -- Stale predictions can include donors who are no longer on the list.
    1 + (select count(*) from higher_ranked) - (
        select count(*) from higher_ranked
        anti join staged.mailing_donors
            on higher_ranked.donor_id = mailing_donors.donor_id and mailing_donors.list_name = $list_name
        where donor.is_stale
    ) as rank
from donor
