"""Records: mappings whose fields are no settings of their own, since all are said of one subject.

A server's are said of its address or command, a group of hooks' of its matcher, a policy's decision of all the rest.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from syncer.formats.data_tree import Node

_SUBJECT_KEY = re.compile(r"command|matcher|(?:http|server|base)?_?(?:url|Url|URL)")
_DECIDING_KEYS = ("decision", "action", "effect")
_DECISIONS = ("allow", "ask", "ask_user", "prompt", "deny", "forbidden", "reject", "block")
_CONTAINER_KEYS = ("image", "build")  # a container's command is only one of its settings
_VERSION = re.compile(r"(?<=\w)(?:@[\w.^~-]+|==[\w.]+|:v?\d+\.[\w.-]+)$")


def decision_of(node: Node) -> str | None:
    value = (node.value or "").lower()
    return value if value in _DECISIONS else None


def _is_decision(field: Node) -> bool:
    return (field.key or "").lower() in _DECIDING_KEYS and bool(decision_of(field))


def _subject_fields(node: Node) -> list[Node]:
    keys = {field.key for field in node.entries}
    is_a_whole_file = node.key is not None and (not node.key or node.key.isdigit())
    if node.kind != "map" or is_a_whole_file or keys.intersection(_CONTAINER_KEYS):
        return []
    if any(map(_is_decision, node.entries)):
        return [field for field in node.entries if not _is_decision(field)]
    return [
        field
        for field in node.entries
        if _SUBJECT_KEY.fullmatch(field.key or "") or (field.key == "args" and "command" in keys)
        if "\n" not in (field.value or "")  # a script is code
    ]


def differ_in_subject(one: Node, other: Node) -> bool:
    """False unless both are records."""
    first, second = _subject(one), _subject(other)
    return bool(first and second) and first != second


def _subject(node: Node) -> dict[str | None, object]:
    """With other options, or in another version, a program is still that program."""
    fields = _subject_fields(node)
    return {field.key: _program(field) if field.key in ("command", "args") else field.meaning for field in fields}


def _program(field: Node) -> list[str]:
    words = (word for part in (field, *field.entries) for word in (part.value or "").split())
    return [_VERSION.sub("", word) for word in words if not word.startswith("-")]


def essential_keys(node: Node | None) -> set[str | None]:
    """Of the fields without which a record says nothing. Empty for what is no record."""
    if not node or not (subject := _subject_fields(node)):
        return set()
    return {"type", *(field.key for field in node.entries if _is_decision(field)), *(field.key for field in subject)}


def is_decided_by_order(node: Node) -> bool:
    """Whether it is a mapping from patterns to decisions. Of several patterns that match, the place picks one."""
    return any(decision_of(entry) and re.search("[*?]", entry.key or "") for entry in node.entries)


def outer_tables(node: Node) -> list[str]:
    """The keys of the TOML tables that this one is in. They stand beside it."""
    steps = node.key.removesuffix("]").split(".") if node.key and node.key.startswith("[") else []
    return [f"{'.'.join(steps[:depth])}]" for depth in range(1, len(steps))]
