"""For one rendered file: the edits of the template that would give it some of the project's changes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise

from syncer.backflow.generalise import Dialect, Expression, Vocabulary, rendered
from syncer.backflow.refusal import MOVED_ON, Refused
from syncer.backflow.rewrite import Replacement, Rewriter
from syncer.backflow.source import Source, SourceEdit
from syncer.backflow.trace import Trace
from syncer.changes.change import Change
from syncer.changes.comparison import Comparison
from syncer.changes.selection import with_only
from syncer.diff import hunks
from syncer.disk import File
from syncer.formats.document import Rule, ScopeError
from syncer.formats.documents import read_document
from syncer.formats.registry import format_of
from syncer.merge.text import merge_text
from syncer.text import lines
from syncer.upstream.recipe import Render


@dataclass
class Patch:
    """Edits within sources, and whole ones to write or delete. Equal edits from two files or loop turns are one."""

    edits: dict[tuple[SourceEdit, int], None] = field(default_factory=dict)
    files: dict[str, File | None] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    """`wanted` is what the file must render as, with the patch. None: there must be no such file."""

    path: str
    changes: list[Change]
    patch: Patch
    wanted: bytes | None


def joined(jobs: Iterable[Job]) -> Patch:
    patch = Patch()
    for job in jobs:
        patch.edits |= job.patch.edits
        patch.files |= job.patch.files
    return patch


def wanted_text(comparison: Comparison, head: str, changes: Sequence[Change]) -> str:
    """The head with exactly these changes, each in its own scope and in the template's formatting."""
    merged = merge_text(comparison.path, comparison.base.text, head, _on_base(comparison, changes))
    if merged.outcome == "conflict":
        raise Refused(MOVED_ON)
    return merged.text


def _on_base(comparison: Comparison, changes: Sequence[Change]) -> str:
    if whole := next((change for change in changes if change.kind == "rewritten"), None):
        return whole.added
    own_texts = ((change, comparison.differences[change.id].new) for change in changes)
    wordings = {change.id: change.added for change, rule in own_texts if rule and rule.text != change.added}
    try:
        return with_only(comparison, [change.id for change in changes], wordings)
    except ScopeError as error:
        raise Refused(f"{error}; share that change too, or make this one in the template itself") from error


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


class EditedFile:
    def __init__(self, path: str, trace: Trace, sources: Mapping[str, Source], vocabulary: Vocabulary) -> None:
        self.path, self.trace = path, trace
        self._has_final_newline = not trace.text or trace.text.endswith("\n")
        self.body = trace.text if self._has_final_newline else f"{trace.text}\n"
        self._rewriter = Rewriter(path, trace, sources, vocabulary)
        self._lines = lines(trace.text)
        self._offsets = list(accumulate(map(len, self._lines), initial=0))

    def job(self, changes: list[Change], wanted: str) -> Job:
        """The final newline stays as the template has it."""
        wanted = wanted if self._has_final_newline else wanted.removesuffix("\n")
        patch, seen = Patch(), Counter[object]()
        for span, edit in self._rewriter.edits(list(self._replacements(wanted))):
            seen[span, edit] += 1
            patch.edits[edit, seen[span, edit]] = None
        return Job(self.path, changes, patch, _encoded(wanted))

    def _replacements(self, wanted: str) -> Iterator[Replacement]:
        """New text is cut where it passes from one scope to another, since the two may be in different branches."""
        new = lines(wanted)
        changed = hunks(self._lines, new)
        can_be_cut = any(hunk.new_end - hunk.new_start > 1 for hunk in changed)
        document = read_document(format_of(self.path), wanted, self.path) if can_be_cut else None
        starts = {rule.start: rule for rule in reversed(document.rules if document else ())}
        for hunk in changed:
            start, end = self._offsets[hunk.start], self._offsets[hunk.end]
            cuts = [hunk.new_start, *_changes_of_scope(starts, hunk.new_start, hunk.new_end), hunk.new_end]
            for first, last in pairwise(cuts):
                yield Replacement(start, end, "".join(new[first:last]))
                start = end


def _changes_of_scope(starts: Mapping[int, Rule], first: int, last: int) -> Iterator[int]:
    """The lines in between at which a rule starts, with its gap, that stands under less than those before it."""
    depth = None
    for line in range(first, last):
        if rule := starts.get(line):
            own = len(rule.ancestors())
            if depth is not None and own < depth:
                yield line - rule.gap.count("\n")
            depth = own if depth is None else min(depth, own)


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
    if not change.added:
        return Job(path, [change], Patch(files={source: ours}), ours.data)
    text = change.added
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
