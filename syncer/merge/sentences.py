"""Merge two sides' edits of one rule: by sentence, cell or line, and never two edits within one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from syncer import likeness
from syncer.diff import Hunk, hunks
from syncer.formats.document import Rule
from syncer.formats.labels import opens_with_a_label
from syncer.formats.markdown_lists import ItemStart, indent_of, shifted
from syncer.formats.markdown_style import lead_of
from syncer.formats.wording import cells_of, wording_of
from syncer.merge.lines import merge_lines
from syncer.merge.regions import applied, regions

_TOKEN = re.compile(r"[A-Za-z0-9_]+|\S")
_SEPARATOR = re.compile(r", | · |、")
_NAMES, _NAME_WORDS = 3, 3


def merge_wordings(base: Rule, ours: Rule, theirs: Rule) -> Rule | None:
    """The rule with both sides' edits; None if they cannot both be made."""
    rules = base, ours, theirs
    if not base.kind == ours.kind == theirs.kind or base.role == "scope" or _is_relabelled(*rules):
        return _covering(*rules)
    if base.kind == "row":
        return _merge_row(*rules)
    if base.kind not in ("paragraph", "item") or any("```" in rule.wording for rule in rules):
        merged = merge_lines(*(shifted(rule.text, indent_of(ours.text) - indent_of(rule.text)) for rule in rules))
        return None if merged.outcome == "conflict" else replace(ours, text=merged.text, wording="")
    body = _merge_prose(*(_body(rule, like=ours) for rule in rules))
    return None if body is None else replace(ours, text=f"{lead_of(ours.text, ours)}{body}\n", wording=wording_of(body))


def _is_relabelled(*rules: Rule) -> bool:
    """Whether the first line speaks of the others, and a side has given it another meaning."""
    was, *now = (rule.text.partition("\n")[0] for rule in rules)
    return opens_with_a_label(rules[0].text) and not all(likeness.says_the_same(was, line) for line in now)


def _body(rule: Rule, like: Rule) -> str:
    """Its words, with any further lines indented as those of `like`."""
    first, _, rest = rule.text[len(lead_of(rule.text, rule)) :].partition("\n")
    by = ItemStart.of(like.text).column - ItemStart.of(rule.text).column if rule.kind == "item" else 0
    return f"{first}\n{shifted(rest, by)}".rstrip()


def _covers(base: str, more: str, less: str) -> bool:
    """Whether one side has made, to the letter, every edit that the other made."""
    old = _TOKEN.findall(base)
    made, wanted = (
        {(hunk.start, hunk.end, *side[hunk.new_start : hunk.new_end]) for hunk in hunks(old, side)}
        for side in map(_TOKEN.findall, (more, less))
    )
    return wanted <= made


def _covering(base: Rule, ours: Rule, theirs: Rule) -> Rule | None:
    sides = ((ours, theirs), (theirs, ours))
    return next((more for more, less in sides if _covers(base.wording, more.wording, less.wording)), None)


def _merge_row(base: Rule, ours: Rule, theirs: Rule) -> Rule | None:
    old, mine, new = (cells_of(rule.text) for rule in (base, ours, theirs))
    if not len(old) == len(mine) == len(new) or base.name != ours.name or base.name != theirs.name:
        return None  # a renamed row may be about something else
    cells = list(map(_merge_prose, old, mine, new))
    if None in cells:
        return None
    text, at = ours.text, 0
    for was, cell in zip(mine, map(str, cells), strict=True):
        at = text.index(was, at) if was else text.index("|", at) + 1
        text, at = text[:at] + cell + text[at + len(was) :], at + len(cell)
    return replace(ours, text=text, wording="")


def _merge_prose(base: str, ours: str, theirs: str) -> str | None:
    pieces = [likeness.sentences(text) for text in (base, ours, theirs)]
    old, mine, new = ([wording_of(piece) for piece in side] for side in pieces)
    own, other = (_by_sentence(hunks(old, side), old, side) for side in (mine, new))
    if _inserts_beside_a_rewrite(own, other, old, new) or _inserts_beside_a_rewrite(other, own, old, mine):
        return None
    edits: list[tuple[int, int, list[str]]] = []
    shift = 0  # from places in the base to places in ours
    for region in regions(own, other, touching=False):
        left, right = region.view(region.ours, pieces[0], pieces[1]), region.view(region.theirs, pieces[0], pieces[2])
        if region.theirs:
            was = "".join(pieces[0][region.start : region.end])
            if (text := _merge_sentence(was, "".join(left), "".join(right))) is None:
                return None
            edits.append((region.start + shift, region.start + shift + len(left), [text]))
        shift += len(left) - (region.end - region.start)
    added = [[side[at] for edit in found for at in range(*edit[2:])] for side, found in ((mine, own), (new, other))]
    if any(edit.start == edit.end for edit in own + other) and _say_one_thing_twice(*added):
        return None
    merged = _run_together(applied(pieces[1], edits))
    return None if _has_doubled(merged, ours, theirs) else merged


