-- Store the digests of $erased, which are the only data retained about those people.
insert into outreach.erasures by name
select distinct
    digest,
    digest_version,
    $run_id as run_id
from $erased
