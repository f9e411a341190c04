"""Searching only the lines that can match. Most lines have no cue, and finding a plain word is far quicker."""

import re
from collections.abc import Iterator


class CuedText:
    def __init__(self, text: str) -> None:
        self.text = text
        # Python's patterns take these for i and s. Without them, the lower case is as long as the text.
        self._lowered = text.replace("İ", "i").replace("ı", "i").replace("ſ", "s").lower()
        self._lines: dict[str, list[tuple[int, int]]] = {}

    def matches(self, cues: str, pattern: str, *, wraps: bool = False) -> Iterator[re.Match[str]]:
        """What `re.finditer` finds, given that each match is on a line with a cue, and on the next if it `wraps`.

        The cues are in lower case, with `|` between them. A pattern is not even compiled until one occurs.
        """
        return _matches_in(self.text, pattern, self._runs(cues, wraps))

    def words(self, cues: str, pattern: str) -> list[tuple[int, int]]:
        """Where a pattern in lower case matches in any case. This is several times as fast as `re.IGNORECASE`."""
        return [found.span() for found in _matches_in(self._lowered, pattern, self._runs(cues, wraps=False))]

    def _runs(self, cues: str, wraps: bool) -> list[list[int]]:
        runs: list[list[int]] = []
        for start, line_end in self.lines_with(cues):
            end = self._end_of_line(line_end) if wraps else line_end
            if runs and start <= runs[-1][1]:
                runs[-1][1] = end
            else:
                runs.append([start, end])
        return runs

    def lines_with(self, cues: str) -> list[tuple[int, int]]:
        """Where each starts and ends, in order."""
        found: list[tuple[int, int]] = []
        for cue in cues.split("|"):
            if cue not in self._lines:
                occurs = cue[-1] in self._lowered and cue in self._lowered  # one character is the quickest to find
                self._lines[cue] = list(self._lines_with_one(cue)) if occurs else []
            found += self._lines[cue]
        return sorted(set(found))

    def _lines_with_one(self, cue: str) -> Iterator[tuple[int, int]]:
        end = 0
        while (at := self._lowered.find(cue, end)) >= 0:
            end = self._end_of_line(at)
            yield self.text.rfind("\n", 0, at) + 1, end

    def _end_of_line(self, position: int) -> int:
        return self.text.find("\n", position) + 1 or len(self.text)


def _matches_in(text: str, pattern: str, runs: list[list[int]]) -> Iterator[re.Match[str]]:
    if runs:
        compiled = re.compile(pattern)
        for start, end in runs:
            yield from compiled.finditer(text, start, end)
