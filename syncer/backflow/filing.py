"""The new rules that go to another section of the template than the one that they stand in here.

That is where the person asked for it, and where a rule stands under no heading or in the project's own section.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from operator import add

from syncer import likeness
from syncer.agents import MAIN_FILES
from syncer.backflow.fragments import LEARNED_HEADINGS, TOPIC_NAME, TOPICS_QUESTION, Fragments, topics_of
from syncer.backflow.refusal import Refused
from syncer.backflow.sections import find_section, is_independent, is_projects_section, may_have_section, split_heading
from syncer.changes.change import Change
from syncer.changes.comparison import Comparison
from syncer.disk import File
from syncer.formats.blocks import project_lines
from syncer.formats.document import Document, Rule
from syncer.formats.labels import Labels, limit_of
from syncer.formats.markdown import read_markdown
from syncer.formats.registry import is_markdown
from syncer.sync.evident import language_of
from syncer.sync.incoming import Incoming
from syncer.sync.survey import Tracked
from syncer.text import text_of


@dataclass(frozen=True)
class Target:
    """A section of the template."""

    path: str  # of the rendered file
    heading: str
    topic: str = ""
    in_fragment: bool = False
    subsection: str = ""  # of the fragment
    is_new: bool = False  # the template has no section with that heading


@dataclass(frozen=True, eq=False)
class Filing:
    target: Target
    path: str  # of the file that it stands in
    rule: Rule
    text: str  # the rule's, as it is sent
    carried: Sequence[Rule]  # what the rule keeps of its scope: a lead-in, a parent item, a table's head
    labels: Sequence[Rule]  # the lines above that seem to speak of it, and so must go too

    def notes(self, change: Change) -> list[str]:
        """For the preview."""
        path, heading, topic = self.target.path, self.target.heading, self.target.topic
        notes = [f"it is only for projects whose topics list {topic}"] if topic else []
        here = [name.casefold() for name in change.scope[: len(change.scope) - len(self.carried)]]
        if path != change.path or here[-1:] != [split_heading(heading)[1].casefold()]:
            notes.append(f'in the template it goes under "{heading}" in {path}; once merged, it moves there here too')
        return notes + ([f'"{heading}" is a new section of the template'] if self.target.is_new else [])

    @property
    def top(self) -> Rule:
        return (*self.carried, self.rule)[0]


def runs(filings: Iterable[Filing]) -> dict[Target, list[list[Filing]]]:
    """For each section, the rules that are written together, in their order."""
    found: defaultdict[Target, list[list[Filing]]] = defaultdict(list)
    for one in sorted(filings, key=lambda one: (one.path, one.rule.start)):
        own = found[one.target]
        if own and _belongs_to(own[-1], one):
            own[-1].append(one)
        else:
            own.append([one])
    return found


def _belongs_to(run: list[Filing], one: Filing) -> bool:
    """It stands under the same line or label, or comes next after something that depends on its place."""
    if one.top is run[-1].top or any(earlier.top in one.labels for earlier in run if one.labels):
        return True
    comes_next = one.top.previous is run[-1].rule and one.top.parent is run[-1].top.parent
    return comes_next and not is_independent(run[0].top) and one.top.kind != "heading"


def filed_text(run: Sequence[Filing], worded: Callable[[str], str] = str) -> str:
    """The rules under what they carry, each put through `worded`."""
    texts = {rule: rule.text for one in run for rule in (*one.carried, one.rule)}
    if label := next((label for one in run for label in one.labels if label not in texts), None):
        raise Refused(f"it stands under line {label.start + 1}, which would stay here; share that too, or move it out")
    gaps = ["", *(_gap(*neighbours) for neighbours in pairwise(texts))]
    read = read_markdown("".join(map(add, gaps, texts.values())), "The rule").rules
    if [len(rule.scope) for rule in read] != [sum(outer in texts for outer in rule.ancestors()) for rule in texts]:
        raise Refused("in another section it would stand under another line than here; share what is between them too")
    texts |= {one.rule: one.text for one in run}
    return "".join(map(add, gaps, map(worded, texts.values())))


def _gap(above: Rule, rule: Rule) -> str:
    """Where what stood between the two stays behind, a paragraph or a later step would run on."""
    return rule.gap if rule.previous is above or (is_independent(rule) and rule.kind != "heading") else "\n"


def new_rule(one: Tracked) -> Rule | None:
    """The change's rule, if it is prose that the base lacks."""
    if one.change.kind != "edit" or one.change.removed or not is_markdown(one.change.path):
        return None
    rule = one.baseline.compared(one.change.path).differences[one.change.id].new
    return rule if rule and rule.role == "rule" and rule.kind != "key" else None


def home_of(files: Mapping[str, File]) -> str | None:
    """The file with the rules for every session, or else the only document.

    Of those that agents load, it is the one with the project's block, or the fullest. The others lead to it.
    """
    loaded = {path: text_of(files[path], path) or "" for path in MAIN_FILES if path in files}
    if loaded:
        return max(loaded, key=lambda path: (bool(project_lines(loaded[path])), len(loaded[path])))
    prose = [path for path in files if is_markdown(path) and not path.lower().startswith(("readme", "changelog"))]
    return prose[0] if len(prose) == 1 else None


def file_with(heading: str, files: Mapping[str, File], preferred: Sequence[str | None]) -> str | None:
    """The file that has the section, or else the one that it is to stand in."""
    for name in filter(None, (heading, split_heading(heading)[0])):
        for path in dict.fromkeys([*filter(None, preferred), *sorted(files)]):
            text = text_of(files.get(path), path) if is_markdown(path) else None
            if text and may_have_section(text, name) and find_section(read_markdown(text, path), name):
                return path
    return None


