"""Suppressions, erasures and campaigns."""

from scoring.migrations.tables import create_tables

revision = "0004"
down_revision = "0003"

TABLES = {
    "staged.homes": (
        "Each donor's building and household, as stored from outreach.homes. Grain: one row per import and line "
        "that has an address.",
        "source_id integer not null, line bigint not null, building varchar, flat varchar, household ubigint",
    ),
    "outreach.rules": (
        "The settings and the date that the views read, as of the last run. Grain: one row.",
        "rest_days integer not null, today date not null",
    ),
    "outreach.suppressions": (
        "Each opt-out, death and refusal of profiling, from a list's columns or a suppression file. With no "
        "list_name its id applies to every list. Grain: one row per record.",
        """suppression_id bigint not null, mark varchar not null, list_name varchar, donor_id varchar,
        full_name varchar, address varchar, city varchar, postal_code varchar, source varchar not null,
        is_from_file boolean not null, run_id integer not null""",
    ),
    "outreach.suppression_matches": (
        "The donors that each suppression has reached, with their name and address at the time. A match holds "
        "until it is lifted. Grain: one row per suppression, donor, name and address.",
        """suppression_id bigint not null, mark varchar not null, list_name varchar not null,
        donor_id varchar not null, matched_by varchar not null, full_name varchar, address varchar, city varchar,
        postal_code varchar, run_id integer not null, lifted_run_id integer""",
    ),
    "outreach.erasures": (
        "Keyed hashes of erased people's ids, and of their names and addresses. The key is not in this file. "
        "Grain: one row per hash.",
        "digest varchar not null, run_id integer not null",
    ),
    "outreach.campaigns": (
        "Every frozen mailing. Grain: one row per campaign.",
        """campaign_id integer not null, campaign varchar not null, list_name varchar not null,
        appeal_code varchar not null, cost_per_letter double not null, budget double, control_share double not null,
        seed_addresses json not null, scoring_id integer not null, run_id integer not null,
        selected_date date not null, exported_date date, last_export_run_id integer""",
    ),
    "outreach.decisions": (
        "What became of each donor when a campaign was selected: a step of outreach.steps, or letter. Grain: one "
        "row per campaign and donor.",
        "campaign_id integer not null, donor_id varchar not null, step varchar not null",
    ),
    "outreach.members": (
        "The living and willing people in each chosen household, as they were when the campaign was selected. "
        "Grain: one row per campaign and donor.",
        """campaign_id integer not null, household ubigint not null, household_rank bigint not null,
        is_control boolean not null, donor_id varchar not null, score float, full_name varchar, title varchar,
        first_name varchar, address varchar, city varchar, state varchar, postal_code varchar,
        building varchar, flat varchar""",
    ),
}


def upgrade() -> None:
    create_tables(TABLES)
