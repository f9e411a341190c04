"""Which of today's changes a format 1 id stood for.

Such an id is a hash of the exact lines that a change removed and added. So the lines are found again by hashing each
run of changed lines that could have been one change.
"""

from collections.abc import Collection, Iterator
from itertools import product

from syncer.changes.change import FORMAT_1_ID_LENGTH
from syncer.changes.comparison import Comparison, is_whole
from syncer.diff import hunks
from syncer.disk import digest
from syncer.formats.blocks import project_lines
from syncer.formats.document import Document, Rule
from syncer.text import lines

_LONGEST_RUN, _LOOK_AHEAD = 20, 48

_Run = tuple[int, ...]  # of lines
ChangedLines = frozenset[tuple[int, int]]  # each is a side, 0 for the base and 1 for the project, and a line of it


def whole_file_ids(id_name: str, data: bytes | None, text: str | None) -> set[str]:
    """The ids that a new, deleted or replaced file may have had."""
    private = project_lines(text or "")
    added = "".join(line for at, line in enumerate(lines(text or "")) if line.strip() and at not in private)
    contents = [("deleted",), ("new", data), ("replaced", data), (False, ("", added))]
    return {digest(id_name, *content)[:FORMAT_1_ID_LENGTH] for content in contents}


class OldChanges:
    """The changes of one file, as format 1 cut them."""

    def __init__(self, comparison: Comparison, id_name: str) -> None:
        self._comparison, self._id_name = comparison, id_name
        texts = comparison.base.text, comparison.ours.text
        is_json = comparison.path.lower().endswith((".json", ".jsonc"))
        self._sides = _as_json(*texts) if is_json else (lines(texts[0]), lines(texts[1]))
        self._hunks = hunks(*self._sides)
        self._private = project_lines(texts[0]), project_lines(texts[1])
        self._changed = (
            set(self._run(0, (at for hunk in self._hunks for at in range(hunk.start, hunk.end)))),
            set(self._run(1, (at for hunk in self._hunks for at in range(hunk.new_start, hunk.new_end)))),
        )

    def _run(self, side: int, found: Iterator[int] | range) -> _Run:
        return tuple(at for at in found if self._sides[side][at].strip() and at not in self._private[side])

    def lines_of_change(self, change_id: str) -> ChangedLines:
        """For one of today's changes."""
        return _as_lines(self._runs_of(change_id))

    def _runs_of(self, change_id: str) -> tuple[_Run, _Run]:
        difference = self._comparison.differences[change_id]
        whole = is_whole(difference.old, difference.new)
        old, new = (_own_lines(rule, whole) if rule else range(0) for rule in (difference.old, difference.new))
        return tuple(filter(self._changed[0].__contains__, old)), tuple(filter(self._changed[1].__contains__, new))

    def find(self, wanted: Collection[str]) -> dict[str, ChangedLines]:
        """Each of the ids that is found. A second change with the same text had `-2` after it."""
        stems = {name.partition("-")[0] for name in wanted}
        places: dict[str, dict[tuple[_Run, _Run], None]] = {}
        for runs in self._candidates():
            identity = tuple("".join(self._sides[side][at] for at in run) for side, run in enumerate(runs))
            if (stem := digest(self._id_name, False, identity)[:FORMAT_1_ID_LENGTH]) in stems:
                places.setdefault(stem, {})[runs] = None
        found = {}
        for stem, all_runs in places.items():
            for number, runs in enumerate(sorted(all_runs, key=lambda runs: runs[::-1]), 1):
                found[stem if number == 1 else f"{stem}-{number}"] = _as_lines(runs)
        return {name: found[name] for name in wanted if name in found}

    def _candidates(self) -> Iterator[tuple[_Run, _Run]]:
        yield from map(self._runs_of, self._comparison.differences)
        ends = [_ends(document) for document in (self._comparison.base, self._comparison.ours)]
        for hunk in self._hunks:
            old, new = self._run(0, range(hunk.start, hunk.end)), self._run(1, range(hunk.new_start, hunk.new_end))
            yield old, new
            gone, come = list(_runs(old, ends[0])), list(_runs(new, ends[1]))
            yield from ((run, ()) for run in gone)
            yield from (((), run) for run in come)
            yield from _edits(_units(old, ends[0]), _units(new, ends[1]))


def _as_lines(runs: tuple[_Run, _Run]) -> ChangedLines:
    return frozenset((side, line) for side, run in enumerate(runs) for line in run)


def _own_lines(rule: Rule, is_whole: bool) -> range:
    return range(rule.start, rule.start + 1 if rule.node and rule.children and not is_whole else rule.end)


def _ends(document: Document) -> dict[int, tuple[int, int]]:
    """For the first line of each rule: where the rule ends, and where all that stands under it does."""
    ends: dict[Rule, int] = {}
    for rule in reversed(document.rules):
        ends[rule] = max(rule.end, ends[rule.children[-1]]) if rule.children else rule.end
    return {rule.start: (rule.end, ends[rule]) for rule in reversed(document.rules)}


def _runs(changed: _Run, ends: dict[int, tuple[int, int]]) -> Iterator[_Run]:
    """From each line: every short run, and the run to the end of the section or block that opens there or next."""
    for first, line in enumerate(changed):
        rest = changed[first : first + _LONGEST_RUN]
        yield from (rest[:length] for length in range(1, len(rest) + 1))
        family_end = max(ends.get(at, (0, 0))[1] for at in rest[:3])
        if first == 0 or family_end > rest[-1] + 1:
            yield from (tuple(at for at in changed[first:] if at < end) for end in (family_end, changed[-1] + 1))
            yield tuple(at for at in changed[first:] if at < ends.get(line, (0, 0))[1])


def _units(changed: _Run, ends: dict[int, tuple[int, int]]) -> list[_Run]:
    """Each line by itself, and each rule's lines."""
    rules: list[list[int]] = []
    for line in changed:
        if line in ends or not rules:
            rules.append([])
        rules[-1].append(line)
    return sorted({*map(tuple, rules), *((line,) for line in changed)})


def _edits(gone: list[_Run], come: list[_Run]) -> Iterator[tuple[_Run, _Run]]:
    """A unit was paired with one near its own place."""
    for at, old in enumerate(gone if come else ()):
        near = {at, at * len(come) // len(gone), len(come) - len(gone) + at}
        windows = {new for middle in near for new in come[max(0, middle - _LOOK_AHEAD) : max(0, middle + _LOOK_AHEAD)]}
        yield from product([old], windows)


def _as_json(base: str, ours: str) -> tuple[list[str], list[str]]:
    """Format 1 hashed JSON in the base's indentation, and without the commas at the ends of its lines."""
    old, new = ([line.rstrip().removesuffix(",") + "\n" for line in lines(text)] for text in (base, ours))
    wanted, step = (next((line[: _indent(line)] for line in side if _indent(line)), "") for side in (old, new))
    if wanted and step:
        new = [line[: _indent(line)].replace(step, wanted) + line[_indent(line) :] for line in new]
    return old, new


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
