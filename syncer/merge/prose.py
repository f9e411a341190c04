"""Merge Markdown: its front matter by key, and its body by rule."""

from dataclasses import replace

from syncer.formats.markdown import front_matter_end
from syncer.merge.blend import blend
from syncer.merge.doubles import doubles, is_same
from syncer.merge.front_matter import merge_front_matter
from syncer.merge.moves import following_moves
from syncer.merge.outline import Piece
from syncer.merge.regions import applied, narrowed
from syncer.merge.result import Merged, assemble
from syncer.merge.union import union
from syncer.merge.versions import Versions
from syncer.text import lines


def merge_prose(name: str, base: str, ours: str, theirs: str) -> Merged:
    if not front_matter_end(ours) or not front_matter_end(theirs):
        return _merge_body(name, base, ours, theirs)
    fronts, bodies = zip(*map(split_front_matter, (base, ours, theirs)), strict=True)
    return joined(merge_front_matter(*fronts), _merge_body(name, *bodies))


def split_front_matter(text: str) -> tuple[str, str]:
    end, source = front_matter_end(text), lines(text)
    return "".join(source[:end]), "".join(source[end:])


def joined(front: Merged, body: Merged) -> Merged:
    return assemble(front.parts + body.parts, blended="blended" in (front.outcome, body.outcome))


def _merge_body(name: str, base: str, ours: str, theirs: str) -> Merged:
    given = Versions.of(name, base, ours, theirs, is_prose=True)
    versions = following_moves(given)
    merged = versions.merged(blend)
    if versions is not given and not {*versions.base.lines} - {*given.base.lines} <= merged.certain_lines():
        versions, merged = given, given.merged(blend)  # an edit was carried into a conflict
    merged = _with_each_rule_once(versions, merged) or merged
    return merged if versions is given else assemble(merged.parts, blended=True)


def _with_each_rule_once(versions: Versions, merged: Merged) -> Merged | None:
    """Merge again, with what the project had under each doubled rule taken to the template's copy of it."""
    found = list(
        doubles(versions, "".join(part if isinstance(part, str) else part.ours + part.theirs for part in merged.parts))
    )
    if not found:
        return None
    ours = versions.ours.rewritten(applied(versions.ours.lines, _removals([double.ours for double in found])))
    results = []
    for for_template in (False, True):
        edits = []
        for mine, new in found:
            united = new.lines if is_same(mine, new) else union(mine, new)
            edits.append((new.start, new.end, united or (new if for_template else mine).lines))
        theirs = versions.theirs.rewritten(applied(versions.theirs.lines, edits))
        again = replace(versions, ours=ours, theirs=theirs).merged(blend)
        results.append(lines(again.side(for_template=for_template)))
        # Were the template's copy in a conflict, settling that for the project would lose the rule.
        if not {line for *_, placed in edits for line in placed} <= set(results[-1]):
            return None
    return assemble(narrowed(*results), blended=True)


def _removals(pieces: list[Piece]) -> list[tuple[int, int, list[str]]]:
    """Edits that take the pieces out, and with them the blank line that would be left over."""
    text = pieces[0].side.lines
    spans: list[tuple[int, int]] = []
    for piece in pieces:
        start = piece.start
        if spans and not "".join(text[spans[-1][1] : start]).strip():
            start = spans.pop()[0]
        spans.append((start, piece.end))
    edits: list[tuple[int, int, list[str]]] = []
    for start, end in spans:
        is_blank_after = end < len(text) and not text[end].strip()
        is_blank_before = start > 0 and not text[start - 1].strip()
        if is_blank_before and (is_blank_after or end == len(text)):
            edits.append((start - 1, end, []))
        else:
            edits.append((start, end + (is_blank_after and start == 0), []))
    return edits
