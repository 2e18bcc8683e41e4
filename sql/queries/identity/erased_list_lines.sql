-- The lines of the current lists that belong to someone in $erased: loaded, merged as a duplicate, or rejected.
select
    contacts.source_id,
    contacts.line
from clean.contacts
semi join $erased as erased on contacts.list_name = erased.list_name and contacts.donor_id = erased.donor_id
union
select
    identities.source_id,
    identities.line
from staged.identities
inner join raw.sources on identities.source_id = sources.source_id
semi join $erased as erased on sources.list_name = erased.list_name and identities.donor_id = erased.donor_id
union
select
    rejects.source_id,
    rejects.line
from raw.rejects
inner join raw.sources on rejects.source_id = sources.source_id
semi join $erased as erased
    on
        sources.list_name = erased.list_name
        and list_contains(list_transform(rejects.cells, lambda cell: trim(cell)), erased.donor_id)
        or sources.kind = 'list'
        and contains(clean.decode_entities(array_to_string(rejects.cells, ' ')), erased.full_name)
