"""Version pins of dependencies that both sides have raised."""

import re

from syncer.formats.data_items import Place
from syncer.formats.data_tree import Node

_VERSION = r"(?P<version>\d{1,4}(?:\.\d{1,8})*+)"
_ACTION = re.compile(rf"[\w./-]+@v?{_VERSION}")
_TAG = re.compile(rf"v?{_VERSION}")
_RANGE = re.compile(rf"(?:[\^~v]|[=>~]=)? *{_VERSION}")
_REQUIREMENT = re.compile(rf"[\w.-]+(?:\[[^\]]*\])? *[=>~]= *{_VERSION}(?: *[,;].*)?")
_DEPENDENCIES = re.compile(r"(?i)(?:dev|peer|optional|build)?[-_]?dependencies")


def higher_pin(place: Place, base: Node, ours: Node, theirs: Node) -> Node | None:
    """The side with the higher version, if both have raised a pin and changed nothing else of it."""
    if not (shape := _shape(place, ours)):
        return None
    found = [match for node in (base, ours, theirs) if (match := shape.fullmatch(_spelled(node)))]
    around = {(match.string[: match.start("version")], match.string[match.end("version") :]) for match in found}
    if len(found) < 3 or len(around) > 1:
        return None
    old, mine, new = (tuple(map(int, match["version"].split("."))) for match in found)
    low, high = sorted((mine, new))
    # `v4` may float above `v4.2`, so neither is the higher.
    if low <= old or high[: len(low)] == low:
        return None
    return ours if mine == high else theirs


def _shape(place: Place, node: Node) -> re.Pattern[str] | None:
    """A bare number is a pin only under these keys: elsewhere it may be a timeout or the project's own version."""
    if node.key == "uses":
        return _ACTION
    if node.key == "rev":
        return _TAG
    if node.key is None:
        return _REQUIREMENT
    holders = place[-3:-2] if node.key == "version" else place[-2:-1]
    is_string = not (node.value or "").startswith("!")
    return _RANGE if is_string and any(map(_DEPENDENCIES.fullmatch, holders)) else None


def _spelled(node: Node) -> str:
    """YAML reads `1.10` as a number, whose `value` is followed by its type."""
    return re.sub(r"^!(\S+) tag:.*", r"\1", node.value or "")
