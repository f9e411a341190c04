"""Write a project's text as template source: answers become variables, and Jinja's own syntax is escaped."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from jinja2 import Environment
from jinja2.filters import do_title

from syncer.changes.names import is_distinctive

_SPELLING = ("_string", "_blocks", "_prefix", "keep_trailing_newline")
_CASES: dict[str, Callable[[str], str]] = {
    "": str,
    " | lower": str.lower,
    " | upper": str.upper,
    " | capitalize": str.capitalize,
    " | title": do_title,
}
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Expression:
    code: str
    value: str


class Comment(Expression):
    """Written into the source as a comment with the `code` in it."""


Part = str | Expression


def rendered(parts: Iterable[Part]) -> str:
    return "".join(part if isinstance(part, str) else part.value for part in parts)


def _variants(name: str, value: str) -> Iterable[Expression]:
    """The value with other separators and letter case, the plainest first."""
    used = [separator for separator in "-_ " if separator in value]
    spellings = [Expression(name, value)]
    for new in "-_ " if used else "":
        filters = "".join(f" | replace('{old}', '{new}')" for old in used if old != new)
        spellings.append(Expression(name + filters, re.sub("[-_ ]", new, value)))
    cased = [Expression(one.code + code, case(one.value)) for code, case in _CASES.items() for one in spellings]
    spaced = [one for one in cased if used and not re.search("[-_]", one.value)]
    return cased + [Expression(f"{one.code} | replace(' ', '')", one.value.replace(" ", "")) for one in spaced]


class Vocabulary:
    """The texts that stand for answers. Of two expressions with one value, the first is used."""

    def __init__(self, expressions: Iterable[Expression]) -> None:
        self.expressions: dict[str, Expression] = {}
        for expression in expressions:
            self.expressions.setdefault(expression.value, expression)

    @classmethod
    def of(cls, answers: Mapping[str, Any]) -> "Vocabulary":
        """Common words and numbers are left out: in new text they are far more likely meant as they stand."""
        texts = {name: value for name, value in answers.items() if isinstance(value, str) and is_distinctive(value)}
        names = {name: value for name, value in texts.items() if len(value) <= _LONGEST_NAME}
        exact = [Expression(name, value) for name, value in texts.items() if name.isidentifier()]
        return cls(exact + [v for name, value in names.items() if name.isidentifier() for v in _variants(name, value)])

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        def whole(value: str) -> str:
            before = "(?<![A-Za-z0-9])" if re.match("[A-Za-z0-9]", value) else ""
            after = "(?![A-Za-z0-9])" if re.match("[A-Z0-9]", value[-1]) else ""
            if re.match("[a-z]", value[-1]):
                after = "(?![a-z0-9])"
            return before + re.escape(value) + after

        return re.compile(f"({'|'.join(map(whole, sorted(self.expressions, key=len, reverse=True))) or '(?!)'})")

    def split(self, text: str) -> list[Part]:
        pieces = self._pattern.split(text)
        return [self.expressions[piece] if index % 2 else piece for index, piece in enumerate(pieces) if piece]

    def shown(self, text: str) -> str:
        """For people to read: with variables, and nothing escaped."""
        return "".join(part if isinstance(part, str) else "{{ " + part.code + " }}" for part in self.split(text))


class Dialect:
    """Jinja as one template spells it, according to its `_envops`."""

    def __init__(self, envops: Mapping[str, Any]) -> None:
        options = {key: value for key, value in envops.items() if key.endswith(_SPELLING)}
        self.env = env = Environment(**{"keep_trailing_newline": True, **options})
        pairs = {
            env.variable_start_string: env.variable_end_string,
            env.block_start_string: env.block_end_string,
            env.comment_start_string: env.comment_end_string,
        }
        self._openers = tuple(pairs)
        closed = "|".join(f"{re.escape(start)}.{{0,300}}?{re.escape(end)}" for start, end in pairs.items())
        self._syntax = re.compile(rf"(\$?(?:{closed}))|{'|'.join(map(re.escape, pairs))}")
        self._end_of_raw = re.compile(rf"{re.escape(env.block_start_string)}(?=[-+]?\s*endraw)")

    def needs_escaping(self, text: str) -> bool:
        return any(opener in text for opener in self._openers)

    def source(self, parts: Iterable[Part], *, raw: bool = False, before_tag: bool = False) -> str:
        """Source that renders as the parts. `raw`: it stands in a raw block. `before_tag`: a tag follows it."""
        runs: list[Part] = []
        for is_text, run in groupby(parts, lambda part: isinstance(part, str)):
            group = list(run)
            runs += [rendered(group)] if is_text else group
        written = []
        for index, part in enumerate(runs):
            if isinstance(part, Expression):
                tag = self._comment(part.code) if isinstance(part, Comment) else self._print(part.code)
                written.append(self._outside_raw(tag) if raw else tag)
            elif raw:
                written.append(self._end_of_raw.sub(lambda found: self._outside_raw(self._quoted(found[0])), part))
            else:
                written.append(self._escaped(part, before_tag or index + 1 < len(runs)))
        return "".join(written)

    def _print(self, code: str) -> str:
        return f"{self.env.variable_start_string} {code} {self.env.variable_end_string}"

    def _comment(self, text: str) -> str:
        return f"{self.env.comment_start_string} {text} {self.env.comment_end_string}"

    def _quoted(self, text: str) -> str:
        return self._print(repr(text))

    def _tag(self, name: str, *, keep_indent: bool = False, keep_newline: bool = False) -> str:
        env = self.env
        left = "+" if keep_indent and env.lstrip_blocks else ""
        right = "+" if keep_newline and env.trim_blocks else ""
        return f"{env.block_start_string}{left} {name} {right}{env.block_end_string}"

    def _outside_raw(self, source: str) -> str:
        return self._tag("endraw", keep_indent=True) + source + self._tag("raw")

    def _escaped(self, text: str, before_tag: bool) -> str:
        written, position = [], 0
        for found in self._syntax.finditer(text) if self.needs_escaping(text) else ():
            written.append(self._apart_from_tag(text[position : found.start()]))
            position = found.end()
            if found[1] and "endraw" not in found[1]:
                indented = text[max(0, found.start() - 1) : found.start()] in (" ", "\t")
                ends_line = text.startswith("\n", position)
                written += [
                    self._tag("raw", keep_indent=indented),
                    found[0],
                    self._tag("endraw", keep_newline=ends_line),
                ]
            else:
                written.append(self._quoted(found[0]))
        return "".join(written) + (self._apart_from_tag(text[position:]) if before_tag else text[position:])

    def _apart_from_tag(self, text: str) -> str:
        """A last `{` would be read as the start of the tag that follows."""
        kept = text.rstrip("".join(opener[0] for opener in self._openers))
        joins = any((text[-1:] + opener).startswith(self._openers) for opener in self._openers)
        return kept + self._quoted(text[len(kept) :]) if joins and kept != text else text
