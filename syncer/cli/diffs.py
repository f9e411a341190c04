"""Diffs in colour, with the changed words picked out."""

import re
from itertools import groupby

from syncer.cli import output
from syncer.diff import hunks

_WORDS = re.compile(r"[A-Za-z0-9_]+|.")
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_LONGEST_COMPARED_LINE = 2000


def show_diff(diff: str) -> None:
    """Print a unified diff, or bare `+` and `-` lines, without their secrets."""
    from syncer.hazards.secrets import masked

    text = masked(diff).removesuffix("\n")
    output.say(*_coloured(text) if output.on_screen() else [text])


def _coloured(diff: str) -> list[output.Part]:
    runs = [(sign, list(run)) for sign, run in groupby(diff.split("\n"), _sign)]
    parts: list[output.Part] = []
    for index, (sign, run) in enumerate(runs):
        other = index + {"-": 1, "+": -1}.get(sign, 0)
        paired = 0 <= other < len(runs) and {sign, runs[other][0]} == {"+", "-"} and len(runs[other][1]) == len(run)
        for position, line in enumerate(run):
            colour = _COLOURS.get(sign, "bold" if sign == "header" else "")
            parts += _by_word(line, runs[other][1][position], colour) if paired else [(line, colour)]
            parts.append("\n")
    return parts[:-1]


def _sign(line: str) -> str:
    return "header" if line.startswith(("--- a/", "+++ b/", "--- /dev", "+++ /dev")) else line[:1]


def _by_word(line: str, other: str, colour: str) -> list[output.Part]:
    if len(line) + len(other) > _LONGEST_COMPARED_LINE:
        return [(line, colour)]
    words = _WORDS.findall(line[1:])
    changed = {at for hunk in hunks(words, _WORDS.findall(other[1:])) for at in range(hunk.start, hunk.end)}
    return [(line[0], colour), *((w, f"{colour} reverse" if at in changed else colour) for at, w in enumerate(words))]
