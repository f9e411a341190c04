"""A template source as literal text between tags, which can be edited without upsetting its whitespace control."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from syncer.backflow.generalise import Dialect, Expression, Part, rendered


@dataclass(frozen=True)
class Tag:
    kind: str  # variable, block, comment, raw or endraw
    text: str
    name: str  # a block's first word
    strips_before: bool
    strips_after: bool


@dataclass(frozen=True)
class Literal:
    """Text between two tags, perhaps none. `lead` and `trail` are whitespace that Jinja strips."""

    lead: str = ""
    text: str = ""
    trail: str = ""
    raw: bool = False


@dataclass(frozen=True)
class SourceEdit:
    """In literal number `index`, `start` up to `end` becomes `parts`; or the tag after that literal is removed."""

    source: str
    index: int
    start: int = 0
    end: int = 0
    parts: tuple[Part, ...] = ()
    removes_tag: bool = False


class Source:
    """`literals[0]`, `tags[0]`, `literals[1]`, ... A plain file, which Copier only copies, is one literal."""

    def __init__(self, text: str, dialect: Dialect, *, plain: bool = False) -> None:
        self.dialect, self.plain = dialect, plain
        self.text = text.removeprefix("\ufeff")
        self.bom = text[: len(text) - len(self.text)]
        self.literals = [Literal(text=self.text if plain else "")]
        self.tags: list[Tag] = []
        if not plain:
            self._lex()

    def _lex(self) -> None:
        position = start = 0
        for _, token, value in self.dialect.env.lex(self.text):
            at = self.text.index(value, position)
            if token == "data":
                self.literals[-1] = replace(self.literals[-1], text=value)
            elif token.endswith("_begin") or token == "raw_end":
                self.literals[-1] = replace(self.literals[-1], trail=self.text[position:at])
                start = at
            position = at + len(value)
            if token.endswith("_end") or token == "raw_begin":
                self._add_tag("endraw" if token == "raw_end" else token.partition("_")[0], self.text[start:position])
        self.literals[-1] = replace(self.literals[-1], trail=self.text[position:])

    def _add_tag(self, kind: str, with_whitespace: str) -> None:
        text = with_whitespace.rstrip()
        opener, closer = self._delimiters(kind)
        inner = text[len(opener) : -len(closer)]
        name = re.match(r"[-+]?\s*(\w*)", inner) if kind not in ("variable", "comment") else None
        self.tags.append(Tag(kind, text, name[1] if name else "", inner.startswith("-"), inner.endswith("-")))
        self.literals.append(Literal(lead=with_whitespace[len(text) :], raw=kind == "raw"))

    def _delimiters(self, kind: str) -> tuple[str, str]:
        family = kind if kind in ("variable", "comment") else "block"
        return getattr(self.dialect.env, f"{family}_start_string"), getattr(self.dialect.env, f"{family}_end_string")

    def code(self, index: int) -> str:
        """What stands inside a tag."""
        opener, closer = self._delimiters(self.tags[index].kind)
        return self.tags[index].text[len(opener) : -len(closer)].strip("-+").strip()

    def strips(self, index: int, start: int, text: str) -> bool:
        """Whether a neighbouring tag would strip part of `text`, inserted into a literal at `start`."""
        left = start == 0 and index > 0 and self.tags[index - 1].strips_after
        right = start == len(self.literals[index].text) and index < len(self.tags) and self.tags[index].strips_before
        return (left and text[:1].isspace()) or (right and text[-1:].isspace())

    def edited(self, edits: Iterable[SourceEdit]) -> tuple[str, bool]:
        """The new text, and whether it needs rendering: a plain file does once it gains a variable."""
        by_literal = defaultdict(list)
        removed = set()
        for edit in edits:
            if edit.removes_tag:
                removed.add(edit.index)
            else:
                by_literal[edit.index].append(edit)
        contents = {index: list(self._content(index, own)) for index, own in by_literal.items()}
        if self.plain and not any(isinstance(part, Expression) for part in contents.get(0, [])):
            return self.bom + rendered(contents.get(0, [self.text])), False
        return self.bom + self._assembled(contents, removed | self._emptied(contents, removed)), True

    def _content(self, index: int, edits: list[SourceEdit]) -> Iterator[Part]:
        text, position = self.literals[index].text, 0
        for edit in sorted(edits, key=lambda edit: (edit.start, edit.end > edit.start)):
            yield text[position : edit.start]
            yield from edit.parts
            position = max(position, edit.end)
        yield text[position:]

    def _emptied(self, contents: dict[int, list[Part]], removed: set[int]) -> set[int]:
        """The tags of each `if` or `raw` that the edits leave with nothing in it."""
        emptied: set[int] = set()
        opened: list[int] = []
        for index, tag in enumerate(self.tags):
            if rendered(contents.get(index, [self.literals[index].text])):
                opened.clear()
            if tag.name in ("if", "raw"):
                opened.append(index)
            elif opened and tag.name == f"end{self.tags[opened[-1]].name}":
                first = opened.pop()
                if any(inner in contents or inner in removed for inner in range(first + 1, index + 1)):
                    emptied |= {first, index}
            elif index not in removed:
                opened.clear()
        return emptied

    def _assembled(self, contents: dict[int, list[Part]], removed: set[int]) -> str:
        tags = [tag.text for tag in self.tags]
        written: dict[int, str] = {}
        first = 0
        for last, literal in enumerate(self.literals):
            if last in removed:
                continue
            if first == last and last not in contents:
                written[last] = literal.lead + literal.text + literal.trail
            else:
                parts = [p for at in range(first, last + 1) for p in contents.get(at, [self.literals[at].text]) if p]
                text = self.dialect.source(parts, raw=literal.raw, before_tag=last < len(tags))
                written[last] = self._lead(first, text, tags) + text + self._trail(last, text, tags)
            first = last + 1
        return "".join(text + "".join(tags[index : index + 1]) for index, text in written.items())

    def _lead(self, index: int, text: str, tags: list[str]) -> str:
        """What goes between the tag before and the text. If the tag would strip the text, it loses its `-`."""
        lead = self.literals[index].lead
        if index == 0:
            return lead
        tag = self.tags[index - 1]
        closer = self._delimiters(tag.kind)[1]
        if tag.strips_after and text[:1].isspace():
            tags[index - 1], lead = tags[index - 1].removesuffix(f"-{closer}") + closer, ""
        trims = (
            self.dialect.env.trim_blocks and tag.kind not in ("variable", "raw") and not tag.text.endswith(f"+{closer}")
        )
        return lead or ("\n" if trims and text.startswith("\n") else "")

    def _trail(self, index: int, text: str, tags: list[str]) -> str:
        trail = self.literals[index].trail
        if index == len(tags):
            is_dropped = text.endswith("\n") and not self.dialect.env.keep_trailing_newline
            return trail or ("\n" if is_dropped else "")
        tag = self.tags[index]
        opener = self._delimiters(tag.kind)[0]
        if tag.strips_before and not text[-1:].isspace():
            return trail
        indent = text.rpartition("\n")[2]
        keeps_indent = self.dialect.env.lstrip_blocks and tag.kind != "variable" and indent.isspace()
        if tag.strips_before or keeps_indent:
            tags[index] = opener + ("+" if keeps_indent else "") + tags[index][len(opener) :].lstrip("-+")
        return trail if text.endswith("\n") and not tag.strips_before else ""
