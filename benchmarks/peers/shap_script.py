"""Each donor's top three reasons from XGBoost's SHAP values, on the trees that Almoner converts to a scorecard."""

import json
import sys
from pathlib import Path

import duckdb
import numpy as np
import xgboost

directory, database, output_path = map(Path, sys.argv[1:])
vocabularies = json.loads((directory / "vocabularies.json").read_text())
codes = ", ".join(
    f"list_position(${name}, {name}) - 1" if vocabulary else name for name, vocabulary in vocabularies.items()
)
with duckdb.connect(database, read_only=True) as connection:
    parameters = {name: vocabulary for name, vocabulary in vocabularies.items() if vocabulary}
    query = f"select donor_id, {codes} from donors where do_not_mail is null and deceased is null"
    donors = connection.execute(query, parameters).df()
booster = xgboost.Booster(model_file=directory / "shallow.ubj")
rows = xgboost.DMatrix(
    donors.iloc[:, 1:].to_numpy(np.float32), feature_types=booster.feature_types, enable_categorical=True
)
contributions = booster.predict(rows, pred_contribs=True, validate_features=False)[:, :-1]
strongest = np.array(list(vocabularies))[np.argsort(-np.abs(contributions), axis=1)[:, :3]]
reasons = donors[["donor_id"]].assign(**{f"column_{index + 1}": strongest[:, index] for index in range(3)})
reasons.to_parquet(output_path)
