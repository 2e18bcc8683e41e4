-- Records an export. exported_date stays that of the first export, which starts the cooldown period.
update outreach.campaigns set exported_date = coalesce(exported_date, $today), last_export_run_id = $run_id
where campaign = $campaign
