"""The fastest script that we could write on XGBoost's own predictor, with the same trees as Almoner.

DuckDB parses the file into typed and ENUM columns, Arrow batches go to inplace_predict, and the scores are
written back. It loads only the columns that a mailing needs, and no one who opted out or died. It keeps no raw text,
cleans nothing and publishes nothing.

Usage: tuned_script.py MODEL_DIRECTORY DATABASE [CSV]. Without a CSV it scores what was loaded.
"""

import json
import sys
from pathlib import Path

# XGBoost imports these if it can. This script needs neither, so blocking them saves their import time.
sys.modules["sklearn"] = sys.modules["pandas"] = None

import duckdb  # noqa: E402
import numpy as np  # noqa: E402
import pyarrow as pa  # noqa: E402
import xgboost  # noqa: E402

BATCH_ROWS = 245_760
CONTACT_COLUMNS = ["donor_id", "full_name", "address", "city", "postal_code"]

models, database, *csv = map(Path, sys.argv[1:])
vocabularies = json.loads((models / "vocabularies.json").read_text())
booster = xgboost.Booster(model_file=models / "shallow.ubj")

with duckdb.connect(database, config={"preserve_insertion_order": False}) as connection:
    if csv:
        types = {name: f"enum{tuple(values)}" if values else "integer" for name, values in vocabularies.items()}
        types |= dict.fromkeys(CONTACT_COLUMNS, "varchar")
        connection.execute(
            f"create or replace table donors as select {', '.join(types)} "
            "from read_csv($csv, types = $types, all_varchar = true) where do_not_mail is null and deceased is null",
            {"csv": str(csv[0]), "types": types},
        )
    codes = [f"enum_code({name})::float" if values else f"{name}::float" for name, values in vocabularies.items()]
    scored = []
    for batch in connection.sql(f"select donor_id, {', '.join(codes)} from donors").to_arrow_reader(BATCH_ROWS):
        predicted = booster.inplace_predict(np.column_stack([np.from_dlpack(column) for column in batch.columns[1:]]))
        score = pa.Array.from_buffers(pa.float32(), len(predicted), [None, pa.py_buffer(predicted)])
        scored.append(pa.record_batch([batch["donor_id"], score], names=["donor_id", "score"]))
    connection.register("scored", pa.Table.from_batches(scored))
    connection.execute("create or replace table scores as from scored")
