"""Typed rows of the tables that several packages read."""

from datetime import date
from typing import Literal

from msgspec import Struct


class SourceRecord(Struct, frozen=True):
    """A row of raw.sources: one import."""

    source_id: int
    kind: str
    list_name: str | None
    source: str
    sha256: str
    bytes: int | None
    rows_read: int
    rows_skipped: int
    notation: str
    ending: Literal["whole", "open line", "short row"]
    loader: str | None
    is_current: bool
    imported_run_id: int
    reading_key: str | None
    """The fingerprint of the parse rules that were last applied to the import's cells."""
    readings_hash: str | None
    read_run_id: int | None


class ScoringRecord(Struct, frozen=True):
    """A row of scores.current_scorings: the latest scoring of a list."""

    scoring_id: int
    run_id: int
    list_name: str
    source_id: int
    model_id: str | None
    results_model_id: str | None
    basis: str
    cost_per_letter: float | None
    cut: float | None
    is_stale: bool


class CampaignRecord(Struct, frozen=True):
    """A row of outreach.campaigns."""

    campaign_id: int
    campaign: str
    list_name: str
    appeal_code: str
    cost_per_letter: float
    selected_date: date
    exported_date: date | None
