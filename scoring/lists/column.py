"""The description of one column."""

from typing import Literal

from msgspec import Struct

LABEL = "is_high_income"

# An alias holds a feature in another form, as a birth date does age. It fills that feature, and no model reads it.
Role = Literal["id", "contact", "suppression", "feature", "alias", "weight", "label"]
Kind = Literal["text", "number", "category", "birth_date", "date", "flag", "permission", "codes", "label"]


class Column(Struct, frozen=True, kw_only=True):
    name: str
    role: Role
    kind: Kind = "text"
    is_protected: bool = False
    names: str = ""
    """A regular expression for the headers that map to this column."""
    lowest: float | None = None
    highest: float | None = None
    above: float | None = None
    """For a label that is an amount: the threshold above which the label is true."""
    unknown_as: str | None = None
    """The category that the population itself uses for a missing value."""
    fills: str | None = None
    """The name of a column whose missing values are derived from this one."""
    marks: str | None = None
    """The reason that a suppression column assigns: opted_out, deceased, not_profiled or bad_address."""
    has_vocabulary: bool = False
    meaning: str = ""
    """The description in the data dictionary."""
    words: str = ""
    """The display name, if it is not `name` with spaces for underscores."""
    phrase: str = ""
    """The format string by which a report describes a value of this column."""

    @property
    def title(self) -> str:
        return self.words or self.name.replace("_", " ")
