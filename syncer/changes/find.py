"""The changes between a file's base and the project's version of it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

from syncer.changes.change import Change, Kind, Splice
from syncer.changes.json_text import indented_like, is_same_data, is_strict, without_comma
from syncer.changes.units import Document, Unit
from syncer.diff import Hunk, hunks, overlap, wording
from syncer.disk import File, digest
from syncer.text import decode_text, lines

ID_LENGTH = 10  # a second change with the same text in the file gets `-2` after it
_LONGEST_PART = 20
_LOOK_AHEAD = 12  # units; keeps the pairing linear
_REWORDED = 0.5
_REWRITTEN = 0.2  # enough where as many rules came as went

_Pair = tuple[Unit | None, Unit | None]
_Group = tuple[bool, list[Splice]]  # private, and the splices of one change


def find_changes(path: str, base: File | None, ours: File | None, *, id_name: str | None = None) -> list[Change]:
    """In the order of the file. An id depends on the change's own text and on `id_name` (by default the path)."""
    if (base and base.data) == (ours and ours.data):
        return []
    old, new = (decode_text(f.data, path) if f and not f.link else None for f in (base, ours))
    kind: Kind = "new" if base is None else "deleted" if ours is None else "edit" if old and new else "replaced"
    name = id_name or path
    if kind == "deleted":
        removal = (Splice(0, 0, tuple(lines(old.body)), ()),) if old else ()
        return [Change(digest(name, kind)[:ID_LENGTH], path, kind, removal)]
    if new is None or kind == "replaced":
        return [Change(digest(name, kind, ours and ours.data)[:ID_LENGTH], path, kind, ())]
    strict = bool(old and is_strict(path, old.body, new.body))
    if old and strict and is_same_data(old.body, new.body):
        return []
    document = Document(path, indented_like(old.body, new.body) if old and strict else new.body)
    groups = list(_edited(Document(path, old.body), document, strict) if old else _whole(document))
    seen: Counter[str] = Counter()
    changes = []
    for private, splices in groups:
        own_kind = "edit" if private else kind
        stem = _stem(name, private, _identity(splices, document, strict))
        changes.append(
            Change(f"{stem}-{seen[stem] + 1}" if seen[stem] else stem, path, own_kind, tuple(splices), private, strict)
        )
        seen[stem] += 1
    return changes


def _stem(name: str, private: bool, identity: tuple[str, ...]) -> str:
    return digest(name, private, identity)[:ID_LENGTH]


def ids_of_parts(change: Change, id_name: str) -> Iterator[str]:
    """The ids that the rules or lines which the change adds would have, or had, as changes by themselves."""
    added = [without_comma(line) if change.strict_json else line for line in lines(change.added) if line.strip()]
    for start in range(len(added)):
        for end in range(start + 1, min(len(added), start + _LONGEST_PART) + 1):
            yield _stem(id_name, False, ("", "".join(added[start:end])))


def _identity(splices: list[Splice], document: Document, strict_json: bool) -> tuple[str, ...]:
    """The text without what neighbouring edits move: blank lines, and JSON's commas."""

    def plain(found: list[str]) -> str:
        return "".join(without_comma(line) if strict_json else line for line in found if line.strip())

    removed, added = plain([ln for s in splices for ln in s.removed]), plain([ln for s in splices for ln in s.added])
    if removed or added or not splices:
        return removed, added
    return tuple(document.lines[max(0, splices[0].at - 1) : splices[0].at])


def _whole(document: Document) -> Iterator[_Group]:
    """A new file is one change, but for its project blocks."""
    units = document.units(0, len(document.lines))
    for private in (False, True):
        own = [Splice(0, unit.start, (), tuple(lines(unit.text))) for unit in units if unit.private == private]
        if own or not (units or private):
            yield private, own


def _edited(old: Document, new: Document, strict_json: bool) -> Iterator[_Group]:
    compared = [list(map(without_comma, side.lines)) if strict_json else side.lines for side in (old, new)]
    groups: dict[tuple[object, ...], _Group] = {}
    depth, bracketed = 0, None
    for hunk in hunks(*compared):
        pairs = _paired(old.units(hunk.start, hunk.end), new.units(hunk.new_start, hunk.new_end))
        # A bracket that one hunk opens and a later one closes makes them one change.
        opened = _brackets_opened(pairs) if strict_json else 0
        bracketed = bracketed if depth else hunk if opened else None
        depth += opened
        for key, pair, splice in zip(_owners(pairs), pairs, _splices(pairs, hunk, old, new), strict=True):
            private = any(unit.private for unit in pair if unit)
            groups.setdefault((private, bracketed or key), (private, []))[1].append(splice)
    yield from groups.values()


