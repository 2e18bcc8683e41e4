"""The version of each erasure digest, and a schema for the frozen macros that compute digests."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("create schema erasure")
    # Releases 0.1.0 and 0.2.0 computed the same digests, which are version 1.
    op.execute("alter table outreach.erasures add column digest_version integer default 1")
    op.execute("alter table outreach.erasures alter column digest_version drop default")
