"""Git's trees and commits, made without a work tree or an index."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.disk import File
from syncer.git import Done, Git, as_options

LINK, _EXECUTABLE, _PLAIN = "120000", "100755", "100644"


def mode_of(file: File) -> str:
    return LINK if file.link else _EXECUTABLE if file.executable else _PLAIN


def tree_with(git: Git, start: str, files: Mapping[str, File | None]) -> str:
    """The tree of `start` with these files, byte for byte; None takes one out."""
    present = {path: file for path, file in files.items() if file}
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        copies = [Path(scratch, str(number)) for number in range(len(present))]
        for copy, file in zip(copies, present.values(), strict=True):
            copy.write_bytes(file.data)
        names = os.fsencode("".join(f"{copy}\n" for copy in copies))
        stored = git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()
    blobs = dict.fromkeys(files) | dict(zip(present, stored, strict=True))
    return tree_with_blobs(git, start, blobs, {path for path, file in present.items() if file.executable})


def tree_with_blobs(
    git: Git, start: str | None, blobs: Mapping[str, str | None], executable: Iterable[str] = ()
) -> str:
    """As `tree_with`, for stored files. One that was executable stays so, since Windows has no such bit."""
    return _edited(git, start, blobs, set(executable), "") or git.text("mktree")


def _edited(git: Git, tree: str | None, blobs: Mapping[str, str | None], executable: set[str], at: str) -> str | None:
    """None for an empty tree. Only the folders on the way to the files are read."""
    listed = git.text("ls-tree", "--full-tree", "-z", tree).split("\0")[:-1] if tree else []
    entries = {name: details.split() for details, name in (entry.split("\t", 1) for entry in listed)}
    below: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
    for path, blob in blobs.items():
        name, slash, rest = path.partition("/")
        if slash:
            below[name][rest] = blob
        elif blob:
            is_executable = at + name in executable or _EXECUTABLE in entries.get(name, ())
            entries[name] = [_EXECUTABLE if is_executable else _PLAIN, "blob", blob]
        else:
            entries.pop(name, None)
    for name, inner in below.items():
        folder = entries.pop(name)[2] if "tree" in entries.get(name, ()) else None
        if edited := _edited(git, folder, inner, executable, f"{at}{name}/"):
            entries[name] = ["040000", "tree", edited]
    listing = nul_separated(f"{' '.join(details)}\t{name}" for name, details in entries.items())
    return git.text("mktree", "-z", "--missing", stdin=listing) if entries else None


def commit_tree(
    git: Git, tree: str, parents: Sequence[str | None], message: str, *, signs: bool, settings: Iterable[str] = ()
) -> Done:
    """A parent of None is the empty history."""
    options = [word for parent in parents if parent for word in ("-p", parent)]
    signing = "--gpg-sign" if signs else "--no-gpg-sign"
    return git.run(*as_options(settings), "commit-tree", signing, *options, tree, stdin=message.encode())


def nul_separated(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\0" for item in items).encode("utf-8", "surrogateescape")
