"""Release a template: check what it renders, write the changelog, and tag. Pushing is left to the user."""

import shlex
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from packaging.version import Version as Number

from syncer.authoring import changelog
from syncer.authoring.trial import Trial, try_template
from syncer.backflow.translations import OWED, counterparts, translations_owed
from syncer.disk import save
from syncer.errors import SyncError
from syncer.git import Git
from syncer.sync.options import Options
from syncer.text import first_few
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe
from syncer.upstream.versions import Version

_RELEASES_THAT_CAN_OWE = 20


@dataclass(frozen=True)
class Release:
    root: Path
    version: str
    entry: str
    changelog: str | None  # None where projects would receive the file
    trial: Trial
    owed: dict[str, str]  # a source that lacks a translation, and the source that was edited
    remote: str | None
    branch: str

    @property
    def push_command(self) -> str:
        return shlex.join(["git", "push", "--atomic", self.remote or "origin", self.branch, self.version])


def prepare(start: Path, wanted: str | None, options: Options, most: int) -> Release | None:
    """All but the writing. None if nothing was committed since the last release."""
    git = template_at(start)
    root, branch = git.folder, _ready_branch(git)
    tags = changelog.in_order(git.text("tag", "--list").split())
    released = [tag for tag in tags if not Number(tag).is_prerelease]
    since = [f"^refs/tags/{tag}" for tag in released[-1:]]
    subjects = git.text("log", "--no-show-signature", "--no-merges", "--reverse", "--format=%s", "HEAD", *since, "--")
    if not subjects and not wanted:
        return None
    version = Version(git.text("rev-parse", "HEAD"), changelog.next_version(tags, wanted))
    name = next((path.name for path in sorted(root.iterdir()) if path.name.lower() == "changelog.md"), "CHANGELOG.md")
    mirror = Mirror(str(root), root / "sample-project")
    mirror.refresh()
    if mirror.unreachable:
        raise mirror.unreachable
    recipe = Recipe(
        str(root), root / "sample-project", None, {}, options.data, options.trust, options.skip_tasks, "copy"
    )
    with mirror.checkout(version.commit) as checkout:
        (checkout.folder / name).touch()  # to learn whether the template would hand it to projects
        trial = try_template(checkout, version, recipe, most)
    remote = remote_of(git, branch)
    entry = changelog.entry(version.name, list(dict.fromkeys(subjects.splitlines())))
    owed = _owed(git, [f"refs/tags/{tag}" for tag in released[-_RELEASES_THAT_CAN_OWE:]])
    return Release(
        root, version.name, entry, None if name in trial.rendered_sources else name, trial, owed, remote, branch
    )


def template_at(start: Path) -> Git:
    top = Git(start.resolve()).maybe("rev-parse", "--show-toplevel")
    if not top or not any(Path(top).glob("copier.y*ml")):
        raise SyncError(
            f"{start.resolve()} is not in a template: a git repository with a copier.yml at its top.",
            "Run this in the template's repository, or make one with `wf-sync template new DIR`.",
        )
    return Git(Path(top))


def remote_of(git: Git, branch: str) -> str | None:
    remotes = git.text("remote").split()
    remote = git.maybe("config", f"branch.{branch}.remote") or min(remotes, key=lambda r: r != "origin", default=None)
    return remote if remote in remotes else None


def _ready_branch(git: Git) -> str:
    if dirty := git.text("status", "--porcelain", "--untracked-files=normal").splitlines():
        names = first_few(line[3:] for line in dirty)
        raise SyncError(
            f"The template has uncommitted changes, which a release would lack: {names}.",
            "Commit or stash them, then run again.",
        )
    branch = git.maybe("symbolic-ref", "--quiet", "--short", "HEAD")
    if not branch:
        raise SyncError("No branch is checked out.", "Switch to the branch to release, then run again.")
    if git.maybe("rev-list", "-1", "HEAD..@{upstream}"):
        raise SyncError(f"{branch} lacks commits that its remote has.", "Run `git pull`, then run again.")
    return branch


def _owed(git: Git, releases: list[str]) -> dict[str, str]:
    """A marked rule is owed until its mark is gone, and any other edit until the counterpart is edited.

    The edit that pays a debt owes nothing back, and one that brings a mark pays none.
    """
    owed: dict[str, str] = {}
    marks = {version: _marks(git, version) for version in (*releases, "HEAD")}
    for old, new in pairwise(marks):
        edited = set(git.text("diff-tree", "-r", "-z", "--name-only", old, new).split("\0")) - {""}
        sources = list(filter(None, git.text("ls-tree", "-r", "-z", "--name-only", old).split("\0")))
        found = translations_owed(edited, sources)
        paying = owed.keys() | (marks[old] - marks[new])
        added = {other: source for source, others in found.items() if source not in paying for other in others}
        gained = marks[new] - marks[old]
        paid = edited.difference(gained, *counterparts(gained, sources).values())
        owed = {path: source for path, source in owed.items() if path not in paid} | added
    sources = git.text("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")
    return owed | {path: next(iter(counterparts([path], sources).get(path, [])), path) for path in marks["HEAD"]}


def _marks(git: Git, version: str) -> Counter[str]:
    """How many lines of each source are marked as owed."""
    found = git.maybe("grep", "-czF", "-e", f"# {OWED} #", version, "--") or ""
    entries = (line.removeprefix(f"{version}:").partition("\0") for line in found.splitlines())
    return Counter({path: int(count) for path, _, count in entries})


def publish(release: Release) -> None:
    """Commit the changelog and tag, or neither."""
    git = Git(release.root).with_identity()
    before = git.text("rev-parse", "HEAD")
    try:
        if release.changelog:
            path = release.root / release.changelog
            save(path, changelog.with_entry(path.read_bytes() if path.exists() else b"", path.name, release.entry))
            git.must("add", "--force", "--", path.resolve().relative_to(release.root).as_posix())
            git.must("commit", "--quiet", "--message", f"Release {release.version}")
        message = release.entry.removeprefix("## ").encode("utf-8", "surrogateescape")
        git.must("tag", "--annotate", "--file=-", "--", release.version, stdin=message)
    except BaseException:
        git.run("reset", "--quiet", "--merge", before)  # unlike --hard, it keeps an edit made meanwhile
        raise
