"""Receive handoffs: fetch, fast-forward, and read the entries from the file."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from syncer import disk
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE, Entry, format_stamp, read_history
from syncer.protocols import context_file
from syncer.protocols.machines import checkout, seen
from syncer.protocols.machines.context_merge import merge_context
from syncer.protocols.machines.pointer import TRAILER, Pointer, parse_pointer
from syncer.repository import LocalRepository, contains, fetch, unfinished_operation


@dataclass(frozen=True)
class PickedEntry:
    entry: Entry
    branch: str | None  # the remote branch that it was read from, if the work tree does not have it


@dataclass(frozen=True)
class Pickup:
    found: list[PickedEntry]
    obstacle: SyncError | None  # why the work tree is not simply what the sender had
    waiting: int = 0


def pick_up_new(repository: LocalRepository) -> Pickup:
    """Every entry that is new here, on this branch or handed off on another."""
    remote = repository.upstream[0] if repository.upstream else repository.shared_remote
    with context_file.locked(repository.root):
        obstacle, refs = None, []
        if remote:
            fetch(repository.git, f"the remote {remote}", remote)
        if repository.upstream:
            ref = checkout.remote_branch(repository, *repository.upstream)
            if tip := ref.read():
                obstacle, refs = _follow(repository, tip), [ref.copy]
        if remote:
            refs += _branches_with_handoffs(repository, remote)
        texts = [context_file.read(repository).body, *context_file.committed(repository, *refs)]
        places = [None, *(name.removeprefix("refs/remotes/") for name in refs)]
        found = [PickedEntry(entry, places[index]) for index, entry in seen.unseen(repository.root, texts)]
        seen.mark(repository.root, [item.entry for item in found])
    return Pickup(found, obstacle)


def _branches_with_handoffs(repository: LocalRepository, remote: str) -> list[str]:
    here = ["--not", "HEAD"] if repository.commit_of("HEAD") else []
    log = ("log", "--no-show-signature", "--format=%S", f"--grep=^{TRAILER}: ", f"--glob=refs/remotes/{remote}/*")
    return sorted(set(repository.git.text(*log, *here, "--").split()))


def pick_up(repository: LocalRepository, message: str) -> Pickup:
    """The entry that the message points at. If it is not there, nothing moves."""
    pointer = parse_pointer(message, repository.remotes)
    place = _place(repository, pointer)
    with context_file.locked(repository.root):
        tip = checkout.remote_branch(repository, *place).read() if place else None
        name = "/".join(place) if place else "this checkout"
        text = context_file.committed(repository, tip)[0] if place else context_file.read(repository).body
        entries = _pointed_at(repository, pointer, read_history(text).entries, name)
        obstacle = None
        if tip and place == repository.upstream:
            obstacle = _follow(repository, tip)
        elif place and not contains(repository.git, repository.commit_of("HEAD"), tip):
            obstacle = SyncError(
                f"The entry is on {name}, which is not the branch that you have checked out.",
                "Switch to that branch before you work on it, then run `wf-sync pickup`.",
            )
        seen.mark(repository.root, entries)
        local = context_file.read(repository).body
    here = {entry.trimmed: entry for entry in read_history(local).entries}
    found = [PickedEntry(here[key], None) if (key := e.trimmed) in here else PickedEntry(e, name) for e in entries]
    return Pickup(found, obstacle, len(seen.unseen(repository.root, [text])))


def _place(repository: LocalRepository, pointer: Pointer) -> tuple[str, str] | None:
    """The remote and branch to read. The sender may call the remote by another name than we do."""
    if not pointer.branch:
        return repository.upstream
    if repository.git.run("check-ref-format", f"refs/heads/{pointer.branch}").status:
        raise SyncError("The pointer names no valid branch.", "Run `wf-sync pickup` alone to see what is new here.")
    if repository.upstream and repository.upstream[1] == pointer.branch:
        return repository.upstream
    remote = pointer.remote or repository.shared_remote
    return (remote, pointer.branch) if remote else None


def _is_at(entry: Entry, time: datetime) -> bool:
    """A time with no offset, on either side, is matched by what the clock showed."""
    if entry.time is None or (entry.has_offset and time.tzinfo):
        return entry.time == time
    return entry.time.replace(tzinfo=None) == time.replace(tzinfo=None)


def _brought_by(repository: LocalRepository, commit: str | None, entries: list[Entry]) -> list[Entry]:
    """Those of the entries that the commit added; if it has been edited since, by its heading."""
    after, before = (
        read_history(text).entries for text in context_file.committed(repository, commit, commit and f"{commit}^")
    )
    older, newer = (Counter(entry.trimmed for entry in side) for side in (before, after))
    brought = {text: entry.heading for entry in after if newer[text := entry.trimmed] > older[text]}
    headings = set(brought.values())
    edited_since = [entry for entry in entries if entry.heading in headings and entry.trimmed not in older]
    return [entry for entry in entries if entry.trimmed in brought] or edited_since


def _pointed_at(repository: LocalRepository, pointer: Pointer, entries: list[Entry], name: str) -> list[Entry]:
    """The entries with the pointer's time. Its commit tells apart those written in the same minute."""
    if pointer.time:
        entries = [entry for entry in entries if _is_at(entry, pointer.time)]
        offset = pointer.time.utcoffset()  # of two machines that wrote in the same minute, it names one
        entries = [entry for entry in entries if entry.time and entry.time.utcoffset() == offset] or entries
    if pointer.commit:
        entries = _brought_by(repository, repository.commit_of(pointer.commit), entries)
    if not entries:
        wanted = [f"[{format_stamp(pointer.time).strip()}]"] if pointer.time else []
        wanted += [f"from commit {pointer.commit}"] if pointer.commit else []
        raise SyncError(
            f"{context_file.git_path(repository)} on {name} has no entry {' '.join(wanted)}.",
            "Do not act on the message. Check that you are in the project that it names, or ask the sender to "
            "hand off again. `wf-sync pickup` alone shows what is new.",
        )
    return list({entry.trimmed: entry for entry in entries}.values())


