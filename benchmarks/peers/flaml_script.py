"""FLAML's search on adult.data, with Almoner's columns. Prints its AUC on adult.test.

Usage: flaml_script.py TRAIN_PARQUET TEST_PARQUET SECONDS
"""

import sys

import pandas as pd
from flaml import AutoML
from sklearn.metrics import roc_auc_score

train, test = map(pd.read_parquet, sys.argv[1:3])
labels, test_labels = train.pop("is_high_income"), test.pop("is_high_income")
search = AutoML()
search.fit(train, labels, task="classification", metric="roc_auc", time_budget=int(sys.argv[3]), seed=0, verbose=0)
print(roc_auc_score(test_labels, search.predict_proba(test)[:, 1]))
