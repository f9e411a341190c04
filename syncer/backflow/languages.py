"""Carry a proposal over to the template's other languages, by rendering each and editing its sources in turn."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from syncer.backflow.candidates import Candidate
from syncer.backflow.generalise import Comment, Vocabulary
from syncer.backflow.jobs import EditedFile, Job, whole_file_job
from syncer.backflow.refusal import Refused
from syncer.backflow.sections import LIST_MARKER, in_other_words, pieces_of, written
from syncer.backflow.translations import OWED, OWED_SIGN
from syncer.backflow.workbench import Sources, Workbench
from syncer.changes.comparison import Comparison, Difference
from syncer.disk import File
from syncer.formats.document import Piece, Rule
from syncer.formats.markdown import read_markdown
from syncer.formats.registry import is_markdown
from syncer.likeness import words
from syncer.proposals.evidence import Merge
from syncer.text import decode, lines, text_of

_MARK = Comment(OWED, OWED_SIGN)
_NEW_MARK = Comment(f"new {OWED}", _MARK.value)  # until the marks of the lines that it replaces are gone


def with_marks(vocabulary: Vocabulary, mark: Comment = _MARK) -> Vocabulary:
    return Vocabulary([mark, *vocabulary.expressions.values()])


def without_marks(text: str) -> str:
    return text.replace(_MARK.value, "")


def _translated(rule: str, translation: str) -> str:
    """The rule in the translation's words, or else marked as owed before its first word. Code owes none."""
    if translation:
        return in_other_words(rule, translation)
    start = LIST_MARKER.match(rule)
    at = start.end() if start else 0
    word = re.search(r"[^\W_]", rule[at:])
    if not word or rule.startswith(("```", "~~~", "<!--"), at):
        return rule
    return rule[: at + word.start()] + _MARK.value + rule[at + word.start() :]


class Wordings:
    """The translations that were given for a proposal's rules."""

    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self._candidates = {tuple(words(one.change.added)): one for one in candidates}

    def given_for(self, rule: str) -> str:
        """Nothing for a rule that is refused: its translation may be the reason."""
        one = self._candidates.get(tuple(words(rule)))
        return one.translation if one and one.result == "proposed" else ""

    def translated(self, rule: str) -> str:
        return _translated(rule, self.given_for(rule))


def carried_over(job: Job, own: Workbench, other: Workbench, vocabulary: Vocabulary, wordings: Wordings) -> Sources:
    """The sources that give the other language what the job gives this one. `other` sees the job as done."""
    path, before, theirs = job.path, own.head.files.get(job.path), other.head.files.get(job.path)
    if job.wanted is None or (before is None) != (theirs is None):
        return {}
    if before is None or theirs is None:
        return _proved(_new_file(job, other, with_marks(vocabulary)), other)
    old, new, text = text_of(before, path), text_of(File(job.wanted), path), text_of(theirs, path)
    if old is None or new is None or text is None:
        return {}
    is_prose = is_markdown(path) and job.changes[0].kind == "edit"
    if not is_prose and text != old:
        return {}
    if path not in (traces := other.traces([path])):
        raise Refused("its text there cannot be traced to a source")
    if is_prose:
        new = _Counterpart(Comparison(path, old, new), text, wordings, _owed_lines(own), _owed_lines(other)).text()
        _refuse_printed_answers(old, text, new, own, vocabulary)
    file = EditedFile(path, traces[path], other.tracer.sources, with_marks(vocabulary, _NEW_MARK))
    return _proved(file.job(job.changes, new), other) if new != text else {}


def _refuse_printed_answers(own: str, before: str, after: str, bench: Workbench, vocabulary: Vocabulary) -> None:
    """A heading of the template's that comes along as rendered may hold an answer that does not become a variable."""
    had, template_lines = set(lines(before)), {line.strip() for line in lines(own)}
    copied = [line for line in lines(without_marks(after)) if line not in had and line.strip() in template_lines]
    literal = "".join(part for line in copied for part in vocabulary.split(line) if isinstance(part, str))
    free = (one.value for one in bench.head.variables.values() if isinstance(one.value, str) and not one.choices)
    if any(value.strip() and value.casefold() in literal.casefold() for value in free):
        raise Refused("that language's sections differ from this one's")


def _new_file(job: Job, other: Workbench, vocabulary: Vocabulary) -> Job:
    (change,) = job.changes
    owes = is_markdown(job.path) and change.added
    marked = replace(change, added=change.added + _MARK.value) if owes else change
    ours = other.incoming.baseline.ours_or_new(change.path)
    return whole_file_job(job.path, marked, ours, other.head, vocabulary)


