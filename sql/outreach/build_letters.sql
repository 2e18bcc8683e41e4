-- One letter for each household of `states`, which is outreach.member_states or a subset of it. If exclude_pulled is
-- true, pulled members are omitted. The letter has the address, id and ask of the highest-priority member. Duplicate
-- records of one person give one name. If more than four people share an address, as in a care home, only that member
-- is named.
-- Grain: one row per campaign and household.
create or replace macro outreach.build_letters(exclude_pulled, states := 'outreach.member_states') as table
    with members as (
        select
            *,
            count(*) over household as record_count,
            case when record_count > 1 then outreach.parse_name(full_name) end as name_parts,
            row_number() over (household order by priority desc nulls last, donor_id asc) as member_rank
        from query_table(states)
        where pulled_for is null or not exclude_pulled
        window household as (partition by campaign_id, household_rank)
    ),

    recipients as (
        select
            *,
            outreach.sanitize_mail_field(case
                when regexp_matches(full_name, '(?i), *' || $addressee_suffixes || '\.?$') then full_name
                else regexp_replace(full_name, '^([^, ]+), *([^,]+)$', '\2 \1')
            end) as name,
            coalesce(
                if(length(rtrim(first_name, '.')) > 1, first_name, null),
                if(outreach.starts_with_title(name), name, null),
                -- A Title column can contain job titles.
                if(outreach.starts_with_title(title), title || ' ' || split_part(name, ' ', -1), null),
                nullif(regexp_extract(name, '^(\pL[\pL-]+(?: (?:and|&) \pL[\pL-]+)?) ', 1), ''),
                name
            ) as salutation,
            outreach.person_key(name_parts) as person
        from members
    ),

    -- Most households have one member, and list aggregates cannot spill to disk.
    cohabitants as (
        select * from recipients
        where record_count > 1
        qualify member_rank = min(member_rank) over (partition by campaign_id, household_rank, person)
    ),

    households as (
        select
            campaign_id,
            household_rank,
            arg_min(name, member_rank, 5) filter (where name is not null) as all_names,
            arg_min(salutation, member_rank, 5) filter (where name is not null) as all_salutations
        from cohabitants
        group by campaign_id, household_rank
    ),

    addressees as (
        select
            recipients.*,
            recipients.record_count = 1 and recipients.name is not null as is_single_name,
            if(is_single_name, [recipients.name], households.all_names) as names,
            if(is_single_name, [recipients.salutation], households.all_salutations) as salutations,
            if(len(names) > 4, 1, len(names)) as name_count,
            ' ' || split_part(names[1], ' ', -1) as surname,
            -- "Ann and Bo Smith", where each is a given name and that surname.
            names = list_transform(salutations, lambda salutation: salutation || surname) as is_one_family,
            if(is_one_family, salutations, names) as display_names
        from recipients
        left join
            households
            on recipients.campaign_id = households.campaign_id and recipients.household_rank = households.household_rank
        where recipients.member_rank = 1
    )

    select
        campaign,
        donor_id,
        coalesce(outreach.format_list(display_names[:name_count]) || if(is_one_family, surname, ''), 'Our Supporter')
            as addressee,
        'Dear ' || coalesce(outreach.format_list(salutations[:name_count]), 'Friend') as greeting,
        address,
        city,
        state,
        postal_code,
        household_rank,
        score,
        campaign_id,
        expected_gift,
        ask_low,
        ask,
        ask_high
    from addressees;
