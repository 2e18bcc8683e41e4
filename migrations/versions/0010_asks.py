"""The asks that a campaign freezes, and the bad addresses that its exports find."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for column in ("ask_low double", "ask double", "ask_high double", "is_address_bad boolean"):
        op.execute(f"alter table outreach.members add column {column}")
