"""Reading an xlsx sheet's merged ranges, hidden rows, uncached formulas and zero-padded number formats."""

import re
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from scoring.readers.sheet_markup import SheetMarkup, parse_column, parse_digit_mask, split_xml

_WORKBOOK_PART = "xl/workbook.xml"
_TRUE = ("1", "true")
_ROOT_TAG = re.compile(rb"<(\w+:)?worksheet\b")
_ROW_NUMBER = re.compile(rb"""\sr=["'](\d+)""")
_HIDDEN = re.compile(rb"""\sh(?:idden=["'](?:1|true)|t=["']0)["']""")
_COLUMN_LETTERS = re.compile(rb"""\sr=["']([A-Z]+)""")
_STRING_TYPE = re.compile(rb"""\st=["']str["']""")
_MERGED_RANGE = re.compile(rb"""mergeCell\s[^>]*?ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")


def read_xlsx_markup(archive: ZipFile, sheet_name: str) -> SheetMarkup:
    workbook = _parse_part(archive, _WORKBOOK_PART)
    markup = SheetMarkup(is_1904=any(tag.get("date1904") in _TRUE for tag in workbook.iterfind("{*}workbookPr")))
    # A library that cannot calculate stores 0 for each formula, and asks for a calculation on loading.
    is_zero_uncached = any(tag.get("fullCalcOnLoad") in _TRUE for tag in workbook.iterfind("{*}calcPr"))
    masks = _read_digit_masks(archive)
    masked_style = re.compile(rb"""s=["'](%b)["'][^<>]*>""" % b"|".join(masks))
    with archive.open(_find_sheet_part(archive, workbook, sheet_name)) as xml:
        root = _ROOT_TAG.search(xml.read(4096))
        prefix = (root and root[1]) or b""
        xml.seek(0)
        cell_tag = b"<%bc" % prefix
        formula = re.compile(rb"<%bf\b[^>]*(?:/>|>[^<]*</[^>]*>)\s*(<%b(?:v|is)\b[^>]*>([^<]*))?" % (prefix, prefix))
        rows = split_xml(xml, re.compile(rb"<%brow(?=[\s>/])" % prefix))
        row, row_index = next(rows), -1
        for row in rows:
            tag_end = row.find(b">")
            number = _ROW_NUMBER.search(row, 0, tag_end)
            row_index = int(number[1]) - 1 if number else row_index + 1
            if _HIDDEN.search(row, 0, tag_end):
                markup.hidden_rows.append(range(row_index, row_index + 1))
            for match in formula.finditer(row):
                if not _is_cached(match, row.rfind(cell_tag, 0, match.start()), is_zero_uncached=is_zero_uncached):
                    markup.uncached_formulas[_find_column(row, cell_tag, match.start())].append(row_index)
            for match in masked_style.finditer(row, tag_end) if masks else ():
                if row.startswith(cell_tag, row.rfind(b"<", 0, match.start())):
                    markup.digit_masks[_find_column(row, cell_tag, match.end())][row_index] = masks[match[1]]
    # The last fragment holds everything that follows the rows.
    markup.merged_ranges = [
        ((int(top) - 1, parse_column(left)), (int(bottom) - 1, parse_column(right)))
        for left, top, right, bottom in _MERGED_RANGE.findall(row)
    ]
    return markup


def _is_cached(formula: re.Match[bytes], cell_start: int, *, is_zero_uncached: bool) -> bool:
    """Return True if the formula has a cached value. An empty value element counts only in a cell of type `str`."""
    element, value = formula.groups()
    if element is None or (value == b"0" and is_zero_uncached):
        return False
    is_inline = element.rstrip().endswith(b"is>")
    return bool(value.strip() or is_inline or _STRING_TYPE.search(formula.string, cell_start, formula.start()))


def _find_column(row: bytes, cell_tag: bytes, offset: int) -> int:
    """Return the column index of the last cell that starts before `offset`. A cell's address is optional."""
    letters = _COLUMN_LETTERS.search(row, row.rfind(cell_tag, 0, offset), offset)
    if letters:
        return parse_column(letters[1])
    return row.count(cell_tag + b" ", 0, offset) + sum(row.count(cell_tag + end, 0, offset) for end in (b">", b"/")) - 1


def _read_digit_masks(archive: ZipFile) -> dict[bytes, str]:
    """Return the mask of each cell style that has a zero-padded number format, by the style's index."""
    styles = _parse_part(archive, "xl/styles.xml")
    masks = {
        tag.get("numFmtId"): parse_digit_mask(tag.get("formatCode", ""))
        for tag in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index: mask for index, style in cell_styles if (mask := masks.get(style.get("numFmtId")))}


def _find_sheet_part(archive: ZipFile, workbook: ElementTree.Element, sheet_name: str) -> str:
    targets = {tag.get("Id"): tag.get("Target", "") for tag in _parse_part(archive, "xl/_rels/workbook.xml.rels")}
    for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
        for attribute, relationship_id in sheet.items():
            if sheet.get("name") == sheet_name and attribute.endswith("}id"):
                target = targets[relationship_id].removeprefix("/").removeprefix("xl/")
                return _index_parts(archive)[str(PurePosixPath("xl", target)).lower()]
    raise KeyError(sheet_name)


def _parse_part(archive: ZipFile, name: str) -> ElementTree.Element:
    """Return the root element of a part, or an empty element if the archive lacks the part."""
    stored_name = _index_parts(archive).get(name)
    return ElementTree.fromstring(archive.read(stored_name)) if stored_name else ElementTree.Element("absent")


def _index_parts(archive: ZipFile) -> dict[str, str]:
    """Return the stored part names by normalized name. Names are case-insensitive, and some writers use backslashes."""
    return {name.lower().replace("\\", "/"): name for name in archive.namelist()}


def is_xlsx(archive: ZipFile) -> bool:
    return _WORKBOOK_PART in _index_parts(archive)
