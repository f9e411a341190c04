"""A throwaway clone of one repository, and its update branch."""

from collections.abc import Iterable
from pathlib import Path

from syncer.address import parse_remote
from syncer.errors import SyncError
from syncer.fleet.listing import Listed
from syncer.forge.author import author_for
from syncer.forge.connect import git_env
from syncer.forge.publish import Publisher
from syncer.git import Git, object_format
from syncer.repository import fetch, read_remote
from syncer.trees import nul_separated
from syncer.upstream.mirror import Refs, parse_refs

BRANCH = "wf-sync/update"
# Our commits name their own tree, so that one which a person amended no longer passes for ours.
_TRAILER = "Wf-Sync-Tree"
_NAME = "the repository"  # its address may hold a token


class Clone:
    """It has no remote, since the address may hold a token that git would store."""

    def __init__(self, listed: Listed, scratch: Path) -> None:
        self._url = listed.url
        remote = parse_remote(listed.url)
        # Templates can render the folder's name, so it gets the one that `git clone` would give.
        name = Path((remote.path if remote else listed.url).removesuffix(".git")).name
        self.folder = scratch / (name.strip(".") or "repository")
        self.folder.mkdir(parents=True)
        self._git = Git(self.folder, {"GIT_REFLOG_ACTION": "wf-sync", "GIT_LFS_SKIP_SMUDGE": "1"})
        self._signed_in = self._git.with_env(**git_env(listed.url))
        self.publisher = Publisher(listed.url, self._signed_in)
        refs = self._start()
        self.default_branch = str(refs.default_branch)
        wanted = [self.default_branch, BRANCH] if BRANCH in refs.branches else [self.default_branch]
        refspecs = [f"refs/heads/{branch}:refs/theirs/{branch}" for branch in wanted]
        fetch(self._signed_in, _NAME, self._url, *refspecs)
        self.base, *tips = self._git.text("rev-parse", *(f"refs/theirs/{branch}" for branch in wanted)).split()
        self.tip = next(iter(tips), None)  # of the update branch
        self._git.must("checkout", "--quiet", "--detach", self.base)

    def _start(self) -> Refs:
        """Start the repository. Returns those of the refs that matter."""
        patterns = ("HEAD", *(f"refs/heads/{name}" for name in ("main", "master", BRANCH)))
        refs = parse_refs(read_remote(self._signed_in, _NAME, "ls-remote", "--symref", "--", self._url, *patterns))
        if not refs.head or refs.default_branch in (None, BRANCH):
            raise SyncError("The repository has no default branch to update.", "Push the project to it first.")
        self._git.must("init", "--quiet", "--template=", object_format(refs.head))
        return refs

    def has_commits_of_others(self) -> bool:
        """Whether replacing the update branch would lose somebody's work."""
        if self.tip is None:
            return False
        layout = f"--format=%T %(trailers:key={_TRAILER},valueonly,separator=%x2C)"
        commits = self._git.text("log", "--no-show-signature", layout, self.tip, f"^{self.base}").splitlines()
        return any(tree != named for tree, _, named in (line.partition(" ") for line in commits))

    def continue_branch(self) -> None:
        """Put the update branch into the work tree, with the default branch merged into it."""
        self._git.must("checkout", "--quiet", "--force", "--detach", str(self.tip))
        if self._git.with_identity().run("merge", "--quiet", "--no-commit", "--no-ff", self.base).status:
            raise SyncError(
                f"{BRANCH} has commits that wf-sync did not make, and conflicts with {self.default_branch}.",
                f"It was left alone. Merge {self.default_branch} into it, or delete it, then run again.",
            )

    def repeats_branch(self) -> bool:
        """Whether what is staged makes exactly the edits that the update branch makes already."""
        if self.tip is None:
            return False
        edits = ("diff-tree", "-r", "--no-renames")
        return self._git.text(*edits, self.base, self._tree()) == self._git.maybe(*edits, f"{self.tip}^", self.tip)

    def stage(self, paths: Iterable[Path]) -> None:
        """Only these: git may take other files for modified, by their line endings. Ignored ones stay out."""
        changed = self._git.text("ls-files", "-z", "--modified", "--others", "--exclude-standard").split("\0")
        wanted = sorted(set(changed) & {path.relative_to(self.folder).as_posix() for path in paths})
        self._git.must("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_separated(wanted))

    def _tree(self) -> str:
        return self._git.text("write-tree")

    def push(self, subject: str) -> None:
        """Commit what is staged as the update branch, unless somebody has pushed to that since we fetched."""
        tree = self._tree()
        parents = [self._git.text("rev-parse", "HEAD")]
        if self._git.maybe("rev-parse", "--quiet", "--verify", "MERGE_HEAD"):
            parents.append(self.base)
        message = f"{subject}\n\n{_TRAILER}: {tree}\n"
        commit = author_for(self._url, self._git).commit(self._git, tree, parents, message)
        self.publisher.push(BRANCH, commit, replacing=self.tip)
