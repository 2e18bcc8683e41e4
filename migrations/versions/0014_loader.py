"""The loader that parsed each import. It is null for imports that were made before this revision."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute("alter table raw.sources add column loader varchar")
