"""almoner.toml, as typed values with a default for each."""

import os
import tomllib
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from scoring.errors import AlmonerError
from scoring.settings_errors import describe_syntax_error, find_first_error

Line = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f]*\Z")]
Mailbox = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f@]+@[^\s@]+\Z")]


class Section(Struct, forbid_unknown_fields=True, frozen=True):
    """A table of almoner.toml."""


class ListSettings(Section, frozen=True):
    source: Line | None = None
    query: str | None = None
    table: str | None = None
    sheet: str | None = None
    columns: dict[str, str | list[str]] = {}
    gifts: Line | None = None
    gift_columns: dict[str, str | list[str]] = {}


class ModelSettings(Section, frozen=True):
    beta: Annotated[float, Meta(gt=0, le=10)] = 0.5
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    allow_protected: list[str] = []
    leave_out: list[str] = []


class SeedAddress(Section, frozen=True):
    name: Line
    address: Line
    city: Line = ""
    state: Line = ""
    postal_code: Line = ""


class SuppressionSettings(Section, frozen=True):
    files: list[Line] = []
    columns: dict[str, str | list[str]] = {}


class OutreachSettings(Section, frozen=True):
    cost_per_letter: Annotated[float, Meta(ge=0, le=1_000_000)] = 0.75
    currency: Line = "$"
    charity: Line = ""
    rest_days: Annotated[int, Meta(ge=0, le=36_500)] = 30
    usual_response: Annotated[float, Meta(gt=0, lt=1)] = 0.02
    response_days: Annotated[int, Meta(ge=1, le=730)] = 60
    least_ask: Annotated[float, Meta(gt=0, le=1e9)] = 10
    most_ask: Annotated[float, Meta(gt=0, le=1e9)] = 5000
    seeds: list[SeedAddress] = []

    def __post_init__(self) -> None:
        if self.least_ask > self.most_ask:
            raise ValueError("least_ask is above most_ask")


class PublishedSettings(Section, frozen=True):
    group: str | None = None
    keep: Annotated[int, Meta(ge=1)] = 3
    for_duckdb_1: bool = False


class EmailSettings(Section, frozen=True):
    host: Line | None = None
    port: Annotated[int, Meta(ge=1, le=65535)] | None = None
    security: Literal["starttls", "ssl", "none"] = "starttls"
    sender: Mailbox = "almoner@localhost"
    to: list[Mailbox] = []
    alerts: list[Mailbox] = []
    attach: list[Literal["report", "list"]] = []
    username: Line | None = None
    ca_file: Line | None = None
    sendmail: Line | None = None
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 60
    retry_seconds: Annotated[float, Meta(ge=0, le=3600)] = 15

    @property
    def is_set_up(self) -> bool:
        return bool(self.host or self.sendmail)

    @property
    def smtp_port(self) -> int:
        return self.port or {"starttls": 587, "ssl": 465, "none": 25}[self.security]


class NightlySettings(Section, frozen=True):
    stale_after_days: Annotated[float, Meta(ge=0, le=36_500)] = 2
    most_shrinkage: Annotated[float, Meta(ge=0, le=1)] = 0.2


class RetentionSettings(Section, frozen=True):
    history_days: Annotated[int, Meta(ge=1, le=36_500)] = 180
    report_days: Annotated[int, Meta(ge=1, le=36_500)] = 90


class Settings(Section, frozen=True):
    locale: str | None = None
    memory_mb: Annotated[int, Meta(ge=200, le=10**9)] | None = None
    lists: dict[str, ListSettings] = {}
    values: dict[str, dict[str, str]] = {}
    gift_words: dict[str, Literal["received", "left out"]] = {}
    exchange_rates: dict[str, Annotated[float, Meta(gt=0, le=1e6)]] = {}
    model: ModelSettings = field(default_factory=ModelSettings)
    outreach: OutreachSettings = field(default_factory=OutreachSettings)
    suppressions: SuppressionSettings = field(default_factory=SuppressionSettings)
    published: PublishedSettings = field(default_factory=PublishedSettings)
    nightly: NightlySettings = field(default_factory=NightlySettings)
    retention: RetentionSettings = field(default_factory=RetentionSettings)
    email: EmailSettings = field(default_factory=EmailSettings)

    def get_list_settings(self, name: str) -> ListSettings:
        return self.lists.get(name, ListSettings())


def expand_variables(source: str) -> str:
    """Return `source` with ~ and environment variables expanded, so that almoner.toml need not hold a password."""
    return os.path.expanduser(os.path.expandvars(source))  # noqa: PTH111


def load_settings(path: Path) -> Settings:
    try:
        raw_settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise AlmonerError(f"{path} is not TOML saved as UTF-8: {error}.{describe_syntax_error(str(error))}") from error
    try:
        return msgspec.convert(raw_settings, Settings)
    except msgspec.ValidationError as error:
        raise AlmonerError(f"{path}: {find_first_error(raw_settings, Settings) or f'{error}.'}") from error
