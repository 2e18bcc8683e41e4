-- The donors of one import whose id is among $donor_ids or, if $is_normalized, whose normalized id is.
with matched_lines as materialized (
    select
        source_id,
        line
    from staged.apply_resolved_ids('staged.contacts')
    where
        source_id = $source_id
        and if($is_normalized, outreach.normalize_id(donor_id), donor_id) in (select unnest($donor_ids::varchar[]))
)

select
    donor_id,
    outreach.normalize_id(donor_id) as normalized_id,
    clean.normalize_words(full_name) as full_name,
    clean.normalize_words(address) as address
from staged.cleaned_contacts_at_lines('matched_lines')
