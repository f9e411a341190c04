"""Merge ignore and attribute files by pattern. In both, a later line overrules an earlier one."""

from collections import Counter

from syncer.merge.order import interleave
from syncer.merge.regions import Region
from syncer.merge.result import Merged, Part, assemble
from syncer.merge.versions import Versions
from syncer.text import lines

_Line = tuple[str, int]  # its text, and which of the lines with that text it is


def merge_patterns(name: str, base: str, ours: str, theirs: str) -> Merged:
    merged = Versions.of(name, base, ours, theirs).merged(_by_pattern)
    if merged.outcome == "conflict":
        return merged
    text = lines(merged.text)
    once = _without_doubles(text, _counts(text) - (_counts(lines(ours)) | _counts(lines(theirs))))
    # Each side may have removed another copy of a pattern that the base had twice.
    lost = {*lines(theirs)} - {*text}
    once += [line for line in dict.fromkeys(lines(ours)) if line in lost and _is_pattern(line)]
    return merged if "".join(once) == merged.text else assemble(once, blended=True)


def _counts(text: list[str]) -> Counter[str]:
    return Counter(" ".join(line.split()) for line in text)


def _numbered(text: list[str]) -> dict[_Line, str]:
    seen: Counter[str] = Counter()
    numbered = {}
    for line, following in zip(text, [*text[1:], ""], strict=False):
        # A blank line goes with what it opens.
        mark = " ".join(line.split()) or f" {following.strip()}"
        seen[mark] += 1
        numbered[mark, seen[mark]] = line
    return numbered


def _is_pattern(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def _by_pattern(versions: Versions, clash: Region) -> list[Part]:
    old, mine, new = map(_numbered, (versions.base.lines[clash.start : clash.end], *versions.views(clash)))
    our_own, their_own = (
        [text for line, text in side.items() if line not in old and line not in other and _is_pattern(text)]
        for side, other in ((mine, new), (new, mine))
    )
    is_attributes = versions.base.name.lower().endswith("attributes")
    if _disagree(our_own, their_own, is_attributes=is_attributes):
        return list(versions.conflict(clash))
    # Where the order matters, the project's lines come last and so hold.
    is_overruling = is_attributes or any(line.startswith("!") for line in our_own)
    first, second = (new, mine) if is_overruling else (mine, new)
    known = new | mine
    order = interleave(list(first), list(second), old, {line for line in known if not _is_pattern(known[line])})
    return [known[line] for line in order if line not in old or (line in mine and line in new)]


def _disagree(ours: list[str], theirs: list[str], *, is_attributes: bool) -> bool:
    mine, new = (_settings(side, is_attributes=is_attributes) for side in (ours, theirs))
    return any(new.get(subject, setting) != setting for subject, setting in mine.items())


def _settings(text: list[str], *, is_attributes: bool) -> dict[tuple[str, str], str]:
    """What the lines say of each pattern: whether it is ignored, or the value of each attribute."""
    if not is_attributes:
        return {(line.strip().removeprefix("!"), ""): line.strip() for line in text}
    rows = (line.split() for line in text)
    return {(pattern, each.lstrip("-!").partition("=")[0]): each for pattern, *given in rows for each in given}


def _without_doubles(text: list[str], surplus: Counter[str]) -> list[str]:
    """Drop the earlier copy of a pattern that the merge has doubled: the later one decides anyway."""
    kept: list[str] = []
    skip_blank = False
    for at, line in enumerate(text):
        mark = " ".join(line.split())
        if _is_pattern(line) and surplus[mark] > 0:
            surplus[mark] -= 1
            is_last_of_group = at + 1 == len(text) or not text[at + 1].strip()
            while is_last_of_group and kept and kept[-1].startswith("#") and surplus[" ".join(kept[-1].split())] > 0:
                surplus[" ".join(kept.pop().split())] -= 1
            skip_blank = not kept or not kept[-1].strip()
        else:
            if mark or not skip_blank:
                kept.append(line)
            skip_blank = False
    return kept
