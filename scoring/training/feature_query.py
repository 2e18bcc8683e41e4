"""The query that selects a stored model's features."""

from scoring.lists.feature_encoding import build_decoding_sql
from scoring.storage import Database, Sql, render_sql
from scoring.training.registry import Model


def build_feature_query(db: Database, model: Model, list_name: str) -> Sql:
    """Return a select of `donor_id` and the decoded features of `model`, the input of `build_encoding_sql`.

    For a history model, the rows are the inputs that the last scoring stored.
    """
    if model.is_population_model:
        names = [feature.name for feature in model.features]
        return render_sql(t"select donor_id, {names:identifier} from clean.donors where list_name = {list_name}")
    values = [
        t"{build_decoding_sql(feature, f'inputs[{index}]')} as {feature.name:identifier}"
        for index, feature in enumerate(model.features, start=1)
    ]
    return render_sql(
        t"select donor_id, {values} from scores.inputs where list_name = {list_name} and target = {model.target}"
    )
