"""The lines of a text that hold a secret, hidden characters, or one machine's path."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from syncer.hazards.cues import CuedText

_FALSE_ALARM_MARK = re.compile(r"pragma: ?allowlist[ -]secret")
_SHOWN_CODE_POINTS = 8
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]+"
)
_BLACK_FLAG = "\U0001f3f4"
# The only tag sequences that Unicode recommends. Any other could spell a message behind a flag.
_FLAG_TAGS = {"".join(chr(0xE0000 + ord(c)) for c in f"{region}\x7f") for region in ("gbeng", "gbsct", "gbwls")}
_JOINING_SCRIPTS = ("\u0600", "\u109f")  # Arabic to Myanmar, by way of the Indic scripts

_URL = r"\b(?!file:)[a-z][a-z0-9+.-]{1,20}://[^\s<>\"'`)\]\u3000-\u303f\uff00-\uff65]*"
# Not the tail of a relative path, a variable or a pattern. Chinese runs straight into a path, so only ASCII counts.
_START = r"(?:(?<![A-Za-z0-9_.~/\\}%)\]-])|(?<=file://)|(?<=\\n)|(?<=\s-[A-Za-z])|(?<=^-)|(?<=:-)|(?<=\(/))"
_SEPARATOR = r"(?:\\{1,4}|/)"
_NOBODY = r"(?i:user(?:[-_]?name)?|name|you|your[-_]?(?:user)?(?:name)?|shared|public|default|linuxbrew)"
_SOMEBODY = rf"(?!{_NOBODY}(?![\w.-]))\w"
_HOME = (
    rf"(?:(?:/var|/usr|/export|/System/Volumes/Data)?/home|/Users|(?:/mnt|/cygdrive)?/[a-z]/[Uu]sers)/{_SOMEBODY}"
    rf"|(?:/var)?/root/|/?[A-Za-z]:{_SEPARATOR}(?i:users|documents and settings){_SEPARATOR}{_SOMEBODY}"
    rf"|\\\\wsl[\w$.]{{1,12}}\\[\w.-]{{1,40}}\\home\\{_SOMEBODY}"
)
_MACHINE_FOLDERS = (
    "Applications Library Users Volumes code cygdrive data data1 data2 etc export gpfs home lustre media mnt nfs nix "
    "opt private root run scratch snap srv storage tmp usr var work workspace workspaces"
)
_DRIVE_OR_SHARE = (
    rf"/?[A-Za-z]:{_SEPARATOR}(?:\w\w|\w{_SEPARATOR}|[^\x00-\x7f])|\\{{2,4}}\w[\w.$-]{{1,60}}\\{{1,2}}\w[\w$]"
)
_ABSOLUTE = rf"(?!/usr/bin/env\b)/(?:{_MACHINE_FOLDERS.replace(' ', '|')})/[\w.]|{_DRIVE_OR_SHARE}"
_DISK = rf"/(?:Volumes|media|run/media|cygdrive|mnt/[a-z]|data\d|gpfs|lustre|nfs|scratch)/[\w.]|{_DRIVE_OR_SHARE}"
_EVERYBODYS = (  # the homes in containers' images, and Windows' own folders
    r"/root/|/home/(?:node|vscode|runner|app|appuser|jovyan|nonroot|codespace|gitpod)(?![\w.-])"
    rf"|/?[Cc]:{_SEPARATOR}(?i:program files|programdata|windows)\b"
)
# An address is matched only to be stepped over. A pull needs none of these, so they are not compiled yet.
_HOME_PATH = rf"{_URL}|{_START}(?P<path>{_HOME})"
_ABSOLUTE_PATH = rf"{_URL}|{_START}(?P<path>{_HOME}|{_ABSOLUTE})"
_MACHINE_PATH = rf"{_URL}|{_START}(?!{_EVERYBODYS})(?P<path>{_HOME}|{_DISK})"


@dataclass(frozen=True)
class Hazard:
    """`line` counts from 1. `what` completes "this line holds ..." and never quotes a secret or a path."""

    line: int
    what: str


def secrets(text: str) -> list[Hazard]:
    """Keys, tokens and passwords: at most one hazard a line. A mark on the line excuses what may be a false alarm."""
    from syncer.hazards.secrets import find_secrets

    if not (places := find_secrets(text)):
        return []
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    found: dict[int, str] = {}
    for secret in places:
        line = bisect_right(starts, secret.start)
        if secret.certain or not _FALSE_ALARM_MARK.search(lines[line - 1]):
            found.setdefault(line, secret.what)
    return [Hazard(line, what) for line, what in found.items()]


def hidden_text(text: str) -> list[Hazard]:
    """Characters that an agent reads and a reviewer cannot see: at most one hazard a line."""
    runs = (run for run in _INVISIBLE.finditer(text) if not _is_spelling(run))
    return [Hazard(line, _escaped("".join(found))) for line, found in _by_line(text, runs).items()]


def home_paths(text: str) -> list[Hazard]:
    """Paths in somebody's home folder."""
    return _paths(text, _HOME_PATH, "a path in somebody's home folder")


def absolute_paths(text: str) -> list[Hazard]:
    """Absolute paths that may not exist on the next machine."""
    return _paths(text, _ABSOLUTE_PATH, "an absolute path")


def machine_paths(text: str) -> list[Hazard]:
    """Paths in a person's home or on one machine's disks, and not those that every system or container has."""
    return _paths(text, _MACHINE_PATH, "a path of one machine")


def _paths(text: str, pattern: str, what: str) -> list[Hazard]:
    found = (match for match in CuedText(text).matches("/|\\", f"(?m){pattern}") if match["path"])
    return [Hazard(line, what) for line in _by_line(text, found)]


def _by_line(text: str, matches: Iterable[re.Match[str]]) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    line, position = 1, 0
    for match in matches:
        line += text.count("\n", position, match.start())
        position = match.start()
        found.setdefault(line, []).append(match[0])
    return found


def _is_spelling(run: re.Match[str]) -> bool:
    """Whether the invisible characters only shape the visible ones beside them."""
    hidden, text = run[0], run.string
    if run.start() == 0:
        return hidden == "\ufeff"
    before, after = text[run.start() - 1], text[run.end() : run.end() + 1]
    if hidden in ("\ufe0e", "\ufe0f"):
        return _is_emoji(before) or (before in "#*0123456789" and after == "\u20e3")
    if hidden in ("\u200d", "\ufe0f\u200d") and _is_emoji(before) and _is_emoji(after):
        return True
    if hidden in ("\u200c", "\u200d"):
        return _JOINING_SCRIPTS[0] <= before <= _JOINING_SCRIPTS[1]
    return before == _BLACK_FLAG and hidden in _FLAG_TAGS


def _is_emoji(character: str) -> bool:
    if character.isascii():
        return False
    return (
        "\U0001f000" <= character <= "\U0001faff"  # also those newer than this Python's tables
        or unicodedata.category(character).startswith("S")
        or character in "‼⁉ℹ〰〽"
    )


def _escaped(hidden: str) -> str:
    shown = " ".join(f"U+{ord(character):04X}" for character in hidden[:_SHOWN_CODE_POINTS])
    rest = len(hidden) - _SHOWN_CODE_POINTS
    return f"hidden characters ({shown} and {rest} more)" if rest > 0 else f"hidden characters ({shown})"
