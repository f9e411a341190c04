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
        runs: list[list[int]] = []
        for start, line_end in self.lines_with(cues):
            end = self._end_of_line(line_end) if wraps else line_end
            if runs and start <= runs[-1][1]:
                runs[-1][1] = end
            else:
                runs.append([start, end])
        if runs:
            compiled = re.compile(pattern)
            for start, end in runs:
                yield from compiled.finditer(self.text, start, end)

    def lines_with(self, cues: str) -> list[tuple[int, int]]:
        """Where each starts and ends, in order."""
        if cues not in self._lines:
            found = set()
            for cue in cues.split("|"):
                end = 0
                while (at := self._lowered.find(cue, end)) >= 0:
                    end = self._end_of_line(at)
                    found.add((self.text.rfind("\n", 0, at) + 1, end))
            self._lines[cues] = sorted(found)
        return self._lines[cues]

    def _end_of_line(self, position: int) -> int:
        return self.text.find("\n", position) + 1 or len(self.text)
