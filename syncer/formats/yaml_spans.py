"""Where each key and item of a YAML text stands."""

import re
from itertools import pairwise

from ruamel.yaml.nodes import CollectionNode, MappingNode, Node, ScalarNode

from syncer.formats.data_tree import EntrySpan, UnreadableError
from syncer.formats.yaml_files import YamlError, compose_yaml

_BLANK = re.compile(r"(?:[\s,]|#[^\n]*|(?<=\n)(?:---(?=\s)|%[^\n]*))*+")
_OPENING = re.compile(r"[ \t]*[:-]?(?:[ \t]+[&!]\S*)*")  # a colon or dash, then any anchor and tag
_ALIAS = re.compile(r"\*[^\s,\]}]+")
_NEXT_DOCUMENT = re.compile(r"\n---(?=\s)")
_TOP_KEY = re.compile(r"(?<=\n)(?=[\w-]+:)")
_VALUE = re.compile(r"^( *+(?:- +)?(?:[\w-]+:[ \t]+)?)(?!#|[\w-]+:$)(.*)", re.MULTILINE)
_MASKED = {ord(sign): 0xF000 + ord(sign) for sign in "*&!:[]{}\"'#%@`|>,?"}  # to private-use characters
_UNMASKED = {masked: sign for sign, masked in _MASKED.items()}
_OLD_BOOLEANS = ("yes", "no", "on", "off")  # many readers take these for booleans, so quotes change their meaning


def yaml_spans(text: str, name: str) -> list[EntrySpan]:
    """A span for each document in the text, which starts with a line break."""
    starts = sorted({0, *(match.start() for match in _NEXT_DOCUMENT.finditer(text)), len(text) - 1})
    documents: list[EntrySpan] = []
    for start, end in pairwise(starts):
        try:
            root = compose_yaml(text[start : end + 1], name)
        except YamlError as error:
            raise UnreadableError from error
        if root is not None and root.start_mark.index < root.end_mark.index:
            documents.append(_Walk(text, start).document(root, str(len(documents))))
    return documents


def lenient_spans(text: str, name: str) -> list[EntrySpan]:
    """As agents read front matter: under a key that is not YAML, such as `globs: *.ts`, each value is just text."""
    try:
        return yaml_spans(text, name)
    except UnreadableError:
        spans = yaml_spans("".join(_readable(entry, name) for entry in _TOP_KEY.split(text)), name)
    waiting = list(spans)
    for span in waiting:
        span.value = span.value.translate(_UNMASKED)
        waiting += span.children
    return spans


def _readable(entry: str, name: str) -> str:
    try:
        compose_yaml(entry, name)
    except YamlError:
        return _VALUE.sub(lambda line: line[1] + line[2].translate(_MASKED), entry)
    return entry


def _properties(node: Node) -> str:
    anchor = f"&{node.anchor}" if node.anchor else ""
    return anchor + str(node.tag) if str(node.tag).startswith("!") else anchor


class _Walk:
    def __init__(self, text: str, offset: int) -> None:
        self.text, self.offset = text, offset

    def document(self, root: Node, key: str) -> EntrySpan:
        is_block = isinstance(root, CollectionNode) and not root.flow_style
        # The comments above the first key are the mapping's, so that they keep their place among its keys.
        start = self.offset if is_block else self._skip(_BLANK, self.offset)
        return self._entry(root, key, start, start)

    def _entry(self, node: Node, key: str | None, start: int, inner: int) -> EntrySpan:
        first, last = node.start_mark.index + self.offset, node.end_mark.index + self.offset
        if first < start:  # an alias: the node is its anchor's
            at = self._skip(_BLANK, inner)
            end = self._skip(_ALIAS, at)
            return EntrySpan("value", start, end, key, f"!{self.text[at:end]}")
        if isinstance(node, ScalarNode):
            end = start + len(self.text[start:last].rstrip()) if first < last else inner
            is_string = str(node.tag).endswith(":str") and (node.style or node.value.lower() not in _OLD_BOOLEANS)
            value = node.value if is_string else f"!{node.value} {node.tag}"
            return EntrySpan("value", start, end, key, value, tag=_properties(node))
        span = EntrySpan("map" if isinstance(node, MappingNode) else "list", start, last, key, inner=inner)
        span.tag = _properties(node)
        if getattr(node, "flow_style", False):
            span.bracketed = True
            span.inner = self.text.index("{" if span.kind == "map" else "[", first, last) + 1
        at = span.inner
        for child in node.value:
            span.children.append(self._child(span, child, self._skip(_BLANK, at)))
            at = span.children[-1].end
        if not span.bracketed:
            span.end = self.text.index("\n", at)
        return span

    def _child(self, parent: EntrySpan, child: Node | tuple[Node, Node], start: int) -> EntrySpan:
        if not isinstance(child, tuple):
            return self._entry(child, None, start, start if parent.bracketed else self._skip(_OPENING, start))
        key, value = child
        if not isinstance(key, ScalarNode) or key.start_mark.index + self.offset != start:
            raise UnreadableError
        return self._entry(value, key.value, start, self._skip(_OPENING, key.end_mark.index + self.offset))

    def _skip(self, pattern: re.Pattern[str], at: int) -> int:
        if not (match := pattern.match(self.text, at)):
            raise UnreadableError
        return match.end()
