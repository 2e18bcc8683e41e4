-- Returns the rows of `relation`, which is shaped like staged.contacts, with their resolved donor ids. Duplicate rows
-- of one donor are dropped.
create or replace macro staged.apply_resolved_ids(relation) as table
    select
        donors.* exclude (donor_id, marks),
        coalesce(identities.donor_id, clean.trim_contact_cell(donors.donor_id)) as donor_id,
        coalesce(identities.marks, donors.marks) as marks
    from query_table(relation) as donors
    left join staged.identities on donors.source_id = identities.source_id and donors.line = identities.line
    where identities.outcome is distinct from 'repeat';
