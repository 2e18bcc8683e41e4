"""Fingerprints of everything that affects parsing, so that an import is parsed again only if one changes."""

from functools import cache

from scoring.lists.population import compute_population_key
from scoring.storage import Run, compute_fingerprint, load_query
from scoring.storage.data_files import hash_data_files
from scoring.storage.records import SourceRecord
from scoring.storage.views import load_bundled_sql


def compute_census_parse_key(run: Run) -> str:
    return compute_fingerprint(_hash_bundled_rules(), run.settings.values, run.settings.locale)


def compute_list_parse_key(run: Run, source_id: int, name: str) -> str:
    """Return the fingerprint of the list's parse rules, followed by today's date if the list has a date column."""
    has_dates = run.db.fetch_value(
        "select count(*) > 0 from staged.columns where source_id = $id and kind like '%date'", id=source_id
    )
    return f"{_hash_list_rules(run, name)} {run.today if has_dates else ''}"


def has_current_parse_rules(run: Run, source: SourceRecord | None) -> bool:
    """Return True if `source.reading_key` starts with the fingerprint of the current parse rules."""
    return source is not None and str(source.reading_key).startswith(_hash_list_rules(run, source.list_name or ""))


def store_parse_key(run: Run, source_id: int, key: str) -> None:
    run.db.execute(
        "update raw.sources set reading_key = $key, readings_hash = $hash, read_run_id = $run_id "
        "where source_id = $source_id",
        key=key,
        hash=run.db.fetch_value(load_query("lists/hash_parsed_values"), source_id=source_id),
        run_id=run.run_id,
        source_id=source_id,
    )


def _hash_list_rules(run: Run, name: str) -> str:
    return compute_fingerprint(
        compute_census_parse_key(run), compute_population_key(run.db), run.settings.get_list_settings(name).columns
    )


@cache
def _hash_bundled_rules() -> str:
    return compute_fingerprint(load_bundled_sql(), hash_data_files())