def _proved(job: Job, bench: Workbench) -> Sources:
    files = bench.sources_with(job.patch)
    with bench.holding(files):
        found = bench.render().files.get(job.path)
    if not found or not bench.same(job.path, found.data, (job.wanted or b"").replace(_MARK.value.encode(), b"")):
        raise Refused("rendering that language's edited source does not give this change and nothing else")
    new, mark = (bench.tracer.dialect.source([comment]).encode() for comment in (_NEW_MARK, _MARK))
    paid = without_paid_marks(files, bench).items()
    return {source: file and replace(file, data=file.data.replace(new, mark)) for source, file in paid}


def _owed_lines(bench: Workbench) -> Merge:
    """The lines of the traced sources that are marked."""
    mark = bench.tracer.dialect.source([_MARK])
    marked = (line for source in bench.tracer.sources.values() for line in source.text.split("\n") if mark in line)
    return Merge(line.replace(mark, "") for line in marked)


def without_paid_marks(files: Sources, bench: Workbench) -> Sources:
    """Whoever rewords a rule that was owed has translated it."""
    dialect = bench.tracer.dialect
    mark, paid = dialect.source([_MARK]), dict(files)
    spent = re.compile(re.escape(mark) + (r"\n?" if dialect.env.trim_blocks else ""))
    for source, file in files.items():
        if file and (original := bench.original(source)) and mark.encode() in original.data:
            had, text = set(decode(original.data, source).body.splitlines(True)), decode(file.data, source)
            body = "".join(line if line in had else spent.sub("", line, 1) for line in text.body.splitlines(True))
            paid[source] = replace(file, data=text.encode(body))
    return paid


def _parallel(own: Rule, other: Rule) -> Iterator[tuple[Rule, Rule]]:
    """Rules are each other's translations where they stand alike: all of a scope's, or else its sections."""
    yield own, other
    ours, theirs = own.children, other.children
    if [rule.kind for rule in ours] != [rule.kind for rule in theirs]:
        ours, theirs = ([rule for rule in side if rule.kind == "heading"] for side in (ours, theirs))
    if len(ours) == len(theirs):
        for pair in zip(ours, theirs, strict=True):
            yield from _parallel(*pair)


class _Counterpart:
    """One file in the other language, taking the differences of this language's."""

    def __init__(self, own: Comparison, text: str, wordings: Wordings, owed: Merge, owed_there: Merge) -> None:
        self._own, self._wordings, self._owed, self._owed_there = own, wordings, owed, owed_there
        self._document = read_markdown(text, own.path)
        self._root = pieces_of(self._document.root)
        self._only_there = Counter(rule.key for rule in self._document.rules) - Counter(r.key for r in own.base.rules)
        pieces = {piece.rule: piece for piece in (self._root, *self._root.descendants())}
        self._pieces = {old: pieces[other] for old, other in _parallel(own.base.root, self._document.root)}
        self._pieces[own.ours.root] = self._root
        self._pieces |= {new: self._pieces[old] for new, old in own.origins.items() if old in self._pieces}

    def text(self) -> str:
        own = self._own
        # Where an untranslated rule goes and another comes, that is its translation, and no news to the original.
        paid = {name for name, one in own.differences.items() if one.old and self._owed.brought(one.old.text)}
        places = {own.place_of(name) for name in paid if not own.differences[name].new}
        news = [
            one
            for name, one in own.differences.items()
            if name not in paid and (one.old or own.place_of(name) not in places)
        ]
        changed = [self._take(difference) for difference in news]
        return written(self._root, self._document) if any(changed) else self._document.text

    def _take(self, difference: Difference) -> bool:
        old, new = difference.old, difference.new
        if old is None:
            return new is not None and self._add(new)
        piece = self._pieces.get(old)
        if piece is None or (new and new.wording in (old.wording, piece.rule.wording)):
            return False
        is_a_copy = piece.rule.wording == old.wording
        if is_a_copy and not new and not piece.children and old.parent:
            self._pieces[old.parent].children.remove(self._pieces.pop(old))
            return True
        translation = self._wordings.given_for(new.text) if new else ""
        text = new.text if new and is_a_copy else piece.rule.text
        if translation or not (new and is_a_copy) or self._owed_there.brought(piece.rule.text):
            text = _translated(text, translation)
        piece.rule = replace(piece.rule, text=text, wording="")
        return True

    def _add(self, rule: Rule) -> bool:
        """A fragment that both languages include has brought it already."""
        if self._only_there[rule.key]:
            return False
        self._piece(rule)
        return True

    def _piece(self, rule: Rule) -> Piece:
        """What the other language lacks of the rule's scope comes along."""
        if rule not in self._pieces:
            assert rule.parent
            siblings, own = self._piece(rule.parent).children, rule.parent.children
            above = own[: own.index(rule)]
            known = (siblings.index(piece) + 1 for piece in map(self._pieces.get, reversed(above)) if piece in siblings)
            at = next(known, len(siblings) if above else 0)
            text = self._wordings.translated(rule.text)
            self._pieces[rule] = Piece(replace(rule, text=text, wording="", children=[]), None, rule)
            siblings.insert(at, self._pieces[rule])
        return self._pieces[rule]
