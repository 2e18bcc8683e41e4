"""CatBoost's default model on encoded rows. Prints the seconds that one prediction of all the rows takes.

CatBoost has no build for Python 3.15, so this runs in an environment of its own, and imports nothing of Almoner's.

Usage: catboost_script.py DIRECTORY, which holds train.npy, labels.npy and rows.npy.
The first run saves the model there.
"""

import sys
import time
from pathlib import Path

import catboost
import numpy as np

directory = Path(sys.argv[1])
model_path = directory / "catboost.cbm"
model = catboost.CatBoostClassifier(verbose=0, allow_writing_files=False, random_seed=0)
if not model_path.exists():
    # Codes as plain numbers are CatBoost's fastest input: its own category handling is several times slower.
    model.fit(np.load(directory / "train.npy"), np.load(directory / "labels.npy")).save_model(model_path)
model.load_model(model_path)

pool = catboost.Pool(np.load(directory / "rows.npy"))
model.predict_proba(pool)  # Warm-up: the other contenders run in a warm process.
start = time.perf_counter()
model.predict_proba(pool)
print(time.perf_counter() - start)
