"""What the published copy needs to keep models.score current, and to report a workspace's own views."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("alter table meta.installed_views add column models_key varchar")
    op.execute("alter table meta.runs add column warnings varchar[]")
    op.execute("comment on table alembic_version is 'The last revision applied to the tables. Grain: one row.'")
