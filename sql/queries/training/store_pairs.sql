-- Insert $pair_points, the interaction table of one pair of a scorecard's columns.
insert into models.pairs by name
select
    $model_id as model_id,
    $column_x as column_x,
    $column_y as column_y,
    pair_points.*
from $pair_points as pair_points
