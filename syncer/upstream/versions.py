"""Which version of a template a project should take."""

import re
from dataclasses import dataclass

from packaging.version import InvalidVersion
from packaging.version import Version as Number

from syncer.errors import SyncError
from syncer.upstream.mirror import Mirror


@dataclass(frozen=True)
class Version:
    commit: str
    name: str  # as Copier records it in `_commit`


def describe(mirror: Mirror, commit: str) -> Version:
    return Version(commit, mirror.remembered("describe", "--tags", "--always", commit))


def _number(name: str) -> Number | None:
    try:
        return Number(name)
    except InvalidVersion:
        return None


def latest_tag(mirror: Mirror, prereleases: bool = False) -> str | None:
    """The highest tag by PEP 440, as Copier picks it."""
    numbered = [(number, tag) for tag in mirror.refs.tags if (number := _number(tag))]
    return max(((n, tag) for n, tag in numbered if prereleases or not n.is_prerelease), default=(None, None))[1]


def is_branch(mirror: Mirror, ref: str) -> bool:
    return ref not in mirror.refs.tags and (ref == "HEAD" or ref in mirror.refs.branches)


def version_at(mirror: Mirror, ref: str | None, prereleases: bool = False) -> Version:
    """The version that `ref` names; without one, the latest tag, else HEAD."""
    ref = ref or latest_tag(mirror, prereleases) or "HEAD"
    commit = mirror.resolve(ref)
    if commit is None:
        raise SyncError(
            f"The template {mirror.address} has no tag, branch or commit `{ref}`.",
            "Name one that it has with `wf-sync pull --vcs-ref REF`; a new template needs a first commit.",
        )
    return describe(mirror, commit)


def is_older(mirror: Mirror, version: Version, than: Version) -> bool:
    """Whether taking `version` would be a downgrade. A tag that was moved never is."""
    if version.commit == than.commit or version.name == than.name:
        return False
    one, other = (_number(re.sub(r"-\d+-g[0-9a-f]+$", "", v.name)) for v in (version, than))
    both_tagged = all(not re.fullmatch(r"[0-9a-f]{7,}", v.name) for v in (version, than))
    if both_tagged and one and other and one != other:
        return one < other
    return mirror.contains(than.commit, version.commit)


def commits_after(mirror: Mirror, version: Version) -> list[str]:
    """The subjects of the default branch's commits that `version` lacks, newest first."""
    head = mirror.refs.head
    if head is None or head == version.commit:
        return []
    return mirror.remembered("log", "--no-merges", "--format=%h %s", head, f"^{version.commit}").splitlines()
