-- Whether each list is scored by its response model instead of the census model, and why. Each *_net is held-out
-- revenue minus the cost of letters, per donor on the list, with a 95% bootstrap interval; gain is model_net minus
-- everyone_net. The baseline rule ranks by recency, frequency and amount, and needs dated gifts.
-- Grain: one row per list that has gifts or results.
with selections as (
    select
        * exclude (target) rename (model_id as results_model_id),
        if(rule_net is null, '', ' and the recency-frequency-amount rule') as rule_suffix,
        if(model_net > everyone_net, 'the recency-frequency-amount rule', 'mailing everyone') as baseline
    from models.model_selections
    where target = 'appeal_response'
)

select
    * exclude (skip_reason, rule_suffix, baseline),
    coalesce(skip_reason, 'On held-out donors the results model ' || case
        when is_better and is_in_use then 'beat mailing everyone' || rule_suffix || ', so it scores the list.'
        when is_better then 'beat mailing everyone' || rule_suffix || ', so it takes over when the list is next scored.'
        when is_in_use then 'did not beat ' || baseline || '. It is used only because the list has no census columns.'
        else 'did not beat ' || baseline || ', so it has not taken over.'
    end) as reason
from selections
