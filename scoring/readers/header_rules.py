"""What the caller of a reader knows about column headers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

type HeaderPredicate = Callable[[str], bool]


@dataclass(frozen=True)
class HeaderRules:
    is_known: HeaderPredicate
    """True for a header that this import maps to a column. Such cells identify the header row."""
    is_essential: HeaderPredicate
    """True for a column that must have no uncached formula, even if this import does not map it."""
    is_name: HeaderPredicate
    """True for a column of names, in which a row's only cell can resemble a footnote."""
    is_date: HeaderPredicate
    """True for a column whose numbers are serial dates."""
    is_unmergeable: HeaderPredicate
    """True for a column that a merged range must not extend into."""
    names_other_person: HeaderPredicate
    """True for a header that mentions someone other than the donor, such as a spouse."""
    qualify_header: Callable[[str, str], str | None]
    """Given a group header and a header below it, the column's name, or None if that is ambiguous."""
    is_critical_sheet: Callable[[str, list[str]], bool]
    """Given a sheet's name and its title and header cells, True if it must not be skipped without the user's choice."""
    is_death_sheet: Callable[[str], bool]
    """True for the name of a sheet that lists only people who have died."""
    requires_every_table: bool
    """Whether a workbook must have no second table, unless the user names a sheet."""
    headerless_columns: Mapping[str, bool]
    """The headers of the one layout that needs no header row, in order, each with True if the column is numeric."""
