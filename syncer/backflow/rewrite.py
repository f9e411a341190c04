"""Turn edits of a rendered file into edits of its sources."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from syncer.backflow.generalise import Expression, Part, Vocabulary, rendered
from syncer.backflow.placement import best_place, rotations
from syncer.backflow.refusal import Refused
from syncer.backflow.source import Source, SourceEdit
from syncer.backflow.trace import Span, Trace
from syncer.diff import hunks

_TOKEN = re.compile(r"[A-Za-z0-9_]+|[^\S\n]+|.", re.DOTALL)
_PLAIN_VARIABLE = re.compile(r"\w+(\s*\|.*)?")


@dataclass(frozen=True)
class Replacement:
    """Characters `start` up to `end` of the rendered text become `text`."""

    start: int
    end: int
    text: str


class Rewriter:
    def __init__(self, path: str, trace: Trace, sources: Mapping[str, Source], vocabulary: Vocabulary) -> None:
        self._path, self._trace, self._sources, self._vocabulary = path, trace, sources, vocabulary

    def edits(self, replacements: list[Replacement]) -> list[tuple[Span, SourceEdit]]:
        """Each edit with the span that it is made in. The replacements are in order."""
        small = [narrowed for replacement in replacements for narrowed in self._narrowed(replacement)]
        found: list[tuple[Span, SourceEdit]] = []
        floor = (0, 0)
        for index, (start, end, parts) in enumerate(small):
            ceiling = small[index + 1][0] if index + 1 < len(small) else len(self._trace.text)
            if start == end:
                floor = self._insert(start, parts, (floor, ceiling), found)
            else:
                floor = self._replace(start, end, parts, (floor[0], ceiling), found), 0
        return found

    def _narrowed(self, replacement: Replacement) -> Iterator[tuple[int, int, list[Part]]]:
        """Only the words that differ, so that the tags between the others stay as they are."""
        start, end = replacement.start, replacement.end
        if start == end or not replacement.text:
            yield start, end, self._vocabulary.split(replacement.text)
            return
        spans = self._covered(start, end)
        printed = [self._expression(span) for span in spans if span.kind == "expression"]
        own = [one for one in printed if one.value.strip() and one.value not in self._vocabulary.expressions]
        known = Vocabulary([*own, *self._vocabulary.expressions.values()]) if own else self._vocabulary
        old = list(map(_text, _tokens(known.split(self._trace.text[start:end]))))
        new = _tokens(known.split(replacement.text))
        offsets = list(accumulate(map(len, old), initial=start))
        changed = hunks(old, list(map(_text, new)))
        self._refuse_changed_answer(
            spans, [(offsets[h.start], offsets[h.end], new[h.new_start : h.new_end]) for h in changed]
        )
        for hunk in changed:
            parts = new[hunk.new_start : hunk.new_end]
            # A common word that this line prints stays a variable only where the line still prints it.
            moved = {one for one in own if old[hunk.start : hunk.end].count(one.value) or len(one.value) > 12}
            general = [p.value if isinstance(p, Expression) and p in own and p not in moved else p for p in parts]
            yield offsets[hunk.start], offsets[hunk.end], general

    def _expression(self, span: Span) -> Expression:
        return Expression(self._sources[span.source].code(span.index), self._trace.text[span.start : span.end])

    def _refuse_changed_answer(self, spans: list[Span], changed: list[tuple[int, int, list[Part]]]) -> None:
        """A rule in which nothing changed but printed values has other answers in it, not another wording."""
        printed = {(span.start, span.end): span for span in spans if span.kind == "expression"}
        values = [printed.get((start, end)) for start, end, _ in changed]
        new_text = [parts and not any(isinstance(part, Expression) for part in parts) for _, _, parts in changed]
        if changed and all(values) and all(new_text) and values[0]:
            code = self._expression(values[0]).code
            if _PLAIN_VARIABLE.fullmatch(code):
                name = code.partition("|")[0].strip()
                raise Refused(
                    f"it changes the value of `{name}`; to change an answer, run `wf-sync pull --data {name}=...`"
                )
            if not code.startswith(("'", '"')):
                raise Refused(_computed(values[0]))

    def _insert(
        self,
        position: int,
        parts: list[Part],
        bounds: tuple[tuple[int, int], int],
        found: list[tuple[Span, SourceEdit]],
    ) -> tuple[int, int]:
        text = rendered(parts)
        place = best_place(self._path, self._trace, self._sources, position, text, bounds)
        if place is None:
            raise Refused(_computed(self._trace.at(position)))
        span, at = place.span, place.position - place.span.start
        moved = parts if place.text == text else self._vocabulary.split(place.text)
        found.append((span, SourceEdit(span.source, span.index, at, at, tuple(moved))))
        return place.position, place.order

    def _covered(self, start: int, end: int) -> list[Span]:
        return [span for _, span in self._trace.touching(start, end) if span.start < end and start < span.end]

    def _replace(
        self, start: int, end: int, parts: list[Part], bounds: tuple[int, int], found: list[tuple[Span, SourceEdit]]
    ) -> int:
        if not parts:  # take the newline that is in the line's own branch, be it the one before or the one after
            shifts = [shift for shift, _ in rotations(self._trace.text, start, end, self._trace.text[start:end])]
            allowed = [by for by in shifts if by == 0 or (bounds[0] <= start + by and end + by <= bounds[1])]
            by = min(allowed, key=lambda by: len({(s.source, s.branches) for s in self._covered(start + by, end + by)}))
            start, end = start + by, end + by
        covered = self._covered(start, end)
        for span in covered:
            if span.kind == "computed" or (span.kind == "expression" and (span.start < start or end < span.end)):
                raise Refused(_computed(span))
        home = min((span for span in covered if span.start < span.end), key=lambda span: len(span.branches))
        for span in covered:
            own = tuple(parts) if span is home else ()
            if span.kind == "expression":
                behind = len(self._sources[span.source].literals[span.index].text)
                found.append((span, SourceEdit(span.source, span.index, removes_tag=True)))
                found += [(span, SourceEdit(span.source, span.index, behind, behind, own))] if own else []
            elif span.start < span.end:
                first, last = max(start, span.start) - span.start, min(end, span.end) - span.start
                found.append((span, SourceEdit(span.source, span.index, first, last, own)))
        return end


def _computed(span: Span) -> str:
    where = span.source or "the template"
    return (
        f"it edits text that {where} computes (an answer, a macro or a filter); make this edit in the template itself"
    )


def _tokens(parts: list[Part]) -> list[Part]:
    return [token for part in parts for token in (_TOKEN.findall(part) if isinstance(part, str) else [part])]


def _text(part: Part) -> str:
    return rendered([part])
