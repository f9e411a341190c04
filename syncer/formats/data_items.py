"""What the items of a list in a data file are, and whether their order matters."""

import re
from collections.abc import Sequence
from typing import Literal

from syncer.formats.data_tree import Node

# A set's order means nothing. Requirements and hooks are sets whose items have names. A command is a sequence of
# arguments, which take their meaning from each other.
ListKind = Literal["set", "requirements", "hooks", "sequence", "command"]
Place = tuple[str, ...]  # the keys that lead to an entry; a step into a list item starts with "- "

PERMISSION_KEYS = ("allow", "ask", "deny")

_COMMAND_KEYS = ("args", "argv", "cmd", "command", "entrypoint")
_NAMING_KEYS = ("id", "name", "repo", "matcher", "command", "uses", "label", "key", "path")
_VERSIONED = re.compile(r"([A-Za-z-][\w./-]*+)(?:\[[^\]]*\])?\s*(?:$|[=<>]|[~!]=|@v?\d)")
_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*+)\s*+(?:\[[^\]]*\])?\s*+(?:$|[<>(@;]|[=~!]=)")
_SINGLE_OPTION = re.compile(r"(?:-i|--index-url)\b")
_REQUIREMENTS_KEY = re.compile(r"(?:^|_)(?:dependencies|requires?|requirements|deps)$")
_HOLDS_REQUIREMENTS = ("optional_dependencies", "dependency_groups", "extras_require")
_SETS_OF_PHRASES = (*PERMISSION_KEYS, "allowed_tools", "keywords", "labels", "tags", "authors", "maintainers")
_SET_KEY = re.compile(
    r"(?:^|_)(?:allow(?:ed|list)?|deny(?:list)?|permissions|tools|globs?|exclude[sd]?|include|ignored?|omit|select"
    r"|(?:un)?fixable|classifiers|branches|types|needs|words|recommendations|markers|domains|reviewers|assignees"
    r"|additional_directories|mcpjson_servers|testpaths|apply_to)$"
    r"|^(?:paths|files)$|^(?:exclude|ignore|allowed|disallowed|known)_"
)
_SHELL_COMMAND = re.compile(r"[a-z./][\w./-]* +\S")
_HOOK_KEYS = ("hooks", "command", "type")


def name_of(item: Node) -> str | None:
    """What a list item is about: a package without its version, an option without its value, a mapping's name."""
    if item.kind != "map":
        return _stem(item.value or "") if item.kind == "value" else None
    values = {entry.key: entry.value for entry in item.entries if entry.value}
    key = next((key for key in _NAMING_KEYS if key in values), None)
    if key is None:
        return None
    return f"{key} {values[key].partition('@')[0] if key == 'uses' else values[key]}"


def _stem(value: str) -> str | None:
    return match[1] if (match := _VERSIONED.match(value)) else None


def package_of(requirement: str) -> str | None:
    """The package as pip compares it, with the environments that the requirement is for."""
    if _SINGLE_OPTION.match(requirement):
        return "--index-url"
    if not (match := _REQUIREMENT.match(requirement)):
        return None
    marker = re.sub(r"[\s'\"]", "", requirement.partition("\\\n")[0].partition(";")[2])
    return f"{re.sub(r'[-_.]+', '-', match[1]).lower()};{marker}"


def is_command_line(node: Node) -> bool:
    """Whether the items of a list take their meaning from their position."""
    return node.key in _COMMAND_KEYS or any((item.value or "").startswith("-") for item in node.entries)


def place_of(entry: Node, parent: Place) -> Place:
    """A TOML table has the place that the same data would have if it were nested."""
    if entry.key is not None:
        return (*parent, *entry.key[1:-1].split(".")) if entry.key.startswith("[") else (*parent, entry.key)
    return (*array_place(entry, parent), f"- {name_of(entry) or ''}" if entry.is_container else f"- {entry.meaning}")


def array_place(item: Node, parent: Place) -> Place:
    """The place of the list that holds an item. That of a TOML `[[table]]` is in its header."""
    return (*parent, *item.tag.strip("[]").split(".")) if item.tag.startswith("[[") else parent


def entry_places(node: Node, place: Place = (), *, is_nameless: bool = False) -> set[Place]:
    """What the file has entries for, whatever their values. In an item with no name, the values are all there is."""
    found = {(*place, node.meaning) if is_nameless and node.kind == "value" else place}
    for entry in node.entries:
        inside = is_nameless if entry.key is not None else name_of(entry) is None
        found |= entry_places(entry, place_of(entry, place), is_nameless=inside)
    return found


def list_kind(place: Place, versions: Sequence[Node]) -> ListKind:
    """How the versions of the list at this place may be merged. In doubt it is a sequence."""
    keys = [_snake_case(step) for step in place if not step.startswith("- ")]
    grandparent, parent, key = ["", "", "", *keys][-3:]
    items = [item for version in versions for item in version.entries]
    if any(item.is_container for item in items):
        return _kind_of_containers(grandparent, parent, key, items)
    if key in _SETS_OF_PHRASES:
        return "set"
    values = [item.value or "" for item in items]
    is_command = any(map(is_command_line, versions))
    if _is_a_script(values):  # keys are the user's to choose: `install_tools` may well hold one
        return "command" if is_command else "sequence"
    if _REQUIREMENTS_KEY.search(key) or parent in _HOLDS_REQUIREMENTS:
        return "requirements"
    if is_command:
        return "command"
    if _later_items_overrule(key, items):
        return "sequence"
    if _names_a_set(grandparent, parent, key):
        return "set"
    return "requirements" if _are_pinned(values) else "sequence"


def is_harmless_when_empty(place: Place, versions: Sequence[Node]) -> bool:
    """An empty list of paths, tools or branches may mean none of them, or all."""
    return place[-1] in PERMISSION_KEYS or list_kind(place, versions) in ("requirements", "hooks")


def _kind_of_containers(grandparent: str, parent: str, key: str, items: list[Node]) -> ListKind:
    is_event = parent == "hooks" or key == grandparent == "hooks"
    if is_event and all(map(_is_hook, items)):
        return "hooks"
    return "set" if key in ("authors", "maintainers") else "sequence"


def _is_a_script(values: list[str]) -> bool:
    return any(_SHELL_COMMAND.match(value) and not package_of(value) for value in values)


def _later_items_overrule(key: str, items: list[Node]) -> bool:
    includes_yaml = key == "include" and any(_is_included_yaml(item.value or "") for item in items)
    return includes_yaml or any(map(_is_exception, items))


def _names_a_set(grandparent: str, parent: str, key: str) -> bool:
    is_matrix = (grandparent, parent) == ("strategy", "matrix")
    return is_matrix or parent.endswith("per_file_ignores") or bool(_SET_KEY.search(key))


def _are_pinned(values: list[str]) -> bool:
    return all(map(package_of, values)) and any(re.search(r"[=>~]=\s*\d", value) for value in values)


def _is_hook(item: Node) -> bool:
    return any(entry.key in _HOOK_KEYS or entry.tag.endswith(".hooks]]") for entry in item.entries)


def _is_included_yaml(value: str) -> bool:
    """Of included settings, the later overrule the earlier."""
    return value.endswith((".yml", ".yaml")) and "*" not in value


def _is_exception(item: Node) -> bool:
    """A glob such as `!dist` overrules those before it. In `value`, a `!` also starts whatever is no string."""
    value = item.value or ""
    return value.startswith("!") and (f'"{value}' in item.head or f"'{value}" in item.head)


def _snake_case(key: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", "_", key).lower()
