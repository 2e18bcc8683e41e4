"""The ID3 tree and the comparison of model families. The other analyses are views, in sql/insight/."""