def _follow(repository: LocalRepository, tip: str) -> SyncError | None:
    """Fast-forward to the remote's tip, carrying along staged and unstaged edits of context.md."""
    head, name = repository.commit_of("HEAD"), " ".join(repository.upstream or ())
    if contains(repository.git, head, tip):
        return None
    if operation := unfinished_operation(repository.git):
        return SyncError(f"A {operation} is under way, so your branch stays put.", "Finish it, then `wf-sync pickup`.")
    if not contains(repository.git, tip, head):
        return SyncError(
            "Your branch and the remote's have diverged, so yours stays put.",
            f"Run `git pull --rebase {name}` before you work on this.",
        )
    old, staged, new = context_file.committed(repository, head, ":0", tip)
    still_staged = merge_context(old, staged, new).text if staged and staged != old else None
    path = repository.root / CONTEXT_FILE
    before = disk.read_file(path)
    clashes = checkout.update_context(repository, old, new).clashes
    updated = disk.read_file(path)
    if not (reason := checkout.follow(repository, head, tip, still_staged)):
        return both_rewrote(clashes) if clashes else None
    if before != updated == disk.read_file(path):
        if before:
            disk.write_file(path, before)
        else:
            path.unlink()
    return SyncError(
        f"Your branch stays put, so as not to disturb your work: {reason}.",
        f"Commit that work, then run `git pull --rebase {name}`.",
    )


def both_rewrote(clashes: list[str]) -> SyncError:
    return SyncError(
        f"Both machines rewrote {', '.join(clashes)}; both versions are in {CONTEXT_FILE}.",
        f"Merge the two versions in {CONTEXT_FILE}, then hand off again.",
    )
