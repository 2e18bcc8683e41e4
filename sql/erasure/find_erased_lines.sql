-- The lines of `people`, a relation of raw cells, that are of erased people. A digest is compared with those stored
-- under its own version or an earlier one, so that a later version's repairs also reach earlier erasures.
create or replace macro erasure.find_erased_lines(people, secret) as table
    select distinct digests.line
    from outreach.erasure_digests(people, secret) as digests
    semi join outreach.erasures
        on digests.digest = erasures.digest and digests.digest_version >= erasures.digest_version;
