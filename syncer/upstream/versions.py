"""Which version of a template a project should take."""

import re
from typing import NamedTuple

from packaging.version import InvalidVersion
from packaging.version import Version as Number

from syncer.errors import SyncError
from syncer.upstream.mirror import Mirror

_PAST_A_TAG = re.compile(r"(.+)-(\d+)-g([0-9a-f]+)")  # as `git describe` names such a commit


class Version(NamedTuple):
    commit: str
    name: str  # as Copier records it in `_commit`

    @property
    def number(self) -> Number | None:
        """As Copier numbers it for migrations."""
        past = _PAST_A_TAG.fullmatch(self.name)
        return _number(f"{past[1]}.post{past[2]}.dev0+{past[3]}") if past else release_of(self.name)


def _number(name: str) -> Number | None:
    try:
        return Number(name)
    except InvalidVersion:
        return None


def release_of(name: str) -> Number | None:
    """The release that a version's name is, or comes after."""
    if past := _PAST_A_TAG.fullmatch(name):
        return _number(past[1])
    is_hash = re.fullmatch(r"[0-9a-f]{7,}", name) and not re.fullmatch(r"20\d{6}", name)  # a date is a release
    return None if is_hash else _number(name)


def releases(mirror: Mirror) -> dict[str, Number]:
    return {tag: number for tag in mirror.refs.tags if (number := _number(tag))}


def _tag_of_each_commit(mirror: Mirror) -> dict[str, str]:
    """Of several tags, the highest and most exact. Git would take the newest, which is often a floating `v1`."""
    numbered = sorted(releases(mirror).items(), key=lambda entry: (entry[1], len(entry[1].release)))
    return {mirror.refs.tags[tag]: tag for tag in [*mirror.refs.tags, *dict(numbered)]}


def describe(mirror: Mirror, commit: str) -> Version:
    tags = _tag_of_each_commit(mirror)
    others = [f"--exclude={tag}" for tag, tagged in mirror.refs.tags.items() if tags[tagged] != tag]
    return Version(commit, tags.get(commit) or mirror.remembered("describe", "--tags", "--always", *others, commit))


def exact(mirror: Mirror, version: Version) -> Version:
    """The version under the name of the release that a floating tag, such as `v1` or `stable`, stood for."""
    described = describe(mirror, version.commit)
    own, other = release_of(version.name), release_of(described.name)
    if own is None or other is None:
        return version if own else described
    floats = len(own.release) < len(other.release) and other.release[: len(own.release)] == own.release
    return described if floats else version


def latest_tag(mirror: Mirror, prereleases: bool = False) -> str | None:
    """The highest tag by PEP 440, as Copier picks it."""
    wanted = ((number, tag) for tag, number in releases(mirror).items() if prereleases or not number.is_prerelease)
    return max(wanted, default=(None, None))[1]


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
    return exact(mirror, Version(commit, ref)) if ref in mirror.refs.tags else describe(mirror, commit)


def is_older(mirror: Mirror, version: Version, than: Version) -> bool:
    """Whether taking `version` would be a downgrade. A tag that was moved never is."""
    if version.commit == than.commit or version.name == than.name:
        return False
    one, other = release_of(version.name), release_of(than.name)
    if one and other and one != other:
        return one < other
    return mirror.contains(than.commit, version.commit)


def stale_copy(mirror: Mirror, name: str, way_out: str) -> SyncError:
    return SyncError(
        f"The template {mirror.address} lacks {name}, which this project has, and has nothing newer. "
        "It may be a fork or a mirror that is out of date.",
        f"Bring it up to date, tags too, or name another with `wf-sync pull --template URL`. "
        f"If {name} was withdrawn, {way_out}.",
    )


def refuse_stale_branch(mirror: Mirror, tip: Version, current: Version, branch: str) -> None:
    if tip.commit != current.commit and mirror.contains(current.commit, tip.commit):
        raise stale_copy(mirror, current.name, f"go back with `wf-sync pull --vcs-ref {branch}`")


def unreleased_note(mirror: Mirror, version: Version) -> str | None:
    waiting = commits_after(mirror, version)
    if not waiting:
        return None
    count = "1 commit awaits" if len(waiting) == 1 else f"{len(waiting)} commits await"
    branch = mirror.refs.default_branch or "HEAD"
    return f"{count} a release of the template. `wf-sync pull --vcs-ref {branch}` takes its unreleased work too."


def commits_after(mirror: Mirror, version: Version) -> list[str]:
    """The subjects of the default branch's commits that `version` lacks, newest first."""
    head = mirror.refs.head
    if head is None or head == version.commit:
        return []
    return mirror.remembered("log", "--no-merges", "--format=%h %s", head, f"^{version.commit}").splitlines()
