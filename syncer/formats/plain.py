"""Text with no grammar that we know: patterns and settings by the line, and code by the stretch that differs."""

import re
from itertools import groupby

from syncer.diff import Hunk, hunks
from syncer.formats.blocks import owned_blocks
from syncer.formats.document import Document, Owner, Piece, Rule, new_root
from syncer.formats.registry import Format
from syncer.text import lines

_SECTION = re.compile(r"\[[^\[\],]+\]\s*")
_SETTING = re.compile(r"([\w.-]+) ?[=:]")


def owners_of(text: str) -> dict[int, Owner]:
    """For each line in a marked block."""
    return {at: block.owner for block in owned_blocks(text, is_markdown=False) for at in range(block.start, block.end)}


def read_lines(form: Format, text: str) -> Document:
    """Each line is a rule, under its `[section]` and under any line that is less indented."""
    root, owners = new_root(), owners_of(text)
    above: list[Rule] = []
    for number, line in enumerate(lines(text)):
        if not line.strip():
            root.tail += line
            continue
        is_section = form == "lines" and bool(_SECTION.fullmatch(line))
        level = 0 if is_section else 1 + len(line) - len(line.lstrip())
        setting = _SETTING.match(line) if form == "lines" else None
        rule = Rule("line", number, number + 1, line, line.rstrip(), level, setting[1] if setting else "")
        rule.role = "scope" if is_section else "rule"
        rule.owner, rule.gap, root.tail = owners.get(number, ""), root.tail, ""
        while above and above[-1].level >= level:
            above.pop()
        (above[-1] if above else root).adopt(rule)
        above.append(rule)
    return Document(form, text, root)


def read_code(base: str, ours: str) -> tuple[Document, Document]:
    """Code has no rules of its own: two versions are cut where they differ. What corresponds has one `name`."""
    sides = lines(base), lines(ours)
    roots, owners = (new_root(), new_root()), (owners_of(base), owners_of(ours))
    stretches, done = [], (0, 0)
    for hunk in (*hunks(*sides), Hunk(len(sides[0]), len(sides[0]), len(sides[1]), len(sides[1]))):
        stretches.append((range(done[0], hunk.start), range(done[1], hunk.new_start)))
        stretches.append((range(hunk.start, hunk.end), range(hunk.new_start, hunk.new_end)))
        done = hunk.end, hunk.new_end
    for number, stretch in enumerate(stretches):
        for root, source, owned, span in zip(roots, sides, owners, stretch, strict=True):
            # A line that both have is no change, whoever owns it.
            runs = groupby(span, owned.get if number % 2 else lambda _: None)
            for order, (owner, run) in enumerate(runs):
                found = list(run)
                text = "".join(source[found[0] : found[-1] + 1])
                rule = Rule("code", found[0], found[-1] + 1, text, text, name=f"{number} {order} {owner}")
                rule.owner = owner or ""
                root.adopt(rule)
    return Document("code", base, roots[0]), Document("code", ours, roots[1])


def write_lines(root: Piece) -> str:
    written = []
    previous: Piece | None = None
    for piece in root.descendants():
        written += [_gap(previous, piece), piece.rule.text]
        previous = piece
    return "".join(written) + root.rule.tail


def _gap(previous: Piece | None, piece: Piece) -> str:
    """As in the version that has the two one after the other."""
    for rule, before in ((piece.own, previous and previous.own), (piece.other, previous and previous.other)):
        if rule and rule.previous is before and (before or not previous):
            return rule.gap
    return piece.rule.gap if previous else ""
