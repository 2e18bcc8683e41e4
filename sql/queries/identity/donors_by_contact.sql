-- The donors of one import who have the sorted words of one of $names, or the first two words of one of $addresses.
with contacts as (
    select
        donor_id,
        outreach.normalize_id(donor_id) as normalized_id,
        clean.normalize_words(full_name) as full_name,
        clean.normalize_words(address) as address
    from staged.cleaned_contacts
    where source_id = $source_id
)

select * from contacts
where
    list_sort(string_split(full_name, ' ')) in (select list_sort(string_split(unnest($names::varchar[]), ' ')))
    or string_split(address, ' ')[:2] in (select string_split(unnest($addresses::varchar[]), ' ')[:2])
