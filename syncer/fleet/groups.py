"""Group the changes that several projects made independently. Likeness offers a group; only one wording is sent."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from syncer import likeness
from syncer.changes.change import Kind
from syncer.disk import digest
from syncer.formats.registry import is_markdown
from syncer.formats.wording import CODE_SPAN
from syncer.project.ledger import Proposal
from syncer.proposals.states import state_of_change


class GeneralWording(NamedTuple):
    """A change without its formatting, and with variables in place of answers."""

    scope: tuple[str, ...]
    removed: str
    added: str


@dataclass(frozen=True)
class Member:
    """One project's change."""

    project: Path
    template: str
    id: str
    path: str
    kind: Kind
    scope: tuple[str, ...]  # for showing
    # As backflow would send it, and then with common words, choices and numbers set aside too.
    diffs: dict[GeneralWording, str]
    proposal: Proposal | None
    answers_file: str | None = None

    @property
    def wording(self) -> GeneralWording:
        return next(iter(self.diffs))


@dataclass(frozen=True)
class Group:
    """`variants` are the members by their wording. The first is the one that was sent, or else the commonest."""

    id: str
    variants: dict[GeneralWording, list[Member]]

    @property
    def wording(self) -> GeneralWording:
        return next(iter(self.variants))

    @property
    def same(self) -> list[Member]:
        """The members that have the first wording. The others are only near it, and stay as they are."""
        return self.variants[self.wording]

    @property
    def diff(self) -> str:
        return self.same[0].diffs[self.wording]

    @property
    def members(self) -> list[Member]:
        return [member for members in self.variants.values() for member in members]

    @property
    def projects(self) -> list[Path]:
        return sorted({member.project for member in self.members})

    @property
    def proposed(self) -> Member | None:
        return next(filter(_is_proposed, self.same), None)


def _is_proposed(member: Member) -> bool:
    return state_of_change(member.proposal) == "proposed"


def find_groups(members: list[Member]) -> list[Group]:
    """Those with at least two projects, the largest first."""
    support = Counter(key for key, _ in {((m.template, wording), m.project) for m in members for wording in m.diffs})
    places: defaultdict[Hashable, defaultdict[GeneralWording, list[Member]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        wording = max(member.diffs, key=lambda wording: support[member.template, wording])
        places[_place(member, wording)][wording].append(member)
    groups = [
        Group(digest(place, next(iter(variants)))[:8], variants)
        for place, wordings in places.items()
        for variants in _clusters(wordings)
    ]
    return sorted((group for group in groups if group.projects[1:]), key=lambda g: (-len(g.projects), g.diff))


def _place(member: Member, wording: GeneralWording) -> Hashable:
    """What changes must have in common to be compared at all."""
    if not is_markdown(member.path) or not wording.added:  # in data, lines that are alike are other entries
        return member.template, member.path, member.kind, wording if wording.added or wording.removed else member.id
    if member.kind == "edit" and not wording.removed:  # a new rule is the same rule in any document
        return (member.template,)
    return member.template, member.path, wording.removed


def _leaders_first(wordings: dict[GeneralWording, list[Member]]) -> list[GeneralWording]:
    """Of wordings that are equally common, the one with the fewest words of its own: it will be everybody's."""
    uses = Counter(word for wording in wordings for word in set(wording.added.split()))

    def rank(wording: GeneralWording) -> tuple[bool, int, int, GeneralWording]:
        members, oddity = wordings[wording], sum(uses[word] == 1 for word in wording.added.split())
        return not any(map(_is_proposed, members)), -len({one.project for one in members}), oddity, wording

    return sorted(wordings, key=rank)


def _news(wording: GeneralWording) -> str:
    """Two edits of one paragraph share all but the words that they put in or take out."""
    old, new = (Counter(likeness.words(text)) for text in (wording.removed, wording.added))
    changed = [*(new - old), *(old - new)] if old else likeness.words(wording.added)
    return " ".join(likeness.stem(word) for word in changed if not likeness.is_filler(word))


def _clusters(wordings: dict[GeneralWording, list[Member]]) -> Iterator[dict[GeneralWording, list[Member]]]:
    """Each wording joins a commoner one that it is like. So all of a group are like its first: there are no chains."""
    leaders = likeness.Index[GeneralWording]()
    clusters: dict[GeneralWording, dict[GeneralWording, list[Member]]] = {}
    files: defaultdict[GeneralWording, set[tuple[Path, str]]] = defaultdict(set)
    for wording in _leaders_first(wordings):
        # Whoever wrote both wordings into one file meant two rules.
        own, news = {(member.project, member.path) for member in wordings[wording]}, _news(wording)
        near = (other for alike, other in leaders.nearest(news) if alike >= likeness.NEARLY_THE_SAME)
        leader = next((one for one in near if own.isdisjoint(files[one]) and not _differ(one, wording)), wording)
        if leader is wording:
            leaders.add(news, wording)
        clusters.setdefault(leader, {})[wording] = wordings[wording]
        files[leader] |= own
    yield from clusters.values()


def _stance_of_scope(scope: tuple[str, ...]) -> tuple[bool, set[str]]:
    """Headings are numbered, so their numbers say nothing."""
    negations, opposites = likeness.stance("\n".join(scope))
    return bool(negations), {word for word in opposites if not word.isdigit()}


def _differ(one: GeneralWording, other: GeneralWording) -> bool:
    """However alike they are: in their or their scopes' stance, in their commands, or in what they prefer to what."""
    stances = [(likeness.stance(side.added), _stance_of_scope(side.scope)) for side in (one, other)]
    code = [{span[2] for span in CODE_SPAN.finditer(side.added)} for side in (one, other)]
    has_other_code = code[0] - code[1] and code[1] - code[0]
    return stances[0] != stances[1] or bool(has_other_code) or likeness.is_a_swap(one.added, other.added)
