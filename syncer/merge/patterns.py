"""Merge ignore and attribute files by pattern. In both, a later line overrules an earlier one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, product

from syncer.diff import hunks
from syncer.formats.patterns import IGNORED, Pattern, decisions, read_pattern
from syncer.formats.registry import Format
from syncer.merge.lines import merge_lines, side_by_side
from syncer.merge.order import interleave, with_occurrence
from syncer.merge.result import Merged, assemble, one_sided
from syncer.text import lines

_Line = tuple[str, int]  # its text, and which of the lines with that text it is
_Decision = tuple[str, Pattern] | None

_MOST_MATCHES = 2_000_000  # a merge that would take more matches of a path against a pattern to check is a conflict


def merge_patterns(form: Format, base: str, ours: str, theirs: str) -> Merged:
    """The first arrangement of both sides' lines that decides each path as the sides meant, or else a conflict."""
    if merged := one_sided(base, ours, theirs):
        return merged
    judge = _Judge(form, base, ours, theirs)
    if judge.paths is None:
        return side_by_side(ours, theirs)
    old, mine, new = map(_numbered, (base, ours, theirs))
    known = new | mine
    comments = {line for line, text in known.items() if not read_pattern(text, form)}
    kept = (known.keys() - old.keys()) | (mine.keys() & new.keys())
    by_lines = merge_lines(base, ours, theirs)
    has_those_lines = _counts(by_lines.text, form) == Counter(mark for mark, _ in kept - comments)
    if by_lines.outcome == "merged" and has_those_lines and not judge.misjudged(by_lines.text):
        return by_lines
    blanks = {line for line in comments if not known[line].strip()}

    def stays_in_its_group(arriving: _Line, own: _Line) -> bool:
        return own in blanks and arriving not in blanks

    sides = (mine, new), (new, mine)
    orders = [interleave([*first], [*second], old, comments, stays_in_its_group) for first, second in sides]
    ungrouped = (interleave([*first], [*second], old, comments) for first, second in sides)
    for order in chain(orders[::-1] if _is_template_first(form, old, mine, new) else orders, ungrouped):
        text = _joined([line for line in order if line in kept], mine, new)
        if not (paths := judge.misjudged(text)):
            return assemble([text], blended=True)
    disputed = {line for line, text in known.items() if _reaches(text, form, paths)}
    return side_by_side(
        _in_order(known, orders[0], kept - disputed | disputed & mine.keys()),
        _in_order(known, orders[1], kept - disputed | disputed & new.keys()),
    )


def _is_template_first(form: Format, old: dict[_Line, str], mine: dict[_Line, str], new: dict[_Line, str]) -> bool:
    """Whether to try the template's order before the project's."""
    as_it_was = _shared(old, mine, new)
    return _shared(mine, old, new) == as_it_was and (form == "attributes" or _shared(new, old, mine) != as_it_was)


def _in_order(texts: dict[_Line, str], order: list[_Line], wanted: set[_Line]) -> str:
    return "".join(texts[line] for line in order if line in wanted)


def _mark(line: str) -> str:
    return " ".join(line.split())


def _counts(text: str, form: Format) -> Counter[str]:
    return Counter(_mark(line) for line in lines(text) if read_pattern(line, form))


def _numbered(text: str) -> dict[_Line, str]:
    found = lines(text)
    # A blank line goes with what it opens.
    marks = (_mark(line) or f" {_mark(following)}" for line, following in pairwise([*found, ""]))
    return dict(zip(with_occurrence(marks), found, strict=True))


def _shared(side: dict[_Line, str], *others: dict[_Line, str]) -> list[_Line]:
    return [line for line in side if all(line in other for other in others)]


def _joined(order: list[_Line], mine: dict[_Line, str], new: dict[_Line, str]) -> str:
    """A blank line of the template's does not part the project's comment from its patterns, or follow another."""
    text: list[str] = []
    is_open = False
    for line in order:
        own = mine.get(line) or new[line]
        if own.strip() or line in mine or not is_open:
            text.append(own)
        is_open = not own.strip() or (own.startswith("#") and line not in new)
    return "".join(text)


def _reaches(line: str, form: Format, paths: list[str]) -> bool:
    pattern = read_pattern(line, form)
    return pattern is not None and any(map(pattern.reaches, paths))


