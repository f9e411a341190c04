"""For one rendered file: the edits of the template that would give it some of the project's changes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate

from syncer.backflow.generalise import Dialect, Expression, Vocabulary, rendered
from syncer.backflow.rebase import splices_between
from syncer.backflow.refusal import Refused
from syncer.backflow.rewrite import Replacement, Rewriter
from syncer.backflow.source import Source, SourceEdit
from syncer.backflow.trace import Trace
from syncer.changes.change import Change, apply_changes, splices_of
from syncer.disk import File
from syncer.text import lines
from syncer.upstream.recipe import Render


@dataclass
class Patch:
    """Edits within sources, and whole ones to write or delete. Equal edits from two files or loop turns are one."""

    edits: dict[tuple[SourceEdit, int], None] = field(default_factory=dict)
    files: dict[str, File | None] = field(default_factory=dict)

    def include(self, other: "Patch") -> "Patch":
        self.edits |= other.edits
        self.files |= other.files
        return self


@dataclass(frozen=True)
class Job:
    """`wanted` is what the file must render as, with the patch. None: there must be no such file."""

    path: str
    changes: list[Change]
    patch: Patch
    wanted: bytes | None


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class EditedFile:
    def __init__(
        self, path: str, trace: Trace, sources: Mapping[str, Source], vocabulary: Vocabulary, final_newline: bool
    ) -> None:
        self.path, self.trace, self._final_newline = path, trace, final_newline
        self.body = trace.text + "\n" * (bool(trace.text) and not trace.text.endswith("\n"))
        self._rewriter = Rewriter(path, trace, sources, vocabulary)
        self._lines = lines(trace.text)
        self._offsets = list(accumulate(map(len, self._lines), initial=0))

    def job(self, changes: list[Change]) -> Job:
        wanted = apply_changes(self.body, changes)
        wanted = wanted if self._final_newline else wanted.removesuffix("\n")
        splices = splices_of(self._lines, changes)
        if any(change.strict_json for change in changes) or self.body != self.trace.text or not self._final_newline:
            splices = list(splices_between(self._lines, lines(wanted)))  # commas and the last newline moved too
        joined: list[tuple[object, Replacement]] = []
        owners = {(splice.start, splice.at): change.id for change in changes for splice in change.splices}
        for splice in splices:
            owner = owners.get((splice.start, splice.at))
            one = Replacement(self._offsets[splice.start], self._offsets[splice.end], "".join(splice.added))
            if joined and joined[-1][0] == owner and joined[-1][1].end == one.start:  # a section is placed as a whole
                earlier = joined.pop()[1]
                one = Replacement(earlier.start, one.end, earlier.text + one.text)
            joined.append((owner, one))
        patch, seen = Patch(), Counter[object]()
        for span, edit in self._rewriter.edits([one for _, one in joined]):
            seen[span, edit] += 1
            patch.edits[edit, seen[span, edit]] = None
        return Job(self.path, changes, patch, _encoded(wanted))


def whole_file_job(path: str, change: Change, ours: File | None, head: Render, vocabulary: Vocabulary) -> Job:
    """A file that is new, deleted, or replaced because it is not text."""
    if ours and ours.link:
        raise Refused("it is a symbolic link; add it to the template by hand")
    source = head.sources.get(path)
    if change.kind != "new" and (source is None or Counter(head.sources.values())[source] > 1):
        raise Refused("a task or a loop of the template makes this file; change that in the template itself")
    if ours is None:
        return Job(path, [change], Patch(files={source or "": None}), None)
    dialect, suffix = Dialect(head.syntax.envops), head.syntax.suffix
    source = source or _new_source(path, head, vocabulary, dialect)
    if not change.splices:
        return Job(path, [change], Patch(files={source: ours}), ours.data)
    text = apply_changes("", [change])
    parts = vocabulary.split(text)
    if source.endswith(suffix) or any(isinstance(part, Expression) for part in parts):
        source, content = source + suffix, Source("", dialect).edited([SourceEdit(source, 0, parts=tuple(parts))])[0]
    else:
        content = rendered(parts)
    if source.lower().endswith((".bat", ".cmd")):  # here CRLF is not a matter of taste
        content = content.replace("\n", "\r\n")
    return Job(path, [change], Patch(files={source: replace(ours, data=_encoded(content))}), _encoded(text))


def _new_source(path: str, head: Render, vocabulary: Vocabulary, dialect: Dialect) -> str:
    """In the source folder of its neighbours, whose name may be templated."""
    own, root = path.split("/"), head.syntax.subdirectory
    folders: list[str] = []
    for other, source in sorted(head.sources.items(), key=lambda entry: len(entry[1])):
        theirs, spelled = other.split("/")[:-1], source.removeprefix(root).split("/")[:-1]
        depth = max(n for n in range(min(len(theirs) + 1, len(own))) if theirs[:n] == own[:n])
        if depth > len(folders) and len(theirs) == len(spelled) and "yield" not in "".join(spelled[:depth]):
            folders = spelled[:depth]
    rest = [dialect.source(vocabulary.split(name)) for name in own[len(folders) :]]
    if any("|" in name for name in rest):
        raise Refused("its name holds an answer in another spelling, and Windows cannot have `|` in a name; rename it")
    return root + "/".join(folders + rest)
