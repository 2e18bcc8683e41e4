-- Returns the rows of `relation`, which is shaped like staged.contacts, with cleaned names and addresses, and with
-- flags from both the list's own columns and the matched suppressions. is_opted_out and is_deceased are for display: no
-- rule reads them.
create or replace macro clean.apply_suppressions(relation) as table
    with flagged_donors as (
        select
            donors.* exclude (marks),
            concat(donors.marks, ' ', suppressed.marks) as marks
        from staged.apply_resolved_ids(relation) as donors
        left join
            outreach.suppressed
            on donors.list_name = suppressed.list_name and donors.donor_id = suppressed.donor_id
    )

    select
        list_name,
        donor_id,
        full_name,
        title,
        first_name,
        last_name,
        address,
        city,
        state,
        postal_code,
        contains(marks, 'opted_out') as is_opted_out,
        contains(marks, 'deceased') as is_deceased,
        not outreach.may_be_profiled(marks) as is_profiling_refused,
        outreach.may_be_contacted(marks) as is_mailable,
        outreach.has_bad_address(marks) as is_address_bad,
        * exclude (
            list_name, donor_id, full_name, title, first_name, last_name, address, city, state, postal_code, marks,
            facts, source_id, line
        ),
        source_id,
        line
    from clean.clean_contact_fields('flagged_donors');
