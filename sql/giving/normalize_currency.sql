-- Returns the currency code or symbol in a cell, or null if it has none. For example, " usd." becomes USD.
create or replace macro giving.normalize_currency(cell) as
nullif(regexp_replace(upper(clean.normalize_unicode(cell)), '^(N/?A|NULL|NONE)$|[^\pL\p{Sc}]', '', 'g'), '');
