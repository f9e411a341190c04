"""The new rules that go to another section of the template than the one that they stand in here.

That is where the person asked for it, and where a rule stands under no heading or in the project's own section.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from operator import add

from syncer.agents import MAIN_FILES
from syncer.backflow.fragments import LEARNED_HEADINGS, TOPIC_NAME, TOPICS_QUESTION, Fragments
from syncer.backflow.refusal import Refused
from syncer.backflow.sections import find_section, is_projects_section, may_have_section, split_heading
from syncer.changes.change import Change
from syncer.changes.comparison import Comparison
from syncer.disk import File
from syncer.formats.blocks import project_lines
from syncer.formats.document import Document, Rule
from syncer.formats.markdown import read_markdown
from syncer.formats.markdown_lists import ItemStart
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
    rule: Rule
    text: str  # the rule's, as it is sent
    carried: Sequence[Rule]  # what the rule keeps of its scope: a lead-in, a parent item, a table's head

    def notes(self, change: Change) -> list[str]:
        """For the preview."""
        path, heading, topic = self.target.path, self.target.heading, self.target.topic
        notes = [f"it is only for projects whose topics list {topic}"] if topic else []
        here = [name.casefold() for name in change.scope[: len(change.scope) - len(self.carried)]]
        if path != change.path or here[-1:] != [split_heading(heading)[1].casefold()]:
            notes.append(f'in the template it goes under "{heading}" in {path}; once merged, it moves there here too')
        return notes + ([f'"{heading}" is a new section of the template'] if self.target.is_new else [])


def trees(filings: Iterable[Filing]) -> dict[Target, list[list[Filing]]]:
    """Those that stand under one lead-in or item, and go to one section, are written together."""
    together = defaultdict(list)
    for one in filings:
        together[one.target, (*one.carried, one.rule)[0]].append(one)
    found = defaultdict(list)
    for (target, _), tree in together.items():
        found[target].append(sorted(tree, key=lambda one: one.rule.start))
    return found


def filed_text(tree: Sequence[Filing], worded: Callable[[str], str] = str) -> str:
    """The rules under what they carry, each put through `worded`."""
    texts = {rule: rule.text for one in tree for rule in (*one.carried, one.rule)}
    gaps = ["", *(_gap(*neighbours) for neighbours in pairwise(texts))]
    read = read_markdown("".join(map(add, gaps, texts.values())), "The rule").rules
    if [len(rule.scope) for rule in read] != [sum(outer in texts for outer in rule.ancestors()) for rule in texts]:
        raise Refused("in another section it would stand under another line than here; share what is between them too")
    texts |= {one.rule: one.text for one in tree}
    return "".join(map(add, gaps, map(worded, texts.values())))


def _gap(above: Rule, rule: Rule) -> str:
    """Where what stood between the two stays behind, a paragraph or a later step would run on."""
    is_a_bullet = rule.kind == "item" and ItemStart.of(rule.text).number is None
    return rule.gap if rule.previous is above or is_a_bullet or rule.kind == "row" else "\n"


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
    loaded = {path: text_of(file, path) or "" for path, file in files.items() if path in MAIN_FILES}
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
        self._place = cache(self._find_place)

    def filing_of(self, one: Tracked, text: str) -> Filing | None:
        """None for a change that keeps its scope. `text` is its wording for the template."""
        rule, record, fragments = new_rule(one), one.record, self._fragments
        if rule is None:
            return None
        comparison = one.baseline.compared(one.change.path)
        under, topic = (record.under, record.topic) if record else ("", "")
        is_loose = _is_loose(rule, comparison) and fragments.exist
        carried = _carried(rule, comparison, fragments, is_directed=bool(under or topic or is_loose))
        if carried is None:
            return None
        return Filing(self._place(self._head.new_name(one.change.path), under, topic), rule, text, carried)

    def _find_place(self, here: str, under: str, topic: str) -> Target:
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


def _carried(rule: Rule, comparison: Comparison, fragments: Fragments, *, is_directed: bool) -> list[Rule] | None:
    """The part of its scope that goes with the rule to another section. None if it stays in its own."""
    outer = rule.ancestors()
    if is_directed:
        carried = [scope for scope in outer if scope.kind != "heading"]
    elif left := next((scope for scope in outer if _is_left_behind(scope, comparison, fragments)), None):
        carried = outer[outer.index(left) + 1 :]
    else:
        return None
    if changed := next((s for s in carried if comparison.origins.get(s, s).wording != s.wording), None):
        raise Refused(f"it stands under line {changed.start + 1}, which you have reworded; move it out from there")
    return carried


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
