"""Households are kept only once something needs them, and then follow a list's changes."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("alter table raw.sources add column bytes bigint")
    op.execute("alter table staged.homes rename to kept_homes")
    op.execute("alter table staged.kept_homes add column lacks_code boolean")
    op.execute(
        "comment on table staged.kept_homes is "
        "'The stored rows of staged.homes. Grain: one row per import and line that has an address.'"
    )