def _has_doubled(merged: str, ours: str, theirs: str) -> bool:
    """Whether both sides added one sentence, at places that do not match."""
    got, mine, new = (Counter(map(wording_of, likeness.sentences(text))) for text in (merged, ours, theirs))
    return bool((got - (mine | new)) & mine & new)


def _run_together(pieces: list[str]) -> str:
    """A sentence that opened the rule has no space before it, and may no longer be the first."""
    text = ""
    for piece in filter(None, pieces):
        needs_space = text[-1:].isascii() and bool(text) and not piece[0].isspace()
        text += f" {piece}" if needs_space else piece
    return text.strip()


def _by_sentence(found: list[Hunk], old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """The hunks, with each sentence that is plainly an edit of its counterpart set apart."""
    edits = []
    for hunk in found:
        start, end, new_start, new_end = hunk
        while start < end and new_start < new_end and _is_edit_of(old[start], new[new_start]):
            edits.append(Hunk(start, start + 1, new_start, new_start + 1))
            start, new_start = start + 1, new_start + 1
        if start < end or new_start < new_end:
            edits.append(Hunk(start, end, new_start, new_end))
    return edits


def _is_edit_of(old: str, new: str) -> bool:
    return likeness.similarity(old, new) >= likeness.EDITED


def _inserts_beside_a_rewrite(own: list[Hunk], other: list[Hunk], old: Sequence[str], new: Sequence[str]) -> bool:
    places = {edit.start for edit in own if edit.start == edit.end}
    touched = (edit for edit in other if edit.start < edit.end and places & {edit.start, edit.end})
    return not all(_is_edit_of("".join(old[slice(*edit[:2])]), "".join(new[slice(*edit[2:])])) for edit in touched)


def _say_one_thing_twice(ours: list[str], theirs: list[str]) -> bool:
    mine, new = set(ours) - set(theirs), set(theirs) - set(ours)
    return any(likeness.same_subject(one, other) for one in mine for other in new)


def _merge_sentence(base: str, ours: str, theirs: str) -> str | None:
    old, mine, new = map(wording_of, (base, ours, theirs))
    if mine == old:
        return theirs
    if _covers(old, mine, new):
        return ours
    return theirs if _covers(old, new, mine) else _enumeration(base, ours, theirs)


def _enumeration(base: str, ours: str, theirs: str) -> str | None:
    """A long list of short names, to which each side has only added names."""
    separators = Counter(_SEPARATOR.findall(base)).most_common(1)
    separator = separators[0][0] if separators else "\n"
    old, *sides = (_items(text, separator) for text in (base, theirs, ours))
    added: list[tuple[int, int, list[str]]] = []
    for side in sides:
        for hunk in hunks(old, side):
            around = old[max(1, hunk.start - _NAMES) : min(len(old) - 1, hunk.start + _NAMES)]
            if hunk.start < hunk.end or not 0 < hunk.start < len(old) or sum(map(_is_name, around)) < _NAMES:
                return None
            added.append((hunk.start, hunk.end, side[hunk.new_start : hunk.new_end]))
    names = [likeness.words(item)[:_NAME_WORDS] for *_, items in added for item in items]
    if not all(names) or len(set(map(tuple, names))) < len(names):
        return None
    *items, ending = applied(old, added)
    return separator.join(items) + ending


def _items(text: str, separator: str) -> list[str]:
    """The items, and last whatever punctuation ends the list."""
    listed = text.rstrip(".。;；… \n")
    return [*listed.split(separator), text[len(listed) :]]


def _is_name(item: str) -> bool:
    return item.lstrip().startswith("`") or len(likeness.words(item)) <= _NAME_WORDS