def _brackets_opened(pairs: list[_Pair]) -> int:
    def opened(unit: Unit | None) -> int:
        text = unit.text.strip() if unit else ""
        return text.endswith(("{", "[")) - text.startswith(("}", "]"))

    return sum(opened(added) - opened(removed) for removed, added in pairs)


def _paired(removed: list[Unit], added: list[Unit]) -> list[_Pair]:
    """The units in order, each reworded one beside its old wording."""
    if not removed or not added:
        return [(unit, None) for unit in removed] + [(None, unit) for unit in added]
    old, new = ([wording(unit.text) for unit in units] for units in (removed, added))

    def likeness(at: int, new_at: int) -> float:
        return overlap(old[at], new[new_at]) if removed[at].private == added[new_at].private else -1

    pairs: list[_Pair] = []
    done = new_done = 0

    def take_up_to(end: int, new_end: int) -> None:
        gone, come = removed[done:end], added[new_done:new_end]
        side_by_side = list(zip(gone, come, strict=False)) if len(gone) == len(come) else []
        alike = (_is_rewrite(*pair, likeness(done + n, new_done + n)) for n, pair in enumerate(side_by_side))
        if side_by_side and all(alike):
            pairs.extend(side_by_side)
        else:
            pairs.extend([(unit, None) for unit in gone] + [(None, unit) for unit in come])

    for at in range(len(removed)):
        window = range(new_done, min(len(added), new_done + _LOOK_AHEAD + at - done))[-4 * _LOOK_AHEAD :]
        score, best = max(((likeness(at, new_at), -new_at) for new_at in window), default=(0, 0))
        rivals = range(at + 1, min(len(removed), at + _LOOK_AHEAD))
        if score >= _REWORDED and all(likeness(rival, -best) <= score for rival in rivals):
            take_up_to(at, -best)
            pairs.append((removed[at], added[-best]))
            done, new_done = at + 1, 1 - best
    take_up_to(len(removed), len(added))
    return pairs


def _is_rewrite(old: Unit, new: Unit, likeness: float) -> bool:
    if likeness < 0:
        return False
    same_key = (
        old.kind == "key" and old.text.replace("=", ":").split(":")[0] == new.text.replace("=", ":").split(":")[0]
    )
    inside_a_rule = old.rule < old.start or new.rule < new.start
    always_whole = old.kind == new.kind and old.kind in ("heading", "code", "blank", "html", "other")
    return likeness >= _REWRITTEN or same_key or inside_a_rule or always_whole or old.private


def _owners(pairs: list[_Pair]) -> list[tuple[int, int]]:
    """For each pair, the side and first line of the rule whose change it is part of."""
    owners = []
    openers: dict[int, tuple[Unit, int]] = {}
    for removed, added in pairs:
        side, unit = (1, added) if added else (0, removed)
        assert unit
        owner = unit.rule
        if not (removed and added) and not unit.private:
            opener, first = openers.get(side, (None, owner))
            if opener and (opener.holds(unit) or (opener.kind == "comment" and unit.text[0] != "\n")):
                owner = first
            if not (opener and opener.holds(unit)):
                openers[side] = unit, owner
        owners.append((side, owner))
    return owners


def _splices(pairs: list[_Pair], hunk: Hunk, old: Document, new: Document) -> Iterator[Splice]:
    start, at = hunk.start, hunk.new_start
    found = [line for line in range(at, hunk.new_end) if not new.lines[line].strip()]
    blanks = [None, *found, None]
    for removed, added in pairs:
        end, new_end = removed.end if removed else start, added.end if added else at
        above, below = blanks[bisect_left(found, at)], blanks[bisect_left(found, new_end) + 1]
        yield Splice(start, at, tuple(old.lines[start:end]), tuple(new.lines[at:new_end]), above, below)
        start, at = end, new_end