class _Judge:
    """Tries a result on paths that are made up from the patterns, and that changes of both sides bear on."""

    def __init__(self, form: Format, base: str, ours: str, theirs: str) -> None:
        self.form = form
        self.versions = [self._read(text) for text in (base, ours, theirs)]
        self.paths = self._telling_paths()

    def _read(self, text: str) -> list[Pattern]:
        return [pattern for line in lines(text) if (pattern := read_pattern(line, self.form))]

    def _telling_paths(self) -> list[str] | None:
        """None if there are too many to try."""
        old, mine, new = self.versions
        everything = list(dict.fromkeys(old + mine + new))
        exceptions = [one for one in everything if one.settings != ((IGNORED, "yes"),)]
        if not exceptions and {*old} <= {*mine} & {*new}:
            return []  # lines that only ignore more cannot be at odds
        ours, theirs = _changed(old, mine), _changed(old, new)
        # Where two patterns overlap, only one that overrules others, or that is gone or moved, can do harm.
        risky = [one for one in {*exceptions, *({*old} & {*ours, *theirs})} if "*" in one.glob]
        changed = [one for one in {*ours, *theirs} if "*" in one.glob]
        if (len(everything) + len(risky)) * (len(ours) + len(theirs)) > _MOST_MATCHES:
            return None
        paths = self._examples(everything, product(risky, changed))
        for side in sorted((ours, theirs), key=len):
            if len(paths) * len(side) > _MOST_MATCHES:
                return None
            paths = {path for path in paths if any(one.reaches(path) for one in side)}
        return sorted(paths) if len(paths) * len(everything) <= _MOST_MATCHES else None

    def _examples(self, patterns: list[Pattern], pairs: Iterable[tuple[Pattern, Pattern]]) -> set[str]:
        """A path for each pattern, and for each pair that overlaps."""
        paths = {one.example() for one in patterns}
        for one, other in pairs:
            paths.update(_overlaps(one, other), _overlaps(other, one))
        if self.form == "ignore":
            paths |= {f"{path}/" for path in paths if not path.endswith("/")}
        return paths

    def misjudged(self, text: str) -> list[str]:
        """The paths of which this result says something else than the sides meant."""
        versions = [*self.versions, self._read(text)]
        wrong = []
        for path in self.paths or ():
            found = [decisions(patterns, path, self.form) for patterns in versions]
            if not all(_is_meant(*(each.get(name) for each in found)) for name in set().union(*found)):
                wrong.append(path)
        return wrong


def _changed(old: list[Pattern], side: list[Pattern]) -> list[Pattern]:
    """What the side has added, removed or moved."""
    changed = hunks(list(map(repr, old)), list(map(repr, side)))
    return [one for hunk in changed for one in (*old[hunk.start : hunk.end], *side[hunk.new_start : hunk.new_end])]


def _overlaps(one: Pattern, other: Pattern) -> Iterator[str]:
    """Paths that both patterns match."""
    name = other.example().rstrip("/").rpartition("/")[2]
    folder, slash, _ = one.example().rstrip("/").rpartition("/")
    return (path for path in (one.example(name), folder + slash + name) if one.matches(path) and other.matches(path))


def _is_meant(base: _Decision, ours: _Decision, theirs: _Decision, result: _Decision) -> bool:
    old, mine, new = (decision and decision[0] for decision in (base, ours, theirs))
    got = _effect(result)
    if _effect(ours) == _effect(theirs) or new == old:
        return got == _effect(ours)
    if mine == old:
        return got == _effect(theirs)
    if not ours or not theirs:
        return False
    # Both sides have a new say, and the narrower pattern is an exception to the wider.
    ours_holds, theirs_holds = _covers(theirs[1], ours[1]), _covers(ours[1], theirs[1])
    if ours_holds and theirs_holds:
        return False
    return got == _effect(theirs if theirs_holds else ours) or not (ours_holds or theirs_holds)


def _effect(decision: _Decision) -> str | None:
    """An excepted path is treated like one that no line names."""
    return None if decision is None or decision[0] == "no" or decision[0].startswith("!") else decision[0]


def _covers(wide: Pattern, narrow: Pattern) -> bool:
    return wide.reaches(narrow.example()) and wide.reaches(narrow.example("yz"))
