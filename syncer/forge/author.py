"""The author of a commit for an address, and whether they sign it."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from syncer.address import local_path
from syncer.errors import SyncError, without_credentials
from syncer.git import NO_USER, Git
from syncer.trees import commit_tree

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
        done = commit_tree(git.with_env(**identity), tree, parents, message, signs=self.signs, settings=self.signing)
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
