"""Measuring, on a sample, whether a list's new import has the same people and ids as the previous import."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from scoring.lists.staging import get_raw_table_name
from scoring.storage import Database, load_query
from scoring.storage.records import SourceRecord

SAMPLE_SIZE = 1_000
_LOOKUP_SIZE = 100
_GENERATED_ID_PREFIX = "auto-"
_NAME_STOP_WORDS = frozenset(["mr", "mrs", "ms", "miss", "mx", "dr", "rev", "jr", "sr", "and", "the", "of", "family"])
_MIN_SPELLING_SIMILARITY = 0.8


@dataclass(frozen=True)
class Contact:
    """A donor's id, name and address, normalised. A blank name or address is empty."""

    donor_id: str
    normalized_id: str
    name_words: frozenset[str]
    full_name: str
    address: str

    @property
    def exported_id(self) -> str:
        """`donor_id` without the suffix that distinguishes people who share an id."""
        return self.donor_id.partition("~")[0]

    @property
    def has_generated_id(self) -> bool:
        return self.donor_id.startswith(_GENERATED_ID_PREFIX)


@dataclass(frozen=True)
class IdComparison:
    """Counts of the sampled ids that both imports have."""

    shared_count: int
    name_and_address_changes: int
    name_changes: int
    unnamed_address_changes: int
    """Address changes where either import has no name to compare."""
    respelled_count: int
    """Ids that changed only in letter case or leading zeros."""
    previous_addresses: list[str]
    """The distinct addresses that sampled donors had, where they have another in the new import."""
    missing: list[Contact]
    """The sampled donors whose ids the new import lacks."""


def sample_contacts(db: Database, source: SourceRecord) -> list[Contact]:
    """Return about SAMPLE_SIZE donors of `source`, omitting generated ids that have no name or address."""
    contacts = _fetch_contacts(
        db,
        "identity/sample_donors",
        source_id=source.source_id,
        raw_table=get_raw_table_name(source.source_id),
        row_count=source.rows_read,
        sample_size=SAMPLE_SIZE,
    )
    return [contact for contact in contacts if contact.full_name or contact.address or not contact.has_generated_id]


def compare_ids(db: Database, sample: Sequence[Contact], source_id: int) -> IdComparison:
    """Compare each sampled donor with the rows of `source_id` that have their id."""
    # A spreadsheet strips leading zeros, which only a minority of the ids may have.
    spellings = {spelling for contact in sample for spelling in (contact.donor_id, contact.donor_id.lstrip("0"))}
    contacts_by_id = _find_contacts_by_id(db, sorted(spellings), source_id, is_normalized=False)
    # Normalising every id triples the cost, and is needed only if the ids changed case or padding.
    if 2 * len(contacts_by_id) <= len(sample):
        contacts_by_id = _find_contacts_by_id(
            db, [contact.normalized_id for contact in sample], source_id, is_normalized=True
        )
    word_counts = Counter(word for contact in sample for word in contact.name_words)
    common_words = {word for word, count in word_counts.items() if count > max(2, len(sample) / 2)}
    shared = [contact for contact in sample if contact.normalized_id in contacts_by_id]
    name_and_address_changes = name_changes = address_changes = respelled_count = 0
    for old in shared:
        # Several people can share an id, and then one match among them is enough.
        names = {_compare_names(old, new, common_words) for new in contacts_by_id[old.normalized_id]}
        addresses = {_compare_addresses(old, new) for new in contacts_by_id[old.normalized_id]}
        name_and_address_changes += names == addresses == {False}
        name_changes += names == {False}
        address_changes += names == {None} and addresses == {False}
        respelled_count += all(new.exported_id != old.exported_id for new in contacts_by_id[old.normalized_id])
    previous_addresses = [
        old.address
        for old in shared
        if old.address and all(new.address != old.address for new in contacts_by_id[old.normalized_id])
    ]
    missing = [contact for contact in sample if contact.normalized_id not in contacts_by_id]
    return IdComparison(
        len(shared),
        name_and_address_changes,
        name_changes,
        address_changes,
        respelled_count,
        list(dict.fromkeys(previous_addresses)),
        missing,
    )


