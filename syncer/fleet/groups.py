"""Group the changes that several projects made independently."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from syncer.changes.change import Kind
from syncer.disk import digest
from syncer.fleet.likeness import Index, Meaning
from syncer.formats.registry import is_markdown
from syncer.project.ledger import Proposal

_VARIABLE = re.compile(r"\{\{ \w+ \}\}")
_SPELLING_COMPARED = 1000  # characters


@dataclass(frozen=True)
class Member:
    """One project's change. Its two diffs have variables in place of answers."""

    project: Path
    template: str
    id: str
    path: str
    kind: Kind
    diff: str  # as backflow would send it: an answer that is a common word, a choice or a number stays
    loose_diff: str  # with those set aside too
    proposal: Proposal | None


@dataclass(frozen=True)
class Group:
    """`variants` are the members by their wording. The first is the commonest, and the one to be sent."""

    id: str
    variants: dict[str, list[Member]]

    @property
    def diff(self) -> str:
        return next(iter(self.variants))

    @property
    def members(self) -> list[Member]:
        return [member for members in self.variants.values() for member in members]

    @property
    def projects(self) -> list[Path]:
        return sorted({member.project for member in self.members})

    @property
    def proposed(self) -> Member | None:
        """A member whose proposal is open or merged."""
        return next((one for one in self.members if one.proposal and one.proposal.state != "declined"), None)


def find_groups(members: list[Member]) -> list[Group]:
    """Those with at least two projects, the largest first."""
    support = Counter(key for key, _ in {((m.template, d), m.project) for m in members for d in (m.diff, m.loose_diff)})
    places: defaultdict[Hashable, defaultdict[str, list[Member]]] = defaultdict(lambda: defaultdict(list))
    for member in members:
        diff = max(member.diff, member.loose_diff, key=lambda diff: support[member.template, diff])
        places[_place(member, diff)][diff].append(member)
    groups = [
        Group(digest(place, next(iter(variants)))[:8], variants)
        for place, wordings in places.items()
        for variants in _clusters(wordings)
    ]
    return sorted((group for group in groups if group.projects[1:]), key=lambda g: (-len(g.projects), g.diff))


def _side(diff: str, sign: str) -> str:
    return "".join(f"{line[1:]}\n" for line in diff.split("\n") if line.startswith(sign))


def _place(member: Member, diff: str) -> tuple[str, ...]:
    """What changes must have in common to be compared at all."""
    if not is_markdown(member.path) or not _side(diff, "+").strip():  # in data, lines that are alike are other entries
        own = [line.rstrip(", ") for line in diff.split("\n")]
        return member.template, member.path, member.kind, *(own if diff else [member.id])
    if member.kind == "edit" and not _side(diff, "-").strip():  # a new rule is the same rule in any document
        return (member.template,)
    return member.template, member.path, _side(diff, "-")


def _commonest_first(wordings: dict[str, list[Member]]) -> list[str]:
    """Of wordings that are equally common, the one with the least spelling of its own: it will be everybody's."""

    def trigrams(diff: str) -> set[str]:
        return {diff[at : at + 3] for at in range(min(len(diff), _SPELLING_COMPARED) - 2)}

    uses = Counter(trigram for diff in wordings for trigram in trigrams(diff))
    oddity = {diff: sum(uses[trigram] == 1 for trigram in trigrams(diff)) for diff in wordings}
    return sorted(wordings, key=lambda diff: (-len({one.project for one in wordings[diff]}), oddity[diff], diff))


def _clusters(wordings: dict[str, list[Member]]) -> Iterator[dict[str, list[Member]]]:
    """Each wording joins a commoner one that it is like. So all of a group are like its first: there are no chains."""
    diffs = _commonest_first(wordings)
    if not is_markdown(wordings[diffs[0]][0].path):
        yield {diff: wordings[diff] for diff in diffs}
        return
    # A variable counts as one word, and as the same one whichever answer it is.
    meanings = {diff: Meaning.of(*(_VARIABLE.sub("answer", _side(diff, sign)) for sign in "-+")) for diff in diffs}
    index = Index(meanings.values())
    clusters: dict[Meaning, dict[str, list[Member]]] = {}
    files: defaultdict[Meaning, set[tuple[Path, str]]] = defaultdict(set)
    for diff, meaning in meanings.items():
        # Whoever wrote both wordings into one file meant two rules.
        own = {(member.project, member.path) for member in wordings[diff]}
        leader = next((other for other in index.alike(meaning) if own.isdisjoint(files[other])), meaning)
        if leader is meaning:
            index.add(meaning)
        clusters.setdefault(leader, {})[diff] = wordings[diff]
        files[leader] |= own
    yield from clusters.values()
