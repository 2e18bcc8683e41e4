-- The exclusion steps between a list and its letters, in order. The first that applies excludes a donor.
-- Grain: one row per step.
select
    0 as position,
    'on the list' as step,
    'On the list' as meaning
union all
select
    position,
    step,
    meaning
from outreach.suppression_reasons
union all
select
    $suppression_reason_count + steps.position as position,
    steps.step,
    steps.meaning
from (
    values
        (1, 'no address', 'No usable address'),
        (2, 'mailed recently', 'Household mailed or selected recently'),
        (3, 'not scored', 'Not enough data for a score'),
        (4, 'same household', 'Household duplicate'),
        (5, 'loses money', 'Not expected to repay a letter'),
        (6, 'not chosen', 'Score too low for this mailing'),
        (7, 'control', 'Control group')
) as steps (position, step, meaning)
