"""Holes: the places in a render where a secret answer, a random value or the date stands.

They are found by rendering twice with different secrets and clocks. The project's own values are then put in their
place, so that they are neither a change nor a conflict, and no real secret is ever rendered into the cache.
"""

import re
import time
from typing import NamedTuple

from syncer.diff import hunks
from syncer.text import lines

STAND_IN = "wfsyncsecret"
_NUMBER_STAND_IN = 7_319_000
_LONGEST_LINE = 10_000
_PART_OF_A_DATE = re.compile(rb"\d+|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\b")
_TOKENS = re.compile(r"\w+|\W")
_KEY_LIKE = re.compile(r"(?=\S*[A-Za-z])\S{12,}")


def stand_in(name: str, kind: str, probe: int) -> str | int:
    """What a secret question is answered with, in the first (0) or second (1) render."""
    if kind in ("int", "float"):
        return _NUMBER_STAND_IN + probe * 500 + sum(name.encode()) % 500
    return f"{'ab'[probe]}{STAND_IN}{re.sub(r'[^a-z0-9]', '', name.lower())}{'ab'[probe]}"


def is_secret(value: str) -> bool:
    """Whether a hole's value is a stand-in, something made from one, or a generated key, rather than a date."""
    return bool(_KEY_LIKE.search(value)) or HoledLine.is_stand_in(value)


class HoledLine(NamedTuple):
    """A line is `literals[0] + values[0] + literals[1] + ... + literals[-1]`."""

    literals: tuple[str, ...]
    values: tuple[str, ...]

    def text(self, values: tuple[str, ...]) -> str:
        return "".join(literal + value for literal, value in zip(self.literals, (*values, ""), strict=True))

    @staticmethod
    def is_stand_in(value: str) -> bool:
        return STAND_IN in value.lower() or value.startswith(str(_NUMBER_STAND_IN // 1000))

    def _shape(self, index: int) -> str:
        """What may stand in a hole. It must not swallow what the user wrote beside it."""
        value = self.values[index]
        if self.is_stand_in(value):
            return r"((?:(?!\s+(?:#|//|<!--)).)*?)"
        if is_secret(value):
            return r"(\S+?)(?!\w)"
        return (
            "(" + "".join(r"\w+" if token[0].isalnum() else re.escape(token) for token in _TOKENS.findall(value)) + ")"
        )

    def values_in(self, line: str) -> tuple[str, ...] | None:
        """What stands in the holes, if the line has this one's shape."""
        if len(line) > _LONGEST_LINE or not all(literal in line for literal in self.literals):
            return None
        shapes = [*map(self._shape, range(len(self.values))), ""]
        found = re.fullmatch(
            "".join(re.escape(text) + shape for text, shape in zip(self.literals, shapes, strict=True)), line
        )
        return found.groups() if found else None

    def values_in_edited(self, line: str) -> tuple[str, ...] | None:
        """The same for a line that the user has edited: each value is told by the words just before it."""
        found = []
        for index, value in enumerate(self.values):
            lead = "".join(_TOKENS.findall(self.literals[index])[-4:])
            shape = r"""([^\s"']+)""" if is_secret(value) else self._shape(index)
            match = re.search(re.escape(lead) + shape, line) if re.search(r"\w", lead) or not is_secret(value) else None
            if not match:
                return None
            found.append(match[1])
            line = line[match.end() :]
        return tuple(found)


Holes = dict[int, HoledLine]  # by line index


def at_another_time(written: bytes) -> bytes:
    """What a task wrote, with the present spelled differently: a task's own clock cannot be set."""
    now = time.time()
    present = rf"{time.strftime('%Y-%m-%d')}|{time.strftime('%H')}:\d\d|\b{str(int(now))[:6]}\d{{4}}".encode()

    def shifted(line: re.Match[bytes]) -> bytes:
        return _PART_OF_A_DATE.sub(lambda part: part[0] + b"0", line[0])

    return written if b"\0" in written else re.sub(rb"(?m)^.*?(?:%s).*" % present, shifted, written)


def find_holes(one: str, other: str) -> Holes:
    """Where the first of two renders differs from the second."""
    mine, theirs = lines(one), lines(other)
    holes = {}
    for hunk in hunks(mine, theirs):
        aligned = hunk.end - hunk.start == hunk.new_end - hunk.new_start
        for index in range(hunk.start, hunk.end):
            holes[index] = _compare(mine[index], theirs[index - hunk.start + hunk.new_start] if aligned else "\n")
    return {index: line for index, line in holes.items() if line.values}


def _compare(line: str, other: str) -> HoledLine:
    fields, other_fields = re.split(r"(\s+)", line), re.split(r"(\s+)", other)
    if len(fields) != len(other_fields):
        fields, other_fields = [line], [other]
    literals, values = [""], []
    for field, other_field in zip(fields, other_fields, strict=True):
        if field == other_field:
            literals[-1] += field
            continue
        tokens, other_tokens = _TOKENS.findall(field), _TOKENS.findall(other_field)
        position = 0
        for start, end in _differing(tokens, other_tokens):
            literals[-1] += "".join(tokens[position:start])
            values.append("".join(tokens[start:end]))
            literals.append("")
            position = end
        literals[-1] += "".join(tokens[position:])
    return HoledLine(tuple(literals), tuple(values))


def _differing(tokens: list[str], other: list[str]) -> list[tuple[int, int]]:
    """One range for each value. The punctuation in a date or a key belongs to it, even where both renders have it."""
    ranges: list[tuple[int, int]] = []
    for hunk in hunks(tokens, other):
        start, end = hunk.start, hunk.end
        if ranges and len("".join(tokens[ranges[-1][1] : start])) < 3:
            is_own = STAND_IN in "".join(tokens[ranges[-1][0] : end]).lower()
            start = start if is_own else ranges.pop()[0]
        while tokens[end : end + 1] == ["="] and not "".join(tokens[end + 1 : end + 2]).isalnum():
            end += 1  # base64's padding depends on the value
        ranges.append((start, end))
    return ranges


def values_from(text: str, holes: Holes, actual: str) -> dict[int, tuple[str, ...]]:
    """What another text, such as the project's file, has in each hole. A hole whose line it lacks is left out."""
    rendered, saved = lines(text), lines(actual)
    changed = hunks(rendered, saved)
    free = dict.fromkeys(index for hunk in changed for index in range(hunk.new_start, hunk.new_end))
    nearby = {index: hunk for hunk in changed for index in range(hunk.start, hunk.end)}
    found = {}
    for index, line in holes.items():
        if index not in nearby:
            found[index] = line.values
            continue
        candidates = [at for at in range(nearby[index].new_start, nearby[index].new_end) if at in free]
        moved = list(free) if len("".join(line.literals).strip()) > 3 else []
        attempts = [(at, line.values_in) for at in candidates + moved] + [
            (at, line.values_in_edited) for at in candidates
        ]
        for at, read in attempts:
            if (values := read(saved[at])) is not None:
                found[index] = values
                del free[at]
                break
    return found


def fill(text: str, holes: Holes, values: dict[int, tuple[str, ...]]) -> str:
    return "".join(
        holes[index].text(values[index]) if index in values else line for index, line in enumerate(lines(text))
    )
