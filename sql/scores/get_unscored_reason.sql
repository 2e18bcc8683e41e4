-- The explanation for a donor who has no score. is_stale is that of scores.current_scorings, or null with no scoring.
create or replace macro scores.get_unscored_reason(may_be_profiled, is_stale := false) as
case
    when not may_be_profiled then 'asked not to be profiled'
    when is_stale is not false then 'not scored since the list changed'
    else 'nothing is recorded that the model can use'
end;
