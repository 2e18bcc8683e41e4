"""Describe the installed interface as a flat manifest, and compare two manifests."""

import inspect
import pkgutil
import tomllib
from pathlib import Path

import click
import msgspec

import scoring

MACRO_CALLS = {
    "scores.as_of": "scores.as_of(1)",
    "giving.features": "giving.features(date '2026-01-01')",
    "giving.lift": "giving.lift('giving.outcomes')",
}
SETTING_CHOICES = {
    "email.security": [{"email": {"security": choice}} for choice in ("starttls", "ssl", "none")],
    "email.attach": [{"email": {"attach": ["report", "list"]}}],
    "gift_words": [{"gift_words": {"Banked": "received", "Raffle": "left out"}}],
    "lists.NAME.columns": [{"lists": {"main": {"columns": {"donor_id": "Ref", "do_not_mail": ["A", "B"]}}}}],
}


def find_incompatibilities(expected, actual):
    """Map each changed key to its two values. A list under a key that ends in "order" may grow at its end."""

    def is_compatible(key):
        if key not in actual:
            return False
        return (actual[key][: len(expected[key])] if key.endswith(" order") else actual[key]) == expected[key]

    return {key: (expected[key], actual.get(key, "<missing>")) for key in expected if not is_compatible(key)}


def load_entry_point():
    project = tomllib.loads((Path(scoring.__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))
    return pkgutil.resolve_name(project["project"]["scripts"]["almoner"])


def describe_command(command, name="almoner"):
    prefix, context = f"command {name}", click.Context(command)
    arguments = [parameter for parameter in command.params if isinstance(parameter, click.Argument)]
    manifest = {f"{prefix} required count": sum(parameter.required for parameter in command.params)}
    for parameter in command.params:
        details = parameter.to_info_dict()
        flags = [*parameter.opts, *parameter.secondary_opts]
        for flag in [f"argument {arguments.index(parameter)}"] if parameter in arguments else flags:
            manifest[f"{prefix} {flag}"] = {
                "default": None if details["default"] is None else str(details["default"]),
                **{key: details.get(key) for key in ("is_flag", "multiple", "nargs", "envvar")},
            }
            manifest |= {f"{prefix} {flag} choice {choice}": True for choice in details["type"].get("choices", ())}
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            manifest |= describe_command(command.get_command(context, child), f"{name} {child}")
    return manifest


def find_settings_type(base=msgspec.Struct):
    """Find the schema of almoner.toml by its keys, because its module and class name are private."""
    for subclass in base.__subclasses__():
        if {"locale", "lists", "outreach"} <= set(subclass.__struct_encode_fields__):
            return subclass
        if found := find_settings_type(subclass):
            return found
    return None


def flatten_settings(table, prefix="setting "):
    manifest = {}
    for key, value in table.items():
        manifest |= (
            flatten_settings(value, f"{prefix}{key}.") if value and type(value) is dict else {prefix + key: value}
        )
    return manifest


def describe_settings(settings_type):
    def parse_settings(table):
        return msgspec.to_builtins(msgspec.convert(table, settings_type))

    [seed] = parse_settings({"outreach": {"seeds": [{"name": "Office", "address": "1 Oak St"}]}})["outreach"]["seeds"]
    return {
        **flatten_settings(parse_settings({"lists": {"NAME": {}}})),
        **flatten_settings(seed, "setting outreach.seeds."),
        **{f"setting {key} choices": all(map(parse_settings, tables)) for key, tables in SETTING_CHOICES.items()},
    }


def describe_function(function, name):
    parameters = [item for item in inspect.signature(function).parameters.values() if item.name != "self"]
    named = [item for item in parameters if item.kind not in (item.VAR_POSITIONAL, item.VAR_KEYWORD)]
    return {
        f"python {name} positional order": [item.name for item in named if item.kind != item.KEYWORD_ONLY],
        f"python {name} required": [item.name for item in named if item.default is item.empty],
        **{f"python {name} {item.kind.name}": True for item in parameters if item not in named},
        **{
            f"python {name}({item.name})": "<callable>" if callable(item.default) else repr(item.default)
            for item in named
            if item.default is not item.empty
        },
    }


def describe_python():
    manifest = {f"python scoring.{name}": hasattr(scoring, name) for name in scoring.__all__}
    manifest |= describe_function(scoring.Workspace.__init__, "Workspace")
    for name, method in inspect.getmembers(scoring.Workspace, callable):
        if not name.startswith("_"):
            manifest |= describe_function(method, f"Workspace.{name}")
    for name in ("__init__", "fit", "predict", "predict_proba", "reasons"):
        manifest |= describe_function(getattr(scoring.ScorecardClassifier, name), f"ScorecardClassifier.{name}")
    return manifest


def describe_relations(workspace):
    """Describe every table, view and macro of the published copy."""
    manifest = {}
    columns = workspace.sql("""
        select schema_name || '.' || table_name, column_name, if(data_type like 'ENUM%', 'VARCHAR', data_type)
        from duckdb_columns() where not internal order by schema_name, table_name, column_index""")
    for relation, column, data_type in columns.itertuples(index=False):
        manifest.setdefault(f"sql {relation} column order", []).append(f"{column} {data_type}")
    macros = workspace.sql(
        "select schema_name || '.' || function_name, parameters from duckdb_functions() where not internal order by 1"
    )
    for macro, parameters in macros.itertuples(index=False):
        manifest[f"sql {macro} parameter order"] = list(parameters)
        if macro in MACRO_CALLS:
            manifest[f"sql {macro} column order"] = list(workspace.sql(f"from {MACRO_CALLS[macro]} limit 0"))
    return manifest


def describe_interface(workspace):
    """`workspace` must be newly created, because some relations take their columns from the imported files."""
    return {
        **describe_command(load_entry_point()),
        **describe_settings(find_settings_type()),
        **describe_python(),
        **describe_relations(workspace),
    }
