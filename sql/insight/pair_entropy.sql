-- For two categorical columns, in bits: their joint entropy, the entropy of x given y, and their mutual information.
-- Grain: one row per ordered pair of category columns.
with joint as (
    select
        column_x,
        column_y,
        insight.entropy_bits(people) as bits
    from staged.census_crosstabs
    where not is_number
    group by column_x, column_y
),

ordered_pairs as (
    select
        unnest([joint.column_x, joint.column_y]) as column_x,
        unnest([joint.column_y, joint.column_x]) as column_y,
        joint.bits
    from joint
)

select
    ordered_pairs.column_x,
    ordered_pairs.column_y,
    ordered_pairs.bits as joint_bits,
    least(greatest(ordered_pairs.bits - y.bits, 0), x.bits) as conditional_bits,
    x.bits - conditional_bits as mutual_bits
from ordered_pairs
inner join insight.entropy as x on ordered_pairs.column_x = x.column_name
inner join insight.entropy as y on ordered_pairs.column_y = y.column_name
