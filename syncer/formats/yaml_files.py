"""The one way to read YAML that users save: within the limits, and with the line of any fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from syncer import limits
from syncer.errors import SyncError

if TYPE_CHECKING:
    from ruamel.yaml.nodes import Node


class YamlError(SyncError):
    """The text is not valid YAML."""


@contextmanager
def _reporting(name: str, fault: type[Exception]) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        limits.enforce(name, "levels of nesting", limits.NESTING + 1, limits.NESTING)
    except (fault, ValueError) as error:
        opened, failed = getattr(error, "context_mark", None), getattr(error, "problem_mark", None)
        mark = opened if opened and "block" not in getattr(error, "context", "") else failed
        place = f"{name}, line {mark.line + 1}," if mark else name
        problem = getattr(error, "problem", None) or "it has a byte that is not UTF-8, or a control character"
        raise YamlError(f"{place} is not valid YAML: {problem}.", "Mend it, then run again.") from error


def compose_yaml(text: str, name: str) -> "Node | None":
    """The tree of nodes, each with its position in the text, for editing it. None for an empty document."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    with _reporting(name, YAMLError):
        root: Node | None = YAML(typ="safe", pure=True).compose(text)
        _expanded_size(root, name, {}, 1)
    return root


def load_yaml(text: str, name: str) -> Any:
    """The plain data, read by the library that Copier uses: to ruamel.yaml, `y` or `1e3` is another value."""
    return load_with_nodes(text, name)[0]


def load_with_nodes(text: str, name: str) -> tuple[Any, Any]:
    """As `load_yaml`, and the tree of nodes, each with its position in the text."""
    import yaml

    with _reporting(name, yaml.YAMLError):
        loader = yaml.SafeLoader(text)
        root = loader.get_single_node()
        _expanded_size(root, name, {}, 1)
        return None if root is None else loader.construct_document(root), root


def refuse_oversized(data: object, name: str) -> None:
    """For data that another reader has loaded."""
    _expanded_size(data, name, {}, 1)


def _expanded_size(node: Any, name: str, known: dict[int, int], depth: int) -> int:
    """Count the nodes, or values, as they would be with aliases spelled out, without spelling them out."""
    limits.enforce(name, "levels of nesting", depth, limits.NESTING)
    if id(node) not in known:
        content = getattr(node, "value", node)
        children = content.values() if isinstance(content, dict) else content if isinstance(content, list) else []
        flat = (child for one in children for child in (one if isinstance(one, tuple) else [one]))
        known[id(node)] = 1 + sum(_expanded_size(child, name, known, depth + 1) for child in flat)
        limits.enforce(name, "values, counting each alias in full", known[id(node)], limits.DATA_NODES)
    return known[id(node)]
