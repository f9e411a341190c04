"""Search a template's history for the versions that some text most likely came from, without rendering any."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from syncer.changes.renames import distinct_lines
from syncer.upstream.mirror import Mirror

_JINJA = re.compile(rb"\{[{%#]|\[[\[%]")
_RELATED = 0.3  # the share of a source's lines that the text must have, in some version, for the source to count
_BATCH = 200
_MOST_COMPARISONS = 40_000


class _Commit(NamedTuple):
    hash: str
    parent: str | None
    changed: list[tuple[str, str, str]]  # path, old blob, new blob


def has_jinja(source: bytes) -> bool:
    return bool(_JINJA.search(source))


def distance(rendered: set[bytes], actual: set[bytes]) -> float:
    """A line that the project lacks weighs double: taken for the project's deletion, it would never arrive."""
    missing, extra = rendered - actual, actual - rendered
    edited = 0
    if 0 < len(missing) * len(extra) <= _MOST_COMPARISONS:
        from syncer.likeness import is_an_edited_line

        unpaired = sorted(extra)
        for line in sorted(missing):
            grown = line.rstrip(b".") if len(line) > 12 else b"\0"
            if partner := next((own for own in unpaired if is_an_edited_line(line, own) or grown in own), None):
                unpaired.remove(partner)
                edited += 1
    return 2 * (len(missing) - edited) + len(extra) - edited / 10


class SourceHistory:
    """The default branch, the tags and `also`, or `only` that. Other branches may be proposals: projects' edits."""

    def __init__(self, mirror: Mirror, also: str | None = None, *, only: bool = False) -> None:
        self._mirror = mirror
        self._tagged = set(mirror.refs.tags.values())
        tips = [tip for tip in ((also,) if only else ("--tags", mirror.refs.head, also)) if tip]
        options = ("--topo-order", "--reverse", "--root", "--diff-merges=first-parent", "--no-renames", "--no-abbrev")
        log = mirror.text("log", *options, "--raw", "-z", "--format=%x01%H %P", *tips)
        self._commits = [_parse(entry) for entry in log.split("\x01")[1:]]
        self._paths: defaultdict[str, set[str]] = defaultdict(set)
        for commit in self._commits:
            for path, _, blob in commit.changed:
                self._paths[blob].add(path)
        self._sizes: dict[str, int] = {}
        self._telling: list[_Commit] = []
        self._holders: defaultdict[bytes, list[str]] = defaultdict(list)

    def file_names(self) -> set[str]:
        """Every name that a rendered file may have had, as far as the sources' names tell."""
        names = {path.rpartition("/")[2] for paths in self._paths.values() for path in paths}
        return {word for name in names for word in (name, *re.findall(r"[^{}%\[\]\s]+", name.removesuffix(".jinja")))}

    def read_sources(self, wanted: set[bytes]) -> None:
        """Note which versions of which sources hold each of the wanted lines. Call this before `likely`."""
        blobs = list(self._paths)
        self._holders.clear()
        for start in range(0, len(blobs), _BATCH):
            batch = blobs[start : start + _BATCH]
            for blob, data in zip(batch, self._mirror.git.blobs(batch), strict=True):
                literal = distinct_lines(data or b"")
                if has_jinja(data or b""):
                    literal = {line for line in literal if line in wanted or not has_jinja(line)}
                self._sizes[blob] = len(literal)
                for line in literal & wanted:
                    self._holders[line].append(blob)
        holding = {blob for blobs in self._holders.values() for blob in blobs}
        self._telling = self._touching({path for blob in holding for path in self._paths[blob]})

    def _touching(self, paths: set[str]) -> list[_Commit]:
        """The history without the commits that neither touch one of the paths nor have a tag."""
        kept = []
        nearest: dict[str | None, str | None] = {}
        for commit in self._commits:
            changed = [entry for entry in commit.changed if entry[0] in paths]
            nearest[commit.hash] = nearest.get(commit.parent)
            if changed or commit.hash in self._tagged:
                kept.append(_Commit(commit.hash, nearest[commit.hash], changed))
                nearest[commit.hash] = commit.hash
        return kept

    def likely(self, text: Iterable[bytes], count: int) -> list[str]:
        """The commits whose sources fit the lines best, oldest first."""
        matched = Counter(blob for line in text for blob in self._holders.get(line, ()))
        fitting = (blob for blob, found in matched.items() if found >= _RELATED * self._sizes[blob])
        related = {path for blob in fitting for path in self._paths[blob]}

        def fit(blob: str) -> int:
            return 3 * matched[blob] - 2 * self._sizes.get(blob, 0)

        scores: dict[str | None, int] = {}
        ranked = []
        for age, commit in enumerate(self._telling):
            touched = [(old, new) for path, old, new in commit.changed if path in related]
            scores[commit.hash] = scores.get(commit.parent, 0) + sum(fit(new) - fit(old) for old, new in touched)
            if touched or (commit.hash in self._tagged and related):
                ranked.append((-scores[commit.hash], not touched, age, commit.hash))
        best = sorted(ranked)[:count]
        return [commit for *_, commit in sorted(best, key=lambda entry: entry[2])]

    def oldest(self) -> list[str]:
        return [commit.hash for commit in self._commits[:1]]


def _parse(entry: str) -> _Commit:
    heading, *fields = entry.split("\0")
    own, *parents = heading.split()
    pairs = zip(fields[0::2], fields[1::2], strict=False)
    changed = [(path, *details.split()[2:4]) for details, path in pairs]
    return _Commit(own, next(iter(parents), None), [(path, old, new) for path, old, new in changed])
