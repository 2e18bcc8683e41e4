"""Error messages for almoner.toml, with suggested corrections.

msgspec validates the settings, but its errors omit a list's name and the correct spelling of a key.
"""

import re
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from scoring.formatting import find_closest_match, format_list, format_suggestion

KeyPath = tuple[str, ...]

_TYPE_DESCRIPTIONS = {
    r" \| null| - at `.*": "",
    r"`str` matching regex.*@.*": "an email address",
    r"`str` matching regex.*": "one line of text, in 'single quotes' if it has a backslash",
    r"\bstr\b": "text in quotation marks",
    r"\bint\b": "a whole number",
    r"\bfloat\b": "a number",
    r"\bbool\b": "true or false",
    r"\barray\b": "a list in [square brackets]",
    r"\bobject\b": "a table",
    r" \| ": " or ",
    "`": "",
}


def format_table_header(*key_path: str) -> str:
    """Return the TOML header of the table at `key_path`.

    >>> format_table_header("lists", "major gifts", "columns")
    '[lists."major gifts".columns]'
    """
    return f"[{'.'.join(key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else _quote_string(key) for key in key_path)}]"


def describe_syntax_error(error: str) -> str:
    """Return a hint, with a leading space, for the tomllib message `error`, or "" if there is none."""
    if re.search(r"Unescaped|hex value", error):
        return " Put text that has a backslash in 'single quotes'."
    return ' Text goes in plain "quotation marks", and true and false in lower case.' * ("Invalid value" in error)


def suggest_setting_location(name: str, root_type: type, *, cutoff: float = 1) -> str:
    """Return a sentence, with a leading space, that names the table of the setting `name`, or "" if none matches."""
    all_settings = list(_list_settings(root_type, ()))
    closest_name = find_closest_match(name, (setting for setting, _ in all_settings), cutoff)
    locations = [
        _describe_location(key_path) if key_path else "at the top, above any heading"
        for setting, key_path in all_settings
        if setting == closest_name
    ]
    subject = "It" if closest_name == name else f'Did you mean "{closest_name}"? It'
    return f" {subject} belongs {' or '.join(locations)}." if locations else ""


def find_first_error(raw_value: object, root_type: type) -> str | None:
    return next(_find_errors(raw_value, root_type, (), root_type), None)


def _find_errors(raw_value: object, expected_type: Any, key_path: KeyPath, root_type: type) -> Iterator[str]:
    """Yield a message for each error in `raw_value`, the most deeply nested first."""
    if isinstance(raw_value, dict) and (fields := _get_field_types(expected_type)):
        for name, value in raw_value.items():
            if name not in fields:
                hint = _suggest_setting(name, key_path, list(fields), root_type)
                yield f'there is no setting "{name}" {_describe_location(key_path)}.{hint}'
            else:
                yield from _find_errors(value, fields[name], (*key_path, name), root_type)
    elif isinstance(raw_value, dict) and get_origin(expected_type) is dict:
        inner_type = get_args(expected_type)[1]
        for name, value in raw_value.items():
            if (_get_field_types(inner_type) or get_origin(inner_type) is dict) and not isinstance(value, dict):
                example_header = format_table_header(
                    *key_path, "main" if _get_field_types(inner_type) else "occupation"
                )
                location = _describe_location(key_path)
                yield f'"{name}" cannot be set directly {location}. The heading needs a name, as in {example_header}.'
            yield from _find_errors(value, inner_type, (*key_path, name), root_type)
    elif isinstance(raw_value, list) and get_origin(expected_type) is list:
        for value in raw_value:
            yield from _find_errors(value, get_args(expected_type)[0], key_path, root_type)
    try:
        msgspec.convert(raw_value, expected_type)
    except msgspec.ValidationError as error:
        hint = _describe_expected_value(raw_value, expected_type, str(error))
        yield f"{format_table_header(*key_path)[1:-1]} has a value that cannot be used.{hint}"


def _suggest_setting(name: str, key_path: KeyPath, names: list[str], root_type: type) -> str:
    if re.search("(?i)password|token", name):
        return " A password goes in the environment, as ALMONER_SMTP_PASSWORD, or as a ${VARIABLE} in a source."
    if find_closest_match(name, names, cutoff=1):
        return format_suggestion(name, names)
    if (
        hint := suggest_setting_location(name, root_type)
        or format_suggestion(name, names)
        or suggest_setting_location(name, root_type, cutoff=0.8)
    ):
        return hint
    columns_hint = (
        f" Your file's headers are named under {format_table_header(*key_path, 'columns')}."
        if "columns" in names
        else ""
    )
    return f" Those are {format_list(names)}.{columns_hint}"


def _describe_expected_value(raw_value: object, expected_type: Any, error: str) -> str:
    if get_origin(expected_type) is Literal:
        choices = get_args(expected_type)
        return (
            f"{format_suggestion(str(raw_value), choices)} The choices are {format_list(map(_quote_string, choices))}."
        )
    if error.startswith("Expected"):
        for pattern, description in _TYPE_DESCRIPTIONS.items():
            error = re.sub(pattern, description, error)
    return f" {error[0].upper()}{error[1:]}.".replace("Object missing required field", "It lacks")


def _list_settings(expected_type: Any, key_path: KeyPath) -> Iterator[tuple[str, KeyPath]]:
    """Yield the name of every setting under `expected_type`, with the key path of its table."""
    if get_origin(expected_type) is dict:
        yield from _list_settings(get_args(expected_type)[1], (*key_path, "NAME"))
    for name, inner_type in _get_field_types(expected_type).items():
        yield name, key_path
        yield from _list_settings(inner_type, (*key_path, name))


def _get_field_types(expected_type: Any) -> dict[str, Any]:
    return get_type_hints(expected_type, include_extras=True) if hasattr(expected_type, "__struct_fields__") else {}


def _describe_location(key_path: KeyPath) -> str:
    return f"under {format_table_header(*key_path)}" if key_path else "at the top"


def _quote_string(text: str) -> str:
    return msgspec.json.encode(text).decode()
