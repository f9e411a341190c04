"""A user's git repository: its branch, its work trees, and the remote that it shares with other machines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from syncer.errors import SyncError
from syncer.git import Done, Git

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "SQUASH_MSG": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_ANSWER_SECONDS, TRANSFER_SECONDS = 60, 1800


@dataclass(frozen=True)
class LocalRepository:
    """`git` runs at the top of the work tree. `prefix` leads from there to the project: empty, or ending in `/`."""

    root: Path
    git: Git
    prefix: str

    @cached_property
    def settings(self) -> dict[str, str]:
        listed = self.git.maybe("config", "--null", "--get-regexp", r"^(remote|branch|wf-sync)\.") or ""
        return dict(setting.partition("\n")[::2] for setting in listed.split("\0") if setting)

    @cached_property
    def branch(self) -> str | None:
        return self.git.maybe("branch", "--show-current") or None

    @cached_property
    def remotes(self) -> list[str]:
        return [key[7:-4] for key in self.settings if key.startswith("remote.") and key.endswith(".url")]

    @cached_property
    def shared_remote(self) -> str | None:
        """Where claims and notices live. It never depends on the branch, so that all worktrees agree."""
        if chosen := self.settings.get("wf-sync.remote"):
            if chosen not in self.remotes:
                raise SyncError(f"wf-sync.remote is {chosen}, which is no remote here.", "Mend it with `git config`.")
            return chosen
        if "origin" in self.remotes:
            return "origin"
        if len(self.remotes) > 1:
            raise SyncError(
                f"There are several remotes ({', '.join(self.remotes)}) and none is called origin.",
                "Name the shared one: `git config wf-sync.remote NAME`.",
            )
        return self.remotes[0] if self.remotes else None

    @cached_property
    def upstream(self) -> tuple[str, str] | None:
        """The remote and its branch that this branch follows, or would after a first push."""
        remote = self.settings.get(f"branch.{self.branch}.remote")
        followed = self.settings.get(f"branch.{self.branch}.merge", "")
        if remote in self.remotes and followed.startswith("refs/heads/"):
            return str(remote), followed.removeprefix("refs/heads/")
        return (self.shared_remote, self.branch) if self.branch and self.shared_remote else None

    def commit_of(self, name: str) -> str | None:
        return self.git.maybe("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")


def open_repository(root: Path) -> LocalRepository:
    found = Git(root).run("rev-parse", "--show-toplevel", "--show-prefix")
    if found.status:
        raise SyncError(f"{root} is not in a git work tree: {found.reason}.", "Run this in the project, or `git init`.")
    top, _, prefix = found.text.partition("\n")
    return LocalRepository(root, Git(Path(top)), prefix)


def contains(git: Git, tip: str | None, commit: str | None) -> bool:
    """Whether `tip` is `commit` or descends from it. None is the empty history, which every history contains."""
    if commit in (None, tip):
        return True
    return tip is not None and not git.run("merge-base", "--is-ancestor", str(commit), tip).status


def unfinished_operation(git: Git) -> str | None:
    git_folder = Path(git.text("rev-parse", "--absolute-git-dir"))
    started = next((operation for name, operation in _OPERATIONS.items() if (git_folder / name).exists()), None)
    return started or ("merge" if git.text("ls-files", "--unmerged") else None)


def work_trees(git: Git) -> dict[Path, str | None]:
    """Each with its branch, the main one first; none outside a repository."""
    listed = (git.maybe("worktree", "list", "--porcelain", "-z") or "").split("\0\0")
    entries = (dict(field.partition(" ")[::2] for field in entry.split("\0")) for entry in listed if entry)
    return {Path(one["worktree"]): one.get("branch", "").removeprefix("refs/heads/") or None for one in entries}


def fast_forward(git: Git, commit: str) -> Done:
    """It keeps edits of other files, and refuses to touch an edited or ignored one, whatever the user has set."""
    return git.run("merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)


def read_remote(git: Git, name: str, *command: str) -> str:
    """The output of an `ls-remote` or a `fetch`. `name` is the remote's, for people."""
    done = git.run(*command, timeout=TRANSFER_SECONDS if command[0] == "fetch" else _ANSWER_SECONDS)
    if done.status:
        advice = "Check its address, the network and your access to it, then run again."
        raise SyncError(f"Could not reach {name}: {done.reason}.", advice)
    return done.text


def fetch(git: Git, name: str, remote: str, *refspecs: str, options: Sequence[str] = ()) -> None:
    """Only what is asked for: no tags, no submodules, and no housekeeping afterwards."""
    quiet = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")
    read_remote(git, name, "fetch", *quiet, *options, "--", remote, *refspecs)
