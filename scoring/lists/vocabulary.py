"""Fills clean.vocabulary with the configured spellings, followed by the bundled ones."""

from scoring.errors import AlmonerError
from scoring.formatting import format_list, format_suggestion
from scoring.lists.known_columns import load_bundled_vocabulary
from scoring.lists.population import load_population_columns
from scoring.storage import Run


def store_vocabulary(run: Run) -> None:
    bundled_rows = list(load_bundled_vocabulary())
    columns = {column.name: column for column in load_population_columns(run.db) if column.kind == "category"}
    user_rows: list[dict[str, object]] = []
    for name, spellings in run.settings.values.items():
        if name not in columns:
            hint = format_suggestion(name, columns) or f" Those are {format_list(columns)}."
            raise AlmonerError(f"[values.{name}] in almoner.toml names no category of the population.{hint}")
        values = {str(row["value"]): None for row in bundled_rows if row["column_name"] == name and row["value"]}
        for spelling, value in spellings.items():
            if value and values and columns[name].has_vocabulary and value not in values:
                hint = format_suggestion(value, values) or f" Its values are {format_list(values)}."
                raise AlmonerError(f'[values.{name}] in almoner.toml: the census has no "{value}".{hint}')
            user_rows.append({"column_name": name, "spelling": spelling, "value": value or None})
    # The lowest priority wins. Priority 0 is reserved for the population's own values.
    rows = [
        {"priority": -index, "is_whole_cell": True, "origin": "user", **row} for index, row in enumerate(user_rows, 1)
    ]
    rows += [{"priority": index, **row} for index, row in enumerate(bundled_rows, 1)]
    run.db.execute("delete from clean.vocabulary")
    run.db.insert_rows("clean.vocabulary", rows)
