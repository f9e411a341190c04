"""What shows that a proposal was merged, and which lines of the template its merge brought."""

import logging
import re
from collections.abc import Iterable
from functools import cached_property

from syncer import likeness
from syncer.project.ledger import Proposal
from syncer.upstream.mirror import Mirror

_log = logging.getLogger(__name__)
_JINJA_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|\[\[.*?\]\]|\[%.*?%\]")
_PATCHES = ("--first-parent", "--diff-merges=first-parent", "--reverse", "--patch", "--unified=0", "--no-renames")


class Merge:
    """The source lines that a merge added, and those that later commits put in their place."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = [[" ".join(likeness.words(part)) for part in _JINJA_TAG.split(line)] for line in lines]

    @cached_property
    def _plain(self) -> set[str]:
        return {parts[0] for parts in self._lines if len(parts) == 1}

    @cached_property
    def _with_variables(self) -> re.Pattern[str]:
        shapes = {".*?".join(map(re.escape, parts)) for parts in self._lines if parts[1:] and any(parts)}
        return re.compile("|".join(shapes) or "(?!)")

    def brought(self, text: str) -> bool:
        """Whether a line of this rendered text comes from one of them."""
        said = filter(None, (" ".join(likeness.words(line)) for line in text.split("\n")))
        return any(line in self._plain or self._with_variables.fullmatch(line) for line in said)


def merges_in(mirror: Mirror, proposals: Iterable[Proposal], base: str, version: str) -> dict[str, Merge]:
    """By change, for each proposal that is known to be merged in the version. Both are commits."""
    found: dict[tuple[str, str], Merge | None] = {}
    merges = {}
    for proposal in (one for one in proposals if one.state != "declined"):
        request = proposal.commit, proposal.branch
        if request not in found:
            commit = _evidence(mirror, proposal, base, version)
            _log.debug("%s is %s", proposal.branch, f"merged by {commit[:7]}" if commit else "not known to be merged")
            found[request] = Merge(_lines_brought(mirror, commit, version)) if commit else None
        if merge := found[request]:
            merges[proposal.id] = merge
    return merges


def _evidence(mirror: Mirror, proposal: Proposal, base: str, version: str) -> str | None:
    """The proposal's own commit, the forge's merge commit, or the first commit whose message names it or its branch."""
    if proposal.commit and (found := mirror.peek(proposal.commit)) and mirror.contains(version, found):
        return found
    names = [f"--grep={name}" for name in (proposal.commit, proposal.branch) if name]
    named = mirror.remembered("log", "--reverse", "--format=%H", "-F", *names, version, f"^{base}")
    return named.partition("\n")[0] or None


def _lines_brought(mirror: Mirror, commit: str, version: str) -> set[str]:
    """A revert adds nothing in place of what it removes, and so ends the trail."""
    descendants = {commit, *mirror.remembered("rev-list", "--ancestry-path", version, f"^{commit}").split()}
    options = (*_PATCHES, "--no-ext-diff", "--no-textconv", "--format=%x01%H")
    log = mirror.remembered("log", *options, version, "--not", f"{commit}^@")
    brought: set[str] | None = None
    for entry in log.split("\x01")[1:]:
        name, *patch = entry.split("\n")
        removed, added = (
            {line[1:].strip() for line in patch if line[:1] == sign and line[1:].strip()} for sign in "-+"
        )
        if brought is None and name in descendants:
            brought = added
        elif brought and not brought.isdisjoint(removed):
            brought = brought - removed | added
    return brought or set()
