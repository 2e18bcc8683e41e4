-- The suppression flags of each candidate line. A duplicate takes the flags of the line that was retained.
-- Grain: one row per line.
with lines as (
    select
        line,
        line as kept_line
    from clean.contacts
    union
    select
        line,
        kept_line
    from staged.identities
)

select
    lines.line,
    not contacts.is_mailable as is_unmailable,
    contacts.is_profiling_refused
from lines
inner join clean.contacts on lines.kept_line = contacts.line