def estimate_match_fraction(db: Database, contacts: Sequence[Contact], source_id: int) -> float:
    """Estimate the fraction of `contacts` that `source_id` has under any id. This normalises the whole import."""
    lookup_sample = contacts[:_LOOKUP_SIZE]
    names, addresses = [contact.full_name for contact in lookup_sample], [contact.address for contact in lookup_sample]
    candidates = _fetch_contacts(
        db,
        "identity/donors_by_contact",
        source_id=source_id,
        names=list(filter(None, names)),
        addresses=list(filter(None, addresses)),
    )
    return sum(any(_is_same_person(old, new) for new in candidates) for old in lookup_sample) / len(lookup_sample)


def estimate_reused_address_count(db: Database, addresses: Sequence[str], source_id: int) -> int:
    """Estimate how many of `addresses` any donor of `source_id` has. This normalises the whole import."""
    lookup_sample = addresses[:_LOOKUP_SIZE]
    candidates = _fetch_contacts(
        db, "identity/donors_by_contact", source_id=source_id, names=[], addresses=lookup_sample
    )
    reused_addresses = {contact.address for contact in candidates}.intersection(lookup_sample)
    return len(reused_addresses) * len(addresses) // len(lookup_sample)


def _find_contacts_by_id(
    db: Database, donor_ids: list[str], source_id: int, *, is_normalized: bool
) -> dict[str, list[Contact]]:
    """Return the matching rows of `source_id`, keyed by normalized id."""
    contacts_by_id = defaultdict(list)
    for contact in _fetch_contacts(
        db, "identity/donors_by_id", source_id=source_id, donor_ids=donor_ids, is_normalized=is_normalized
    ):
        contacts_by_id[contact.normalized_id].append(contact)
    return contacts_by_id


def _fetch_contacts(db: Database, query_name: str, **params: object) -> list[Contact]:
    contacts = []
    for row in db.fetch_rows(load_query(query_name), **params):
        full_name = row["full_name"] or ""
        name_words = frozenset(full_name.split()) - _NAME_STOP_WORDS
        contacts.append(Contact(row["donor_id"], row["normalized_id"], name_words, full_name, row["address"] or ""))
    return contacts


def _is_same_person(old: Contact, new: Contact) -> bool:
    if not (old.name_words and new.name_words):
        return bool(_compare_addresses(old, new))
    return _has_same_words(old, new) and _compare_addresses(old, new) is not False


def _has_same_words(old: Contact, new: Contact) -> bool:
    """Return True if one name has every word of the other, in any order, apart from initials."""
    differences = (old.name_words - new.name_words, new.name_words - old.name_words)
    return not old.name_words.isdisjoint(new.name_words) and any(
        all(len(word) == 1 and word.isascii() and word.isalpha() for word in words) for words in differences
    )


def _compare_names(old: Contact, new: Contact, common_words: set[str]) -> bool | None:
    """Return whether the names could be one person's, or None if either is blank.

    One distinctive word in common is enough, since a marriage keeps the given name and a nickname keeps the surname.
    """
    if not (old.name_words and new.name_words):
        return None
    if _has_same_words(old, new):
        return True
    return any(
        word in new.name_words
        or (word.isalpha() and get_close_matches(word, new.name_words, 1, _MIN_SPELLING_SIMILARITY))
        for word in old.name_words - common_words
        if len(word) > 1 and not word.isdigit()
    )


def _compare_addresses(old: Contact, new: Contact) -> bool | None:
    """Return whether the number and first word agree, or None if either is blank. The rest is often abbreviated."""
    if not (old.address and new.address):
        return None
    word_count = 3 if old.address.startswith("po box") else 2
    return old.address.split()[:word_count] == new.address.split()[:word_count]
