"""Gifts."""

from scoring.migrations.tables import create_tables

revision = "0006"
down_revision = "0005"

TABLES = {
    "giving.ledger": (
        "Every imported gift (kind is received, or refunded when it all went back) and every refund (kind is refund), "
        "with the part of a gift that refunds took back. Amounts are in the gift's currency, of which rate is the "
        "worth in yours. giving.gifts has what counts. Grain: one row per gift or refund.",
        """list_name varchar not null, donor_id varchar not null, gift_id varchar, gift_date date not null,
        amount double not null, appeal_code varchar, is_recurring boolean not null default false,
        kind varchar not null default 'received', taken_back double not null default 0,
        currency varchar, rate double not null default 1""",
    ),
    "giving.imports": (
        "Each list's last import of gifts. Grain: one row per list.",
        """list_name varchar not null, source_id integer not null, imported_date date not null,
        reading_key varchar not null, summary json not null""",
    ),
}


def upgrade() -> None:
    create_tables(TABLES)
