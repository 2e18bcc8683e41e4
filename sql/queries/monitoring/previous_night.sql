-- The latest row of monitoring.nights for $list_name, if any.
select * replace (notices::varchar[] as notices) from monitoring.nights
where list_name = $list_name
order by night_id desc
limit 1
