-- The outcome of each row of a past appeal, with a reject_reason if it cannot be used for training. A blank response is
-- false in a column that marks only the responders, and unknown in a column that also has explicit negatives.
-- Grain: one row per line.
with parsed_values as (
    select * from staged.readings
    where source_id = $source_id
),

responses as (
    select
        text,
        status,
        case
            when status = 'read' then number > 0
            when status = 'blank' and ($is_amount or min(number) over () is distinct from 0) then false
        end as responded
    from parsed_values
    where column_name = 'responded'
)

select
    cells.line,
    clean.trim_contact_cell(contacts.donor_id) as donor_id,
    responses.responded,
    if(responses.responded and amounts.number > 0, amounts.number, null) as amount,
    case
        when not outreach.may_be_profiled(contacts.marks) then 'asked not to be profiled'
        when responses.responded is null then format('"{}" in {} is neither yes nor no', trim(responses.text), $header)
    end as reject_reason
from $cells as cells
inner join $contacts as contacts on cells.line = contacts.line
inner join responses on cells.response_text = responses.text
left join parsed_values as amounts on amounts.column_name = 'amount' and cells.amount_text = amounts.text
