-- The inputs of the memory limit: the number of cores, and the row count of the largest list or gift log.
select
    current_setting('threads') as core_count,
    greatest(
        (
            select coalesce(max(sources.rows_read), 0) from raw.sources
            where sources.is_current
        ),
        (select count(*) from giving.ledger)
    ) as row_count
