"""Carry the project's secrets, random values and dates from the base's holes into a new version's."""

from collections import defaultdict

from syncer.diff import hunks
from syncer.likeness import SAME_LINE, similarity
from syncer.sync.baseline import Baseline, Values
from syncer.text import decode, lines
from syncer.upstream.holes import HoledLine, is_secret
from syncer.upstream.recipe import Render


def carried_values(baseline: Baseline, old_name: str, new: Render, path: str, replaced: set[str]) -> Values:
    """For the lines that the project has values for. `replaced` are the stand-ins of secrets that get new ones."""
    holes, old_holes = new.holes[path], baseline.render.holes.get(old_name, {})
    known = baseline.values.get(old_name, {})
    counterparts = _counterparts(baseline.render, old_name, new, path) if old_holes else {}
    carried = {}
    for index, line in holes.items():
        old_index = counterparts.get(index)
        if not replaced.isdisjoint(line.values):
            continue
        if old_index in known:
            carried[index] = known[old_index]
        elif all(value in baseline.secrets for value in line.values):
            carried[index] = tuple(baseline.secrets[value] for value in line.values)
        elif old_index is not None:  # the project has no such line, and it must not look changed upstream
            carried[index] = old_holes[old_index].values
    return carried


def _shapes(render: Render, path: str) -> list[str]:
    holes = render.holes[path]
    rendered = lines(decode(render.files[path].data, path).body)
    return ["\0".join(holes[at].literals) if at in holes else line for at, line in enumerate(rendered)]


def _counterparts(base: Render, old_name: str, new: Render, path: str) -> dict[int, int]:
    """For a line with holes, the base's line that it is: the same, else edited in its place, else the most alike."""
    old_holes, holes = base.holes[old_name], new.holes[path]
    before, after = _shapes(base, old_name), _shapes(new, path)
    waiting = defaultdict(list)
    for index in sorted(old_holes, reverse=True):
        waiting[before[index]].append(index)
    found = {index: waiting[after[index]].pop() for index in sorted(holes) if waiting[after[index]]}
    free = old_holes.keys() - found.values()
    place = {at: hunk for hunk in hunks(before, after) for at in range(hunk.new_start, hunk.new_end)}
    scored = [
        (
            similarity(before[old], after[at]) + SAME_LINE * (at in place and place[at].start <= old < place[at].end),
            at,
            old,
        )
        for at in holes.keys() - found.keys()
        for old in free
        if _kinds(holes[at]) == _kinds(old_holes[old])
    ]
    for score, at, old in sorted(scored, reverse=True):
        if score >= SAME_LINE and at not in found and old in free:
            found[at] = old
            free.remove(old)
    return found


def _kinds(line: HoledLine) -> list[object]:
    """A secret answer is itself and no other; one generated key, or one date, is like another."""
    return [value if line.is_stand_in(value) else is_secret(value) for value in line.values]
