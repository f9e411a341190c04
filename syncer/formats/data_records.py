"""Records: mappings whose fields are no settings of their own, since all are said of one subject.

A server's are said of its address or command, a group of hooks' of its matcher, a policy's decision of all the rest.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from syncer.formats.data_tree import Node

_SUBJECT_KEY = re.compile(r"command|matcher|url|(?:http|server|base)_?(?:url|Url|URL)")
_DECIDING_KEYS = ("decision", "action", "effect")
_DECISIONS = ("allow", "ask", "ask_user", "prompt", "deny", "forbidden", "reject", "block")
_CONTAINER_KEYS = ("image", "build")  # a container's command is only one of its settings
_VERSION = re.compile(r"(?<=\w)(?:@[\w.^~-]+|[=>~]=[\w.]+|:v?\d+\.[\w.-]+|:latest)$")
_PROGRAM_KEYS = ("command", "args")


def _decision_of(node: Node) -> str | None:
    value = (node.value or "").lower()
    return value if value in _DECISIONS else None


def _is_decision(field: Node) -> bool:
    return (field.key or "").lower() in _DECIDING_KEYS and bool(_decision_of(field))


def is_policy(node: Node) -> bool:
    return any(map(_is_decision, node.entries))


def _subject_fields(node: Node) -> list[Node]:
    keys = {field.key for field in node.entries}
    is_a_whole_file = node.key is not None and (not node.key or node.key.isdigit())
    if node.kind != "map" or is_a_whole_file or keys.intersection(_CONTAINER_KEYS):
        return []
    if is_policy(node):
        return [field for field in node.entries if not _is_decision(field)]
    return [
        field
        for field in node.entries
        if _SUBJECT_KEY.fullmatch(field.key or "") or (field.key == "args" and "command" in keys)
        if field.kind != "map" and "\n" not in (field.value or "")  # a mapping only has that name; a script is code
    ]


def differ_in_subject(one: Node, other: Node) -> bool:
    """False unless both are records. With more arguments, other options or another version, a program is the same."""
    if not _subject_fields(one) or not _subject_fields(other):
        return False
    programs = ([word for word in _command_line(record) if not word.startswith("-")] for record in (one, other))
    short, long = sorted(programs, key=len)
    rest = iter(long)
    return _named(one) != _named(other) or not all(word in rest for word in short)


def _named(record: Node) -> object:
    """What must stay as it is: its subject but for the program, and any address that the program is given."""
    fields = {one.key: one.meaning for one in _subject_fields(record) if not _is_program(one, record)}
    return fields, [word for word in _command_line(record) if "://" in word]


def _is_program(field: Node, record: Node) -> bool:
    """A policy's command is a pattern, in which every word counts."""
    return field.key in _PROGRAM_KEYS and not is_policy(record)


def _command_line(record: Node) -> list[str]:
    fields = {one.key: one for one in _subject_fields(record) if _is_program(one, record)}
    return [word for key in _PROGRAM_KEYS if key in fields for word in _without_versions(fields[key])]


def _without_versions(field: Node) -> list[str]:
    return [_VERSION.sub("", word) for part in (field, *field.entries) for word in (part.value or "").split()]


def fields_of(record: Node) -> dict[str | None, object]:
    """What each holds, whatever the program's version."""
    return {one.key: _without_versions(one) if _is_program(one, record) else one.meaning for one in record.entries}


def essential_keys(node: Node | None) -> set[str | None]:
    """Of the fields without which a record says nothing. Empty for what is no record."""
    if not node or not (subject := _subject_fields(node)):
        return set()
    return {"type", *(field.key for field in node.entries if _is_decision(field)), *(field.key for field in subject)}


def rival_patterns(node: Node) -> Iterator[tuple[str, str]]:
    """In a mapping from patterns to decisions, each two that may match one thing and decide it differently.

    They come in their order, which says who wins.
    """
    decisions = {entry.key: _decision_of(entry) for entry in node.entries if entry.key}
    parts = {pattern: re.split("[*?]", pattern) for pattern in decisions}
    if not any(decisions[pattern] and parts[pattern][1:] for pattern in parts):
        return
    place = {pattern: at for at, pattern in enumerate(parts)}
    # `git *` matches a bare `git` too. Sorted so, the patterns that go on from one's start follow it.
    starts = sorted((own[0] if own[1:] else f"{own[0]} ", pattern) for pattern, own in parts.items())
    for at, (start, one) in enumerate(starts):
        for further, other in map(starts.__getitem__, range(at + 1, len(starts))):
            if not further.startswith(start):
                break
            if not (decisions[one] and decisions[one] == decisions[other]) and _may_end_alike(parts[one], parts[other]):
                yield (one, other) if place[one] < place[other] else (other, one)


def _may_end_alike(*patterns: list[str]) -> bool:
    """By what stands after the last wildcard, if either has one."""
    ends = sorted((parts[-1] for parts in patterns), key=len)
    return max(map(len, patterns)) > 1 and ends[1].endswith(ends[0])


def outer_tables(node: Node) -> list[str]:
    """The keys of the TOML tables that this one is in. They stand beside it."""
    steps = node.key.removesuffix("]").split(".") if node.key and node.key.startswith("[") else []
    return [f"{'.'.join(steps[:depth])}]" for depth in range(1, len(steps))]
