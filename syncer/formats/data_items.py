"""What the items of a list in a data file are."""

import re

from syncer.formats.data_tree import Node

_COMMAND_KEYS = ("args", "argv", "cmd", "command", "entrypoint")
_NAMING_KEYS = ("id", "name", "repo", "matcher", "command", "uses", "label", "key", "path")
_VERSIONED = re.compile(r"([A-Za-z-][\w./-]*+)(?:\[[^\]]*\])?\s*(?:$|[=<>]|[~!]=|@v?\d)")


def name_of(item: Node) -> str | None:
    """What a list item is about: a package without its version, an option without its value, a mapping's name."""
    if item.kind == "map":
        values = {entry.key: entry.value for entry in item.entries if entry.value}
        return next((f"{key} {_stem(values[key]) or values[key]}" for key in _NAMING_KEYS if key in values), None)
    return _stem(item.value or "") if item.kind == "value" else None


def _stem(value: str) -> str | None:
    return match[1] if (match := _VERSIONED.match(value)) else None


def is_command_line(node: Node) -> bool:
    """Whether the items of a list take their meaning from their position."""
    return node.key in _COMMAND_KEYS or any((item.value or "").startswith("-") for item in node.entries)
