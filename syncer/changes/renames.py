"""Tell a renamed file by its content."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from syncer.formats.registry import is_markdown

_PIECE_END = re.compile(rb"\n[ \t\r]*+(?:\n|[-*+] |\d+[.)] |(?=[#|]))|\.\s|\xe3\x80\x82")
_FORMATTING = b" \t\r\n*_\\-+#=|"
_ALIKE = 0.5
_ALIKE_WITH_SAME_NAME = 0.25
_COMMON = 20  # a line that stands in more files than this tells nothing, and would make the search quadratic


def distinct_lines(data: bytes) -> set[bytes]:
    return {line.strip() for line in data.removeprefix(b"\xef\xbb\xbf").splitlines()} - {b""}


def distinct_pieces(path: str, data: bytes) -> set[bytes]:
    """Its lines; of Markdown, its sentences without the marks and spaces that a formatter changes."""
    if not is_markdown(path):
        return distinct_lines(data)
    pieces = _PIECE_END.split(b"\n" + data.removeprefix(b"\xef\xbb\xbf"))
    return {piece.translate(None, _FORMATTING) for piece in pieces} - {b""}


def match_renames(gone: Mapping[str, bytes], appeared: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    """Old name to new name, the most alike first. A file with two equally good matches gets neither."""
    sizes = {}
    holders: defaultdict[bytes, list[str]] = defaultdict(list)
    twins: defaultdict[bytes, list[str]] = defaultdict(list)
    for old, data in gone.items():
        own = distinct_pieces(old, data)
        sizes[old] = sum(map(len, own))
        twins[data].append(old)
        for line in own:
            holders[line].append(old)
    candidates: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    for new, data in appeared if gone else ():
        own = distinct_pieces(new, data)
        size = sum(map(len, own))
        shared: Counter[str] = Counter()
        for line in own & holders.keys():
            shared.update(dict.fromkeys(holders[line], len(line)) if len(holders[line]) <= _COMMON else {})
        for old in {*shared, *(twins.get(data, [])[:_COMMON] if own else [])}:
            alike = 1.0 if gone[old] == data else 2 * shared[old] / (sizes[old] + size)
            same_name = PurePosixPath(old).name.casefold() == PurePosixPath(new).name.casefold()
            if alike >= (_ALIKE_WITH_SAME_NAME if same_name else _ALIKE):
                candidates[old].append((alike + same_name / 4, new))
    best = []
    for old, found in candidates.items():
        (score, new), *others = sorted(found, reverse=True)
        if not others or others[0][0] < score:
            best.append((score, old, new))
    return {old: new for new, old in {new: old for _, old, new in sorted(best)}.items()}