class Filer:
    """Tells where rules go in one version of the template."""

    def __init__(self, head: Incoming) -> None:
        self._head, self._fragments = head, Fragments(head.baseline, head.version.commit)
        self._files = {path: file for path, file in head.render.files.items() if path not in head.render.owned}
        self._target, self._labels = cache(self._find_target), Labels()

    def filing_of(self, one: Tracked, text: str) -> Filing | None:
        """None for a change that keeps its scope. `text` is its wording for the template."""
        rule, record = new_rule(one), one.record
        if rule is None:
            return None
        comparison = one.baseline.compared(one.change.path)
        under, topic = (record.under, record.topic) if record else ("", "")
        carried = self._carried(rule, comparison, under, topic)
        if carried is None:
            return None
        if changed := next((s for s in carried if comparison.origins.get(s, s).wording != s.wording), None):
            raise Refused(f"it stands under line {changed.start + 1}, which you have reworded; move it out from there")
        labels = [label for label in self._labels.of(rule) if not _explains_own_section(label, comparison)]
        target = self._target(self._head.new_name(one.change.path), under, topic)
        if target.path != self._head.new_name(one.change.path) and (limit := limit_of(comparison.ours)):
            raise Refused(
                f"line {limit.start + 1} says where it applies, and would not in {target.path}; name a section of its "
                "own file with --under alone, or write it anew with -m"
            )
        return Filing(target, one.change.path, rule, text, carried, labels)

    def _carried(self, rule: Rule, comparison: Comparison, under: str, topic: str) -> list[Rule] | None:
        """The part of its scope that goes with the rule to another section. None if it stays in its own."""
        outer, fragments = rule.ancestors(), self._fragments
        left = [at for at, scope in enumerate(outer) if _is_left_behind(scope, comparison, fragments)]
        if topic:  # it names who gets the rule, and is no other scope
            collections = {fragments.heading(name) for name in ("", topic, *topics_of(self._head.render))}
            left += [at for at, scope in enumerate(outer) if scope.kind == "heading" and scope.name in collections]
        inner = outer[max(left, default=-1) + 1 :]
        if under:
            return [scope for scope in inner if scope.kind != "heading" or _turns_around(scope.name, under)]
        return inner if left or topic or (_is_loose(rule, comparison) and fragments.exist) else None

    def _find_target(self, here: str, under: str, topic: str) -> Target:
        files, fragments = self._files, self._fragments
        home, (outer, inner) = home_of(files), split_heading(under)
        if topic:
            _require_topics(topic, self._head, fragments)
            return Target(home or here, fragments.heading(topic), topic, in_fragment=True)
        if fragments.exist and (outer or under).casefold() in ("", fragments.heading().casefold()):
            heading, subsection = (under, inner) if outer else (fragments.heading(), "")
            return Target(home or here, heading, in_fragment=True, subsection=subsection)
        heading = under or learned_heading(files.get(here, File(b"")), here, fragments)
        path = file_with(heading, files, [here, home]) or here
        found = _open_section(read_markdown(text_of(files.get(path), path) or "", path), heading)
        return Target(path, found.name if found and not outer else heading, is_new=not found)


def _is_loose(rule: Rule, comparison: Comparison) -> bool:
    """Whether it stands in an agent's main file under no heading, and under nothing of the template's."""
    has_a_place = any(outer.kind == "heading" or outer in comparison.origins for outer in rule.ancestors())
    return comparison.path in MAIN_FILES and not has_a_place


def _turns_around(heading: str, other: str) -> bool:
    """Whether a rule would say the opposite under the other heading, as one does that leaves "Never"."""
    return any(likeness.polarity(heading)) and not any(likeness.polarity(other))


def _explains_own_section(label: Rule, comparison: Comparison) -> bool:
    origin = comparison.origins.get(label)
    return bool(origin and origin.parent and is_projects_section(origin.parent))


def _open_section(document: Document, heading: str) -> Rule | None:
    section = find_section(document, heading)
    around = section or find_section(document, split_heading(heading)[0])
    if around and any(map(is_projects_section, (around, *around.ancestors()))):
        raise Refused(f"{heading} is the section for each project's own rules; name another with --under")
    return section


def learned_heading(file: File, path: str, fragments: Fragments) -> str:
    """Without fragments, it is in the language of the file."""
    if fragments.exist:
        return fragments.heading()
    text = text_of(file, path) or ""
    known = (heading for heading in LEARNED_HEADINGS.values() if f"# {heading}\n" in text)
    return next(known, LEARNED_HEADINGS[language_of([text])])


def _is_left_behind(scope: Rule, comparison: Comparison, fragments: Fragments) -> bool:
    """The template's section for the project's own rules, or one for learned rules that only the project has yet."""
    if origin := comparison.origins.get(scope):
        return is_projects_section(origin)
    return scope.kind == "heading" and not scope.ancestors() and scope.name == fragments.heading() and fragments.exist


def _require_topics(topic: str, head: Incoming, fragments: Fragments) -> None:
    if not TOPIC_NAME.fullmatch(topic):
        raise Refused("a topic's name holds only letters, digits, _, + and -; give another to --for")
    if not fragments.exist or TOPICS_QUESTION not in head.render.variables:
        raise Refused(
            f"the template has no topics (a `{TOPICS_QUESTION}` question, and fragments as the bundled template has "
            "them); share it with every project, without --for"
        )
