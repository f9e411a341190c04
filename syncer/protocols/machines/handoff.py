"""Append an entry to context.md and get it to the remote.

The commit is made and pushed without the work tree, the index or the branch. They move only once the remote has
it, so a failure at any earlier point leaves them as they were.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from syncer import disk
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE, Entry, new_entry, read_history
from syncer.project.modes import IndexModes
from syncer.protocols import context_file
from syncer.protocols.machines import checkout, seen
from syncer.protocols.machines.context_merge import MergedContext, merge_context
from syncer.protocols.machines.pointer import TRAILER, format_pointer
from syncer.protocols.names import one_line
from syncer.protocols.store import now
from syncer.protocols.texts import refuse_hazards
from syncer.repository import LocalRepository, contains, unfinished_operation
from syncer.text import Text, conflicts_opened

Consent = Callable[[dict[str, list[str]]], bool]  # given each warning with its commits or files: go ahead?
_MOST_NAMED = 20


@dataclass(frozen=True)
class Handoff:
    pointer: str
    commit: str
    entry: Entry
    clashes: list[str]
    also_pushed: list[str]
    left_behind: list[str]  # files with uncommitted work
    waiting: int  # entries from elsewhere that this machine has not picked up
    behind: bool  # uncommitted work kept the remote's other changes out of the work tree


@dataclass(frozen=True)
class _PlannedPush:
    pushed: str
    local: str  # where the local branch goes: `pushed`, or a parent of it
    merged: MergedContext
    theirs: str
    others: list[str]


class _Sender:
    def __init__(self, repository: LocalRepository, entry: Entry, source: str | None, consent: Consent) -> None:
        self.repository, self.entry, self.consent = repository, entry, consent
        self.remote, self.branch = _destination(repository)
        self.head = repository.commit_of("HEAD")
        self.file = context_file.read(repository)
        _refuse_unsendable_file(repository, self.file)
        self.ours = context_file.with_entry(self.file.body, entry.text)
        self.left_behind = _uncommitted_work(repository, source)
        self.agreed: set[str] = set()

    def send(self) -> Handoff:
        repository = self.repository
        plan = checkout.remote_branch(repository, self.remote, self.branch).advance(self._plan)
        late = checkout.update_context(repository, self.file.body, plan.merged.text)
        stuck = checkout.follow(repository, self.head, plan.local)
        theirs = {entry.trimmed for entry in read_history(plan.theirs).entries}
        seen.mark(repository.root, [e for e in read_history(self.ours).entries if e.trimmed not in theirs])
        return Handoff(
            format_pointer(self.remote, self.branch, plan.pushed, context_file.git_path(repository), self.entry.stamp),
            plan.pushed,
            self.entry,
            plan.merged.clashes + late.clashes,
            plan.others,
            self.left_behind,
            len(seen.unseen(repository.root, [late.text])),
            behind=bool(stuck) or plan.local != plan.pushed,
        )

    def _plan(self, tip: str | None) -> tuple[str, _PlannedPush]:
        repository, head = self.repository, self.head
        fork = repository.git.maybe("merge-base", head, tip) if head and tip else None
        base, theirs = context_file.committed(repository, fork, tip)
        refuse_hazards(self.file.body, CONTEXT_FILE, already_sent=base + theirs if tip else self._published_text())
        others = self._other_commits(tip)
        self._agree(others)
        merged = merge_context(base, self.ours, theirs)
        if not any(entry.trimmed == self.entry.trimmed for entry in read_history(merged.text).entries):
            context_file.with_entry(theirs, self.entry.text)  # names the unclosed block that would hide it
        blob = checkout.store_blob(repository, context_file.encode(self.file, merged.text))
        pushed, local = self._commits(tip, blob)
        return pushed, _PlannedPush(pushed, local, merged, theirs, others)

    def _published_text(self) -> str:
        """For a new branch: the file where the branch leaves those that the remote has."""
        listed = self.repository.git.maybe("rev-list", "--boundary", "HEAD", "--not", f"--remotes={self.remote}")
        boundary = [line[1:] for line in listed.split() if line.startswith("-")] if listed else [self.head or ""]
        return "".join(context_file.committed(self.repository, *boundary))

    def _other_commits(self, tip: str | None) -> list[str]:
        if not self.head:
            return []
        published = tip or f"--remotes={self.remote}"
        log = ("log", "--no-show-signature", "--format=%h %s", self.head, "--not", published, "--")
        return [line for line in self.repository.git.text(*log).split("\n") if line]

    def _agree(self, commits: list[str]) -> None:
        """Ask about both at once, since --yes agrees to both."""
        files = self.left_behind[:_MOST_NAMED]
        if unnamed := len(self.left_behind) - len(files):
            files.append(f"and {unnamed} more")
        if self.agreed.issuperset([*commits, *files]):
            return
        warnings = {
            f"These unpushed commits would go to {self.remote}/{self.branch} with the handoff": commits,
            "This uncommitted work would stay on this machine": files,
        }
        warnings = {warning: items for warning, items in warnings.items() if items}
        if not self.consent(warnings):
            cause = " ".join(f"{warning}: {'; '.join(items)}." for warning, items in warnings.items())
            raise SyncError(cause, "If that is what you want, run again with --yes.")
        self.agreed.update(commits, files)

    def _commits(self, tip: str | None, blob: str) -> tuple[str, str]:
        """The commit to push, and the one that the local branch can move to."""
        repository, head = self.repository, self.head
        message = f"Hand off: {self.entry.topic}\n\n{TRAILER}: {self.entry.stamp}\n"

        def on_top(tree_of: str | None, *parents: str | None) -> str:
            tree = checkout.tree_with_context(repository, tree_of, blob)
            return checkout.commit(repository, tree, list(parents), message)

        if tip is None or contains(repository.git, head, tip):
            return (commit := on_top(head, head)), commit
        only_behind = contains(repository.git, tip, head)
        tree = tip if only_behind else checkout.merged_tree(repository, str(head), tip)
        can_follow = checkout.can_follow(repository, head, tree)
        if only_behind and (can_follow or head is None):
            return (commit := on_top(tip, tip)), commit
        # A merge whose second parent is ours: whenever the user is ready, their branch can fast-forward to it.
        local = on_top(head, head)
        merge = on_top(tree, tip, local)
        return merge, merge if can_follow else local


def _destination(repository: LocalRepository) -> tuple[str, str]:
    if operation := unfinished_operation(repository.git):
        raise SyncError(f"A {operation} is under way here.", "Finish or abort it, then run again.")
    if not repository.branch:
        raise SyncError("No branch is checked out.", "Run `git switch BRANCH`, then run again.")
    if not repository.upstream:
        raise SyncError(
            "This repository has no remote, so no other machine could read a handoff.",
            f"Run `git remote add origin URL`. On one machine, just append the entry to {CONTEXT_FILE}.",
        )
    return repository.upstream


def _uncommitted_work(repository: LocalRepository, source: str | None) -> list[str]:
    going = {(repository.root / CONTEXT_FILE).resolve(), source and Path(source).resolve()}
    return [path for path in checkout.uncommitted(repository) if (repository.git.folder / path).resolve() not in going]


def _refuse_unsendable_file(repository: LocalRepository, file: Text) -> None:
    path = context_file.git_path(repository)
    if repository.git.ignored([path]):
        raise SyncError(f"Git is told to ignore {path}.", f"If it may be pushed: `git add --force {CONTEXT_FILE}`.")
    if IndexModes(repository.root).as_git_sees(CONTEXT_FILE, disk.File(file.encode(file.body))).link:
        raise SyncError(f"{path} is a symbolic link.", "Put a plain file in its place, then run again.")
    last, staged = context_file.committed(repository, "HEAD", ":0")
    if conflicts_opened(file.body) > conflicts_opened(last):
        raise SyncError(f"{CONTEXT_FILE} holds conflict markers.", "Resolve them, then run again.")
    if set(staged.split("\n")) - set(last.split("\n")) - set(file.body.split("\n")):
        raise SyncError(
            f"{CONTEXT_FILE} has staged lines that are no longer in the file, and committing it would drop them.",
            f"See them with `git diff {CONTEXT_FILE}`; `git add {CONTEXT_FILE}` lets them go.",
        )


def _make_entry(role: str, topic: str | None, body: str, source: str) -> Entry:
    if not body.strip():
        raise SyncError(f"{source} is empty.", "Write what the other side needs to know, then run again.")
    refuse_hazards(body, source)
    role, topic = one_line(role, "--role"), one_line(topic or "handoff", "--topic")
    refuse_hazards(f"{role}\n{topic}", "The heading")
    return read_history(new_entry(now(), role, topic, body)).entries[0]


def hand_off(
    repository: LocalRepository, role: str, topic: str | None, body: str, source: str | None, consent: Consent
) -> Handoff:
    """`source` names the file that held the body. With none, a failed handoff saves the body so that it is not lost."""
    entry = _make_entry(role, topic, body, source or "The entry")
    try:
        with context_file.locked(repository.root):
            return _Sender(repository, entry, source, consent).send()
    except SyncError as error:
        if source:
            raise
        kept = disk.state_folder(repository.root) / f"unsent-{disk.digest(body)[:8]}.md"
        disk.save(kept, body.encode())
        raise SyncError(error.cause, f"{error.next_step} Your text is kept: give it as --file {kept}") from error
