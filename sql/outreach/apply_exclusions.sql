-- outreach.standing before household deduplication, at `cost` per letter. Null means the cost_per_letter setting.
-- Grain: one row per list and donor.
create or replace macro outreach.apply_exclusions(cost) as table
    with lists as (
        select
            sources.list_name,
            scorings.cut,
            address_columns.source_id is not null as has_addresses,
            coalesce(cost, rules.cost_per_letter) as cost_per_letter
        from raw.sources
        cross join outreach.rules
        left join scores.current_scorings as scorings on sources.list_name = scorings.list_name
        left join
            staged.columns as address_columns
            on sources.source_id = address_columns.source_id and address_columns.column_name = 'address'
        where sources.is_current and sources.kind = 'list'
    ),

    recently_mailed_rows as (
        select
            contacts.source_id,
            contacts.line
        from staged.apply_resolved_ids('staged.contacts') as contacts
        semi join
            outreach.recently_mailed as recent
            on contacts.list_name = recent.list_name and contacts.donor_id = recent.donor_id
        union all
        select
            contacts.source_id,
            contacts.line
        from staged.apply_resolved_ids('staged.contacts') as contacts
        where
            contacts.last_mailed_date is not null -- Skips the scan if the list has no such column.
            and contacts.last_mailed_date > (select rules.today - rules.rest_days from outreach.rules)
    ),

    -- Not from staged.mailing_donors, which would hold every household key in memory twice.
    cooldown_households as (
        select household from outreach.recently_mailed
        union
        select homes.household from staged.homes
        semi join recently_mailed_rows
            on homes.source_id = recently_mailed_rows.source_id and homes.line = recently_mailed_rows.line
    ),

    donors as (
        select
            mailing_donors.list_name,
            mailing_donors.source_id,
            mailing_donors.donor_id,
            mailing_donors.line,
            if(lists.has_addresses, mailing_donors.household, mailing_donors.line::ubigint) as household,
            predictions.score,
            predictions.expected_gift,
            outreach.expected_net(predictions.score, predictions.expected_gift, lists.cost_per_letter)
                as expected_net,
            lists.cut,
            concat(mailing_donors.marks, suppressed.marks) as suppression_reasons,
            case
                when
                    not outreach.may_be_contacted(suppression_reasons)
                    or not outreach.may_be_profiled(suppression_reasons)
                    then outreach.get_suppression_step(suppression_reasons)
                when mailing_donors.household is null and lists.has_addresses then 'no address'
                when cooldown_households.household is not null then 'mailed recently'
                when predictions.score is null then 'not scored'
                else 'eligible'
            end as step
        from staged.mailing_donors
        inner join lists on mailing_donors.list_name = lists.list_name
        left join
            outreach.suppressed
            on mailing_donors.list_name = suppressed.list_name and mailing_donors.donor_id = suppressed.donor_id
        left join cooldown_households on mailing_donors.household = cooldown_households.household
        left join
            scores.predictions
            on mailing_donors.list_name = predictions.list_name and mailing_donors.donor_id = predictions.donor_id
    )

    select
        list_name,
        source_id,
        donor_id,
        line,
        household,
        score,
        step,
        outreach.is_recommended(score, cut, step = 'eligible', expected_net) as is_recommended,
        expected_gift,
        expected_net,
        outreach.priority(score, expected_net, cut) as priority,
        outreach.may_be_contacted(suppression_reasons) as may_be_contacted
    from donors;
