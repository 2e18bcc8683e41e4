-- The meaning of a cell in a gift export's type, status or flag column, by the lists of gift_types.words.toml, or null
-- if it is unknown. `words` is the cell after clean.normalize_words.
create or replace macro giving.classify_gift_word(column_name, words) as
case
    when words in ('', $blank_gift_words) then 'received'
    when column_name = 'is_paid'
        then case clean.parse_boolean(words) when true then 'received' when false then 'not yet paid' end
    when column_name in ('is_test', 'is_refunded', 'is_soft_credit')
        then case
            when not clean.parse_boolean(words) or words = 'live' then 'received'
            when clean.parse_boolean(words) or words = replace(column_name[4:], '_', ' ')
                then replace(column_name[4:], '_', ' ')
        end
    else coalesce($gift_exclusions(words), case
        when column_name = 'credit' then if(regexp_matches(words, $soft_credit_roles), 'soft credit', 'received')
        when column_name = 'status' then $gift_statuses(words)
        when regexp_matches(words, $bequest_words) then coalesce($bequest_stages(words), 'bequest')
        when column_name in ('method', 'subtype') then 'received'
        else coalesce(case when column_name = 'record_type' then $gift_record_types(words) end, $gift_types(words))
    end)
end;
