-- Returns the rows of staged.cleaned_contacts whose source_id and line are in `line_relation`. Rows are filtered before
-- they are cleaned, which DuckDB would not do for a join to the view.
create or replace macro staged.cleaned_contacts_at_lines(line_relation) as table
    with selected_contacts as materialized (
        select contacts.* from staged.contacts
        semi join query_table(line_relation) as selected_lines
            on contacts.source_id = selected_lines.source_id and contacts.line = selected_lines.line
    ),

    resolved_contacts as (
        select * from staged.apply_resolved_ids('selected_contacts')
    )

    select * from clean.clean_contact_fields('resolved_contacts');
