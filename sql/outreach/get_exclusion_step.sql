-- The step of outreach.steps that excludes a donor who gets no letter, given their step in outreach.standing.
create or replace macro outreach.get_exclusion_step(step, expected_net) as
case
    when step != 'eligible' then step
    when expected_net <= 0 then 'loses money'
    else 'not chosen'
end;
