"""The header rules that the readers need, built from the known columns and the settings."""

import re
import tomllib
from collections.abc import Collection, Sequence
from functools import cache, partial

from scoring.lists.column import Column
from scoring.lists.header_mapping import get_configured_headers, matches_column
from scoring.lists.known_columns import load_known_columns
from scoring.readers.header_rules import HeaderPredicate, HeaderRules
from scoring.readers.headers import normalize_header, split_header_words
from scoring.settings import Settings
from scoring.storage.data_files import read_data_files
lazy from scoring.lists.column_inference import DATE_WORDS

_OTHER_PERSON_WORDS = "spouse|partner|tribute|honou?ree"
_OTHER_PERSON = re.compile(f"(?i){_OTHER_PERSON_WORDS}")
_OTHER_PERSON_GROUP = re.compile(rf"(?:(?:{_OTHER_PERSON_WORDS})s?(?:or)?)+(?:details|info|information)?")
_MAIL_CHANNEL = re.compile(r"(by|via)?(direct|postal)?(mail(ings?)?|post(al)?|letters?|appeals?|solicit(ations?)?)")
_OTHER_CHANNEL = re.compile(r"\b(e ?mails?|(tele)?phone|mobile|calls?|sms|texts?|fax)\b")
_FLAG_SUBHEADER = re.compile(r"y(es)?(or)?no?|flag|date")
_DEATH_WORDS = re.compile(r"\b(deceased|deaths?|dead|died|passed away|obit\w*|r ?i ?p|in memor(iam|y))\b")
# Words in sheet names that the header patterns of the suppression columns do not cover.
_SUPPRESSION_WORDS = re.compile(r"\b(remov\w+|exclu\w+|stop|(black|block|kill) ?list|do not|dn[mcs])\b")
_MIXED_SHEET_WORDS = re.compile(r"\b(and|or|not|non|opt\w*|moved|gone)\b")
_FLAG_KINDS = ("flag", "permission")
_MAX_LABEL_LENGTH = 60


def build_header_rules(
    settings: Settings, is_known: HeaderPredicate, *, requires_every_table: bool = False
) -> HeaderRules:
    known_columns = load_known_columns()
    return HeaderRules(
        is_known=is_known,
        is_essential=partial(_is_header_of, known_columns.donor, settings),
        is_name=is_name_header,
        is_date=partial(_is_date_header, settings),
        is_unmergeable=partial(_is_header_of, _get_suppression_columns((*_FLAG_KINDS, "codes")), settings),
        names_other_person=lambda header: _OTHER_PERSON.search(header) is not None,
        qualify_header=partial(_qualify_header, settings),
        is_death_sheet=_is_death_sheet,
        requires_every_table=requires_every_table,
        is_critical_sheet=partial(_is_suppression_sheet, settings),
        # The UCI census files have no header row.
        headerless_columns={column.name: column.kind == "number" for column in known_columns.census},
    )


def is_name_header(header: str) -> bool:
    return any(matches_column(header, column) for column in load_known_columns().donor if column.name.endswith("_name"))


def _qualify_header(settings: Settings, group: str, header: str) -> str | None:
    """Return the name of the column that has `header` below `group`, or None if it is ambiguous.

    The result is `header` itself unless `group` changes whom the column describes or whether it suppresses mail.
    """
    is_flag = partial(_is_header_of, _get_suppression_columns(_FLAG_KINDS), settings)
    joined = f"{group} {header}"
    if _OTHER_PERSON_GROUP.fullmatch(normalize_header(group)):
        return None if is_flag(joined) and _contains_words(header, _DEATH_WORDS) else joined
    if is_flag(header):
        if _OTHER_PERSON.search(group):
            return None
        is_other_channel = _OTHER_CHANNEL.fullmatch(" ".join(split_header_words(group)))
        return joined if is_other_channel and not is_flag(joined) else header
    if _MAIL_CHANNEL.fullmatch(normalize_header(header)):
        is_preference = is_flag(group) or _is_header_of(_get_suppression_columns(["codes"]), settings, group)
        return next(filter(is_flag, [joined, f"{header} {group}"]), None if is_preference else header)
    if not is_flag(group):
        return joined if is_flag(joined) else header
    if _FLAG_SUBHEADER.fullmatch(normalize_header(header)):
        return joined if is_flag(joined) else None
    if _contains_words(header, _OTHER_CHANNEL) and "mail" not in split_header_words(header.lower().replace("e-", "e")):
        # The patterns of the opt-out columns match any header that contains "Do Not Contact".
        return f"{header} (channel preference)" if is_flag(joined) else joined
    return None


def _is_death_sheet(sheet_name: str) -> bool:
    return _contains_words(sheet_name, _DEATH_WORDS) and not any(
        _contains_words(sheet_name, words) for words in (_SUPPRESSION_WORDS, _MIXED_SHEET_WORDS)
    )


def _is_suppression_sheet(settings: Settings, sheet_name: str, cells: list[str]) -> bool:
    # A header such as Status or Reason can hold solicit codes, but is too common to count.
    columns = _get_suppression_columns(_FLAG_KINDS)
    return any(_contains_words(sheet_name, words) for words in (_DEATH_WORDS, _SUPPRESSION_WORDS)) or any(
        _is_header_of(columns, settings, label) for label in (sheet_name, *cells) if 0 < len(label) <= _MAX_LABEL_LENGTH
    )


def _is_date_header(settings: Settings, header: str) -> bool:
    return _is_header_of(_load_date_columns(), settings, header) or _contains_words(header, DATE_WORDS)


def _is_header_of(columns: Sequence[Column], settings: Settings, header: str) -> bool:
    """Return True if `header` is a known name of one of `columns`, or the settings map it to one in any import."""
    names = {column.name for column in columns}
    mappings = [settings.suppressions.columns]
    mappings += [mapping for section in settings.lists.values() for mapping in (section.columns, section.gift_columns)]
    return any(matches_column(header, column) for column in columns) or any(
        normalize_header(header) in get_configured_headers({name: mapping[name] for name in names & mapping.keys()})
        for mapping in mappings
    )


def _contains_words(header: str, pattern: re.Pattern[str]) -> bool:
    return pattern.search(" ".join(split_header_words(header))) is not None


def _get_suppression_columns(kinds: Collection[str]) -> list[Column]:
    return [column for column in load_known_columns().donor if column.role == "suppression" and column.kind in kinds]


@cache
def _load_date_columns() -> list[Column]:
    known_columns = load_known_columns()
    gift_date_patterns = tomllib.loads(read_data_files()["gifts.toml"].decode())["gift_date"]
    return [
        *(column for column in (*known_columns.donor, *known_columns.stand_in) if column.kind.endswith("date")),
        Column(name="gift_date", role="feature", kind="date", names="|".join(gift_date_patterns)),
    ]
