"""Two machines' versions of context.md as one, with nothing dropped and no conflict markers."""

import heapq
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from syncer.formats.history import Entry, heading_indexes, join_blocks, read_history
from syncer.merge.order import interleave, with_occurrence
from syncer.text import lines

Key = tuple[str, int]  # a text, and how many times it has occurred so far
_TWO_VERSIONS = "> Two machines rewrote this at once. Merge the two versions, then delete the three quoted lines.\n"


@dataclass(frozen=True)
class MergedContext:
    text: str
    clashes: list[str]  # the headings of what both sides rewrote


def merge_context(base: str, ours: str, theirs: str) -> MergedContext:
    if theirs in (base, ours):
        return MergedContext(ours, [])
    if ours == base:
        return MergedContext(theirs, [])
    histories = [read_history(text) for text in (base, ours, theirs)]
    sections, state_clashes = _merge_state(*(_sections(history.state) for history in histories))
    entries, entry_clashes = _merge_entries(*(_by_text(history.entries) for history in histories))
    return MergedContext(join_blocks(sections + entries), state_clashes + entry_clashes)


def _sections(state: str) -> dict[Key, str]:
    """What stands under each `#` or `##` heading. A state is rewritten as a whole, so lines are not blended."""
    all_lines = lines(state)
    starts = [index for index in heading_indexes(all_lines) if all_lines[index].startswith(("# ", "## "))]
    blocks = ["".join(all_lines[start:end]) for start, end in pairwise([0, *starts, len(all_lines)])]
    headings = ["", *(all_lines[start].strip() for start in starts)]
    return dict(zip(with_occurrence(headings), blocks, strict=True))


def _merge_state(base: dict[Key, str], ours: dict[Key, str], theirs: dict[Key, str]) -> tuple[list[str], list[str]]:
    blocks, clashes = [], []
    for key in interleave(list(theirs), list(ours)):
        old, mine, other = (side.get(key, "") for side in (base, ours, theirs))
        if mine.rstrip() in (old.rstrip(), other.rstrip()):
            blocks.append(other)
        elif other.rstrip() == old.rstrip():
            blocks.append(mine)
        else:
            blocks.append(_both_versions(key[0], mine, other) if mine and other else mine or other)
            clashes.append(key[0] or "the opening text")
    # Both replaced a section, heading and all (a heading with a date in it, say): both new ones are in `blocks`.
    if ours.keys() - theirs.keys() - base.keys() and theirs.keys() - ours.keys() - base.keys():
        clashes += [key[0] for key in base if key not in ours and key not in theirs]
    return blocks, clashes


def _both_versions(heading: str, mine: str, other: str) -> str:
    first, second = (f"{block.lstrip().removeprefix(heading).strip()}\n" for block in (other, mine))
    return join_blocks([heading and f"{heading}\n", _TWO_VERSIONS, "> Pushed first:\n", first, "> Second:\n", second])


def _by_text(entries: list[Entry]) -> dict[Key, Entry]:
    return dict(zip(with_occurrence(entry.trimmed for entry in entries), entries, strict=True))


def _newest_first(entries: dict[Key, Entry], wanted: set[Key]) -> list[tuple[datetime, str]]:
    """The wanted entries from the bottom up. One with no readable time stays with the entry above it."""
    time, timed = datetime.min.replace(tzinfo=UTC), []
    for key, entry in entries.items():
        time = entry.instant or time
        if key in wanted:
            timed.append((time, entry.text))
    return timed[::-1]


def _merge_entries(
    base: dict[Key, Entry], ours: dict[Key, Entry], theirs: dict[Key, Entry]
) -> tuple[list[str], list[str]]:
    """An entry is its text, so an edit is a removal plus an addition, and can never be lost."""
    kept = theirs.keys() - (base.keys() - ours.keys())
    added = ours.keys() - base.keys() - theirs.keys()
    # Merging from the bottom leaves older history in its order even where it was never sorted.
    merged = heapq.merge(_newest_first(ours, added), _newest_first(theirs, kept), key=lambda e: e[0], reverse=True)
    rewritten = {base[key].heading for key in base.keys() - ours.keys() - theirs.keys()}
    rewritten &= {ours[key].heading for key in added} & {theirs[key].heading for key in kept - ours.keys()}
    return [text for _, text in merged][::-1], sorted(rewritten)
