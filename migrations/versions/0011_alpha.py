"""Logistic regression's stored settings hold `alpha`, the penalty, which scikit-learn defines as 1 / `C`.

Model ids and fitted estimators stay as they are: prediction reads neither parameter.
"""

from alembic import op

revision = "0011"
down_revision = "0010"

HAS_C = "family = 'logistic_regression' and json_exists(settings, 'C')"
PATCH = "json_object('C', null, 'alpha', 1 / (settings ->> 'C')::double)"


def upgrade() -> None:
    connection = op.get_bind()
    connection.exec_driver_sql(
        f"update models.models set recipe = json_merge_patch(recipe, json_object('settings', {PATCH})) where {HAS_C}"
    )
    for table in ("models", "promotions", "candidates", "trials"):
        connection.exec_driver_sql(
            f"update models.{table} set settings = json_merge_patch(settings, {PATCH}) where {HAS_C}"
        )
