"""Remove the errors of failed runs that can quote donors' cells."""

from pathlib import Path

from alembic import op

revision = "0013"
down_revision = "0012"

# These messages hold only a file's name and counts.
_SAFE_ERRORS = (
    r"[^:]* (was last written [\d.]+ days ago|stops in the middle of a line|has [\d,]+ donors, down from [\d,]+)[,.] .*"
)
_MAY_HOLD_CELLS = f"not regexp_full_match(error, '{_SAFE_ERRORS}')"


def upgrade() -> None:
    connection = op.get_bind()
    if not connection.exec_driver_sql(f"select count(*) from meta.runs where {_MAY_HOLD_CELLS}").scalar():
        return
    # The old text stays in the file's bytes and the published copies until a run finds this flag and scrubs them.
    Path(str(connection.engine.url.database)).with_name(".scrub").touch(0o600)
    connection.exec_driver_sql(
        "update meta.runs set error = 'The message was removed by an upgrade, because it could hold donor data.' "
        f"where {_MAY_HOLD_CELLS}"
    )
