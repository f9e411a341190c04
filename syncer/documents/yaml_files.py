"""The one way to read YAML that users save: within the limits, and with the line of any fault."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from syncer import limits
from syncer.errors import SyncError


class YamlError(SyncError):
    """The text is not valid YAML."""


@contextmanager
def _reporting(name: str) -> Iterator[None]:
    try:
        yield
    except RecursionError:
        limits.enforce(name, "levels of nesting", limits.NESTING + 1, limits.NESTING)
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        place = f"{name}, line {mark.line + 1}," if mark else name
        problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
        raise YamlError(f"{place} is not valid YAML: {problem}.", "Mend it (as UTF-8), then run again.") from error


def _reader() -> YAML:
    reader = YAML(typ="safe", pure=True)
    reader.version = (1, 1)  # what Copier reads and writes: `no` is false
    return reader


def compose_yaml(text: str, name: str) -> Node | None:
    """The tree of nodes, each with its position in the text; None for an empty document."""
    with _reporting(name):
        root: Node | None = _reader().compose(text)
        if root is not None:
            _expanded_size(root, name, {}, 1)
    return root


def load_yaml(text: str, name: str) -> Any:
    """The plain data."""
    root = compose_yaml(text, name)
    with _reporting(name):
        return None if root is None else _reader().constructor.construct_document(root)


def _expanded_size(node: Node, name: str, known: dict[int, int], depth: int) -> int:
    """Count the nodes as they would be with aliases spelled out, without spelling them out."""
    limits.enforce(name, "levels of nesting", depth, limits.NESTING)
    if id(node) not in known:
        children = node.value if isinstance(node, SequenceNode) else []
        if isinstance(node, MappingNode):
            children = [child for pair in node.value for child in pair]
        known[id(node)] = 1 + sum(_expanded_size(child, name, known, depth + 1) for child in children)
        limits.enforce(name, "values, counting each alias in full", known[id(node)], limits.DATA_NODES)
    return known[id(node)]
