"""What an ignore or attributes file says of a path, as gitignore(5) and gitattributes(5) define it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property

from syncer.formats.registry import Format

IGNORED = "ignored"  # the one thing that an ignore file decides

_ESCAPE = re.compile(r"\\(.)")
_WILDCARD = re.compile(r"\[!?\]?[^\]]*\]|\?")
_ATTRIBUTES = re.compile(r'\s*("[^"]*"|\S+)(.*)')
_BINARY = ("binary", "-diff", "-merge", "-text")


@dataclass(frozen=True)
class Pattern:
    """A line. `settings` has a value for each attribute that it names, or "yes" or "no" for `IGNORED`."""

    glob: str
    settings: tuple[tuple[str, str], ...]

    @cached_property
    def _steps(self) -> list[str]:
        plain = _ESCAPE.sub(lambda sign: f"[{sign[1]}]" if sign[1] in "*?[" else sign[1], self.glob.replace("[^", "[!"))
        steps = plain.strip("/").split("/")
        if "/" not in plain.rstrip("/"):
            return ["**", steps[0].replace("**", "*")]
        return [*steps, "*"] if steps[-1] == "**" else steps

    def matches(self, path: str) -> bool:
        """That very path, which ends in a slash if it is a folder. pathspec also matches all that is below it."""
        names = path.rstrip("/").split("/")
        if (self.glob.endswith("/") and not path.endswith("/")) or not fnmatchcase(names[-1], self._steps[-1]):
            return False
        reached = {0}
        for step in self._steps:
            if step == "**":
                reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], step)}
        return len(names) in reached

    def reaches(self, path: str) -> bool:
        """The path, or a folder that it is in."""
        return any(map(self.matches, way_to(path)))

    def example(self, filling: str = "x") -> str:
        """A path that it matches, with `filling` for each `*` of its last name."""
        *folders, name = (_WILDCARD.sub(_one_character, step) for step in self._steps if step != "**")
        path = "/".join([*(folder.replace("*", "x") for folder in folders), name.replace("*", filling)])
        return f"{path}/" if self.glob.endswith("/") else path


def _one_character(wildcard: re.Match[str]) -> str:
    return next((sign for sign in f"x0{wildcard[0][1:]}" if fnmatchcase(sign, wildcard[0])), "_")


def read_pattern(line: str, form: Format) -> Pattern | None:
    """None for a comment or a blank line."""
    if not line.strip() or line.startswith("#"):
        return None
    if form == "ignore":
        return Pattern(line.rstrip().removeprefix("!"), ((IGNORED, "no" if line.startswith("!") else "yes"),))
    match = _ATTRIBUTES.match(line)
    if not match or match[1].startswith("#"):
        return None
    given = (each for word in match[2].split() for each in (_BINARY if word == "binary" else [word]))
    return Pattern(match[1].strip('"'), tuple((each.lstrip("-!").partition("=")[0], each) for each in given))


def way_to(path: str) -> Iterator[str]:
    """The folders that the path is in, from the top, and then itself."""
    yield from (path[: slash.end()] for slash in re.finditer("/(?=.)", path))
    yield path


def decisions(patterns: Sequence[Pattern], path: str, form: Format) -> dict[str, tuple[str, Pattern]]:
    """Each thing that is decided of the path, with its value and the line that has the last word."""
    found: dict[str, tuple[str, Pattern]] = {}
    for step in way_to(path) if form == "ignore" else [path]:
        found = {name: (value, one) for one in patterns if one.matches(step) for name, value in one.settings}
        if form == "ignore" and found and found[IGNORED][0] == "yes":
            break  # nothing in an ignored folder can be excepted
    return found
