"""Make a commit for an address, with no work tree: its files, its author, and whether they sign it."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.address import local_path
from syncer.disk import File
from syncer.errors import SyncError, without_credentials
from syncer.git import NO_USER, Git, as_options

_SIGNING_SETTINGS = r"^(user\.signingkey|gpg\..*)$"


@dataclass(frozen=True)
class Author:
    """`signing` is git's settings for the signature, as NAME=VALUE."""

    name: str
    email: str
    signs: bool = False
    signing: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"

    def commit(self, git: Git, tree: str, parents: Sequence[str], message: str) -> str:
        identity = {variable: self.name if variable.endswith("NAME") else self.email for variable in NO_USER}
        arguments = as_options(self.signing)
        arguments += ["commit-tree", "--gpg-sign" if self.signs else "--no-gpg-sign", tree]
        arguments += [word for parent in parents for word in ("-p", parent)]
        done = git.with_env(**identity).run(*arguments, stdin=message.encode())
        if done.status:
            advice = "commit.gpgSign is on: unlock or mend your signing key" if self.signs else "Fix that"
            raise SyncError(f"Cannot commit as {self}: {done.reason}.", f"{advice}, then run again. Nothing was sent.")
        return done.text

    def tag(self, git: Git, commit: str, name: str, message: str) -> str:
        """An annotated tag's object. No ref is made for it."""
        header = f"object {commit}\ntype commit\ntag {name}\ntagger {self} {int(time.time())} +0000\n"
        return git.text("mktag", stdin=f"{header}\n{message}".encode("utf-8", "surrogateescape"))


_NOBODY = Author(NO_USER["GIT_AUTHOR_NAME"], NO_USER["GIT_AUTHOR_EMAIL"])


def author_in(git: Git, *options: str) -> Author | None:
    """The author of a commit in this repository; None where git would make one up from the machine's name."""
    said = git.maybe(*options, "-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT") or ""
    if not (identity := re.match(r"(.*) <(.*)>", said)):
        return None
    author = Author(identity[1], identity[2])
    if git.maybe(*options, "config", "--type=bool", "commit.gpgSign") != "true":
        return author
    listed = git.maybe(*options, "config", "--null", "--get-regexp", _SIGNING_SETTINGS) or ""
    return replace(author, signs=True, signing=tuple(one.replace("\n", "=", 1) for one in listed.split("\0") if one))


def author_for(address: str, copy: Git) -> Author:
    """The author of a commit in a clone of the address. `copy` is a repository of ours, with no identity of its own.

    Git is told the remote for `includeIf "hasconfig:..."`, and asked inside a local repository for `"gitdir:..."`.
    """
    folder = local_path(address)
    git = Git(folder) if folder and folder.is_dir() else copy
    return author_in(git, "-c", f"remote.wf-sync.url={without_credentials(address)}") or _NOBODY


def tree_with(git: Git, parent: str, files: Mapping[str, File | None]) -> str:
    """The parent's tree with these files; None takes one out."""
    with TemporaryDirectory(prefix="wf-sync-") as scratch:
        git = git.with_env(GIT_INDEX_FILE=str(Path(scratch, "index")))
        git.must("read-tree", parent)
        modes = {entry.partition("\t")[2]: entry[:6] for entry in git.text("ls-files", "-z", "--stage").split("\0")}
        present = {source: file for source, file in files.items() if file}
        for number, file in enumerate(present.values()):
            Path(scratch, str(number)).write_bytes(file.data)
        names = os.fsencode("".join(f"{Path(scratch, str(number))}\n" for number in range(len(present))))
        blobs = git.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=names).split()
        entries = [f"0 {'0' * len(parent)}\t{source}" for source in files.keys() - present.keys()]
        for (source, file), blob in zip(present.items(), blobs, strict=True):
            mode = "100755" if file.executable or modes.get(source) == "100755" else "100644"  # Windows has no such bit
            entries.append(f"{mode} {blob}\t{source}")
        listing = "".join(f"{entry}\0" for entry in entries).encode("utf-8", "surrogateescape")
        git.must("update-index", "-z", "--index-info", stdin=listing)
        return git.text("write-tree")
