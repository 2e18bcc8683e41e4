"""Storing and loading a scorecard as rows of models.base_points, models.bins and models.pairs."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from scoring.models.scorecard import Scorecard
from scoring.models.spec import Feature
from scoring.storage import Database, load_query


def store_scorecard(db: Database, model_id: str, scorecard: Scorecard, features: Sequence[Feature]) -> None:
    db.insert_rows("models.base_points", [{"points": scorecard.base}], model_id=model_id)
    bins = []
    for feature, edges, points in zip(features, scorecard.edges, scorecard.points, strict=True):
        bounds = ["-inf", *edges.tolist(), "inf"]
        definitions: list[dict[str, object]] = (
            [{"low": low, "high": high} for low, high in pairwise(bounds)]
            if feature.vocabulary is None
            else [{"category": category} for category in feature.vocabulary]
        )
        for index, (definition, bin_points) in enumerate(zip([*definitions, {}], points.tolist(), strict=True)):
            bins.append({"column_name": feature.name, "bin": index, "points": bin_points, **definition})
    db.insert_rows("models.bins", bins, model_id=model_id)
    for (index_x, index_y), table in scorecard.pairs.items():
        bin_x, bin_y = np.indices(table.shape).reshape(2, -1)
        cells = pa.table({"bin_x": bin_x, "bin_y": bin_y, "points": table.ravel()})
        with db.register_table("pair_points", cells) as pair_points:
            db.execute(
                load_query("training/store_pairs"),
                model_id=model_id,
                column_x=features[index_x].name,
                column_y=features[index_y].name,
                pair_points=pair_points,
            )


def load_scorecard(db: Database, model_id: str, features: Sequence[Feature]) -> Scorecard:
    names = [feature.name for feature in features]
    bins = {row["column_name"]: row for row in db.fetch_rows(load_query("training/load_bins"), model_id=model_id)}
    points = [np.array(bins[name]["points"]) for name in names]
    edges = [np.array(bins[name]["edges"], np.float32) for name in names]
    pairs = {}
    for row in db.fetch_rows(load_query("storage/load_pairs"), model_id=model_id):
        index_x, index_y = names.index(row["column_x"]), names.index(row["column_y"])
        pairs[index_x, index_y] = np.array(row["points"]).reshape(len(points[index_x]), len(points[index_y]))
    base_points = db.fetch_value("select points from models.base_points where model_id = $model_id", model_id=model_id)
    return Scorecard(base_points, edges, points, dict(sorted(pairs.items())))
