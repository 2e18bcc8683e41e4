"""The UCI Adult census that ships in the package."""

from importlib.resources import as_file, files

from scoring.lists.population_import import import_census
from scoring.readers.data_source import DataSource
from scoring.storage import Run


def import_bundled_census(run: Run) -> None:
    with as_file(files("scoring.data")) as data_directory:
        training, holdout = (DataSource(data_directory / name) for name in ("adult.data.gz", "adult.test.gz"))
        import_census(run, [training], holdout, replace=True)
