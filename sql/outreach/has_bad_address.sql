-- True if the flags of a list's row mark its address as undeliverable. This applies to the address, not the person.
create or replace macro outreach.has_bad_address(flags) as
contains(flags, 'bad_address');
