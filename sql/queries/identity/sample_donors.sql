-- About $sample_size donors of one import, or all of them if it has no more.
with sampled_lines as materialized (
    select
        $source_id::integer as source_id,
        _line as line
    from $raw_table
    where hash(_line) % $row_count::ubigint < $sample_size
)

select
    donor_id,
    outreach.normalize_id(donor_id) as normalized_id,
    clean.normalize_words(full_name) as full_name,
    clean.normalize_words(address) as address
from staged.cleaned_contacts_at_lines('sampled_lines')
order by hash(line)
