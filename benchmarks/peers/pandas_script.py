"""A typical analyst's script: pandas reads, XGBoost's default trees score, DuckDB stores.

It reads only the columns that a mailing needs, and scores no one who opted out or died.

Usage: pandas_script.py MODEL_DIRECTORY DATABASE CSV
"""

import json
import sys
from pathlib import Path

import duckdb
import pandas as pd
import xgboost

models, database, csv = map(Path, sys.argv[1:])
vocabularies = json.loads((models / "vocabularies.json").read_text())
booster = xgboost.Booster(model_file=models / "deep.ubj")

types = dict.fromkeys(["donor_id", "full_name", "address", "city", "postal_code", "do_not_mail", "deceased"], "str")
types |= {name: pd.CategoricalDtype(values) if values else "float32" for name, values in vocabularies.items()}
# The default engine, since pandas cannot tell the pyarrow engine that cells hold line breaks.
donors = pd.read_csv(csv, usecols=list(types), dtype=types)
donors = donors[donors["do_not_mail"].isna() & donors["deceased"].isna()]
columns = {name: donors[name].cat.codes if values else donors[name] for name, values in vocabularies.items()}
scores = donors[["donor_id"]].assign(score=booster.inplace_predict(pd.DataFrame(columns).to_numpy("float32")))

with duckdb.connect(database) as connection:
    connection.execute("create or replace table donors as from donors")
    connection.execute("create or replace table scores as from scores")
