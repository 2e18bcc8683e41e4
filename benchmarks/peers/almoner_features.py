"""giving.features as an analyst runs it, under Almoner's memory limit: almoner_features.py PUBLISHED AS_OF OUT."""

import sys

import duckdb

published, as_of, output_path = sys.argv[1:]
with duckdb.connect(published, read_only=True, config={"memory_limit": "1200MB"}) as connection:
    connection.execute("set enable_progress_bar = false")
    connection.execute(f"copy (from giving.features(date '{as_of}')) to '{output_path}'")
