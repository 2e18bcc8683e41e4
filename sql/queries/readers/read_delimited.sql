-- Reads cells as text, with no type or dialect detection, from files whose records are all well-formed.
-- DuckDB accepts a row's extra cells if they are null, so no text is null to the reader, and empty cells are made
-- null afterwards. Each file is read by one thread: a thread that starts within a file can mistake a line of a
-- multi-line cell for a record. With a buffer this large each thread fills whole row groups.
select nullif(columns(*), '')
from
    read_csv(
        $paths, auto_detect = false, header = false, columns = $columns, delim = $separator, quote = '"',
        escape = '"', new_line = '\n', strict_mode = true, nullstr = chr(1) || chr(2), hive_partitioning = false,
        parallel = false, max_line_size = 8000000, buffer_size = 32000000
    )
