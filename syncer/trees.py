"""Git's trees, commits and index, edited without the work tree."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from syncer.disk import File
from syncer.git import Done, Git, as_options

LINK, EXECUTABLE, PLAIN = "120000", "100755", "100644"


class Entry(NamedTuple):
    """A file in a tree or an index."""

    mode: str
    blob: str


def mode_of(file: File) -> str:
    return LINK if file.link else EXECUTABLE if file.executable else PLAIN


def entries(git: Git, commit: str | None = None, *paths: str) -> dict[str, Entry]:
    """Those of the commit, or else of the index."""
    command, column = (("ls-tree", "-z", "-r", commit), 2) if commit else (("ls-files", "-z", "--stage"), 1)
    listed = (line.split("\t", 1) for line in git.text(*command, "--", *paths).split("\0")[:-1])
    return {path: Entry(details[:6], details.split()[column]) for details, path in listed}


def stage(git: Git, files: Mapping[str, Entry | None]) -> None:
    """None takes a file out. One whose edits the person has told git to overlook stays so."""
    marks = {line[2:]: line[0] for line in git.text("ls-files", "-z", "-v").split("\0")[:-1]}
    present = {path: entry for path, entry in files.items() if entry}
    git.must("update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(files.keys() - present))
    listing = nul_separated(f"{entry.mode} {entry.blob}\t{path}" for path, entry in present.items())
    git.must("update-index", "-z", "--index-info", stdin=listing)
    for option, letters in (("--skip-worktree", "Ss"), ("--assume-unchanged", "hs")):
        if marked := [path for path in present if marks.get(path, "H") in letters]:
            git.must("update-index", option, "-z", "--stdin", stdin=nul_separated(marked))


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
    held = {name: details.split() for details, name in (entry.split("\t", 1) for entry in listed)}
    below: defaultdict[str, dict[str, str | None]] = defaultdict(dict)
    for path, blob in blobs.items():
        name, slash, rest = path.partition("/")
        if slash:
            below[name][rest] = blob
        elif blob:
            is_executable = at + name in executable or EXECUTABLE in held.get(name, ())
            held[name] = [EXECUTABLE if is_executable else PLAIN, "blob", blob]
        else:
            held.pop(name, None)
    for name, inner in below.items():
        folder = held.pop(name)[2] if "tree" in held.get(name, ()) else None
        if edited := _edited(git, folder, inner, executable, f"{at}{name}/"):
            held[name] = ["040000", "tree", edited]
    listing = nul_separated(f"{' '.join(details)}\t{name}" for name, details in held.items())
    return git.text("mktree", "-z", "--missing", stdin=listing) if held else None


def commit_tree(
    git: Git, tree: str, parents: Sequence[str | None], message: str, *, signs: bool, settings: Iterable[str] = ()
) -> Done:
    """A parent of None is the empty history."""
    options = [word for parent in parents if parent for word in ("-p", parent)]
    signing = "--gpg-sign" if signs else "--no-gpg-sign"
    return git.run(*as_options(settings), "commit-tree", signing, *options, tree, stdin=message.encode())


def nul_separated(items: Iterable[str]) -> bytes:
    return "".join(f"{item}\0" for item in items).encode("utf-8", "surrogateescape")
