"""Choosing the sheet of a workbook that holds the table, and listing the sheets that are not read."""

import shlex
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from scoring.errors import AlmonerError
from scoring.formatting import format_list, format_suggestion
from scoring.readers.header_rules import HeaderRules
from scoring.readers.layout import SAMPLE_ROWS, Layout, find_layout
from scoring.readers.sheet_markup import SheetMarkup
from scoring.readers.sheet_rows import read_rows
from scoring.storage import Run


@dataclass(frozen=True)
class _SheetProfile:
    name: str
    is_visible: bool
    layout: Layout | None
    """None if the first rows are empty."""
    is_critical: bool
    has_table: bool
    """Whether more than one cell is filled."""

    @property
    def label(self) -> str:
        return f'"{self.name}"' if self.is_visible else f'"{self.name}" (hidden)'

    @property
    def score(self) -> tuple[float, ...]:
        return self.layout.score if self.layout else ()

    @property
    def known_count(self) -> int:
        return self.layout.known_count if self.layout else 0


def choose_sheet(
    run: Run, path: Path, book: CalamineWorkbook, name: str | None, rules: HeaderRules
) -> tuple[CalamineSheet, list[str]]:
    """Return the sheet to read, and a label for each other sheet that is not empty."""
    if name is not None and name not in book.sheet_names:
        hint = format_suggestion(name, book.sheet_names) or f" Its sheets are {format_list(book.sheet_names)}."
        raise AlmonerError(f'it has no sheet "{name}".{hint}')
    best: tuple[CalamineSheet, _SheetProfile] | None = None
    profiles = []
    for metadata in book.sheets_metadata:
        if metadata.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(metadata.name, load_merged_cells=False)
        profile = _profile_sheet(sheet, metadata.visible == SheetVisibleEnum.Visible, rules)
        if any(read_rows(sheet, SheetMarkup())):
            profiles.append(profile)
        if sheet.name == name or (name is None and profile.is_visible and (not best or profile.score > best[1].score)):
            best = sheet, profile
        del sheet  # At most two sheets are in memory.
    if best is None:
        raise AlmonerError("it is empty.")
    sheet, chosen_profile = best
    other_profiles = [profile for profile in profiles if profile is not chosen_profile]
    if name is None and rules.requires_every_table and any(profile.has_table for profile in other_profiles):
        tables = [profile for profile in profiles if profile.has_table or profile is chosen_profile]
        labels = format_list(profile.label for profile in tables)
        raise AlmonerError(
            f"only one sheet is read, so deaths or opt-outs could be lost: {labels} "
            "each have data. Save each sheet that lists people as a file of its own, as `files` in [suppressions] "
            f"requires, or import each with {_format_import_commands(tables, rules)}."
        )
    if name is None and chosen_profile.known_count:
        candidate_labels = [
            profile.label
            for profile in profiles
            if profile.is_visible and 2 * profile.known_count > chosen_profile.known_count
        ]
        if len(candidate_labels) > 1:
            raise AlmonerError(
                f"the sheets {format_list(candidate_labels)} could each be the table. Name one with --sheet."
            )
        configured_sheets = _get_configured_sheets(run, path)
        if critical_profiles := [
            profile for profile in other_profiles if profile.is_critical and profile.name not in configured_sheets
        ]:
            raise AlmonerError(
                f"only one sheet is read, and reading {chosen_profile.label} could lose deaths or opt-outs in "
                f"{format_list(profile.label for profile in critical_profiles)}. "
                f"Import those with {_format_import_commands(critical_profiles, rules)}. "
                "Then name the sheet to read with --sheet, or with sheet in the list's settings, "
                "or save it as a file of its own."
            )
    return sheet, [profile.label for profile in other_profiles]


def _profile_sheet(sheet: CalamineSheet, is_visible: bool, rules: HeaderRules) -> _SheetProfile:
    rows = list(islice(read_rows(sheet, SheetMarkup()), SAMPLE_ROWS))
    layout = find_layout(rows, rules)
    # The first row with any text is the title, if the sheet has one.
    cells = [*next(filter(None, rows), []), *(layout.headers if layout else [])]
    filled_cells = (cell for row in read_rows(sheet, SheetMarkup()) for cell in row if cell.strip())
    has_table = len(list(islice(filled_cells, 2))) == 2
    return _SheetProfile(sheet.name, is_visible, layout, rules.is_critical_sheet(sheet.name, cells), has_table)


def _format_import_commands(profiles: list[_SheetProfile], rules: HeaderRules) -> str:
    return format_list(
        f"`almoner import suppressions FILE --sheet {shlex.quote(profile.name)}"
        f"{' --reason deceased' if rules.is_death_sheet(profile.name) else ''}`"
        for profile in profiles
    )


def _get_configured_sheets(run: Run, path: Path) -> set[str | None]:
    """Return the sheets of this workbook that the settings import as lists."""
    lists = run.settings.lists.values()
    return {
        section.sheet
        for section in lists
        if section.source and (run.paths.root / section.source).resolve() == path.resolve()
    }
