"""A bare copy of a template's branches and tags, in the cache."""

import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from syncer import cache, limits
from syncer.address import git_url, local_path, without_login
from syncer.disk import File, digest, write_file
from syncer.errors import SyncError, without_credentials
from syncer.git import NO_HOOKS, Done, Git, GitError, as_options, object_format
from syncer.project.lock import holding

Contact = Literal["always", "if-needed", "never"]
_PATIENCE_SECONDS = 60
_WANTS_LOGIN = re.compile(r"could not read (Username|Password)|Authentication failed|error: 40[13]|not found")

# So that a version renders the same on every machine. On Windows, git has tried for itself whether links can be made.
_AS_COMMITTED = ["core.autocrlf=false", "core.eol=lf", "clone.defaultRemoteName=origin"]
if os.name != "nt":
    _AS_COMMITTED.append("core.symlinks=true")


class Unreachable(SyncError):
    """The template could not be contacted, and the cache cannot stand in."""


class Refs(NamedTuple):
    """The template's refs when we last looked: name to commit."""

    head: str | None
    default_branch: str | None
    branches: dict[str, str]
    tags: dict[str, str]


@dataclass(frozen=True)
class Checkout:
    """One commit's files in a temporary folder."""

    folder: Path
    modes: dict[str, int]
    config: dict[str, object] | None = None  # copier.yml as Copier read it, if the files will not change


def parse_refs(listing: str) -> Refs:
    targets = {}
    default_branch = None
    for line in listing.splitlines():
        target, _, name = line.partition("\t")
        if not target.startswith("ref: "):
            targets[name.removesuffix("^{}")] = target  # an annotated tag's commit follows the tag itself
        elif name == "HEAD":
            default_branch = target.removeprefix("ref: refs/heads/")
    branches, tags = (
        {name.removeprefix(prefix): commit for name, commit in targets.items() if name.startswith(prefix)}
        for prefix in ("refs/heads/", "refs/tags/")
    )
    if "HEAD" not in targets:  # a bare repository whose HEAD names a branch that was never pushed
        default_branch = next((name for name in ("main", "master", *branches) if name in branches), None)
    return Refs(targets.get("HEAD") or branches.get(default_branch or ""), default_branch, branches, tags)


def absolute_address(address: str, start: Path) -> str:
    """The address as a project should record it: a relative path would mean something else from elsewhere."""
    path = local_path(address)
    return str((start / path).resolve()) if path and not path.is_absolute() else address


def _find(address: str, project: Path) -> str:
    """What git can fetch. Copier records a relative path as typed, from a folder that it does not record."""
    url = git_url(address)
    path = local_path(url)
    if path is None or path.is_absolute():
        return url
    candidates = [Path(os.path.normpath(folder / path)) for folder in (project, *project.parents)]
    if not path.name:  # `copier copy . ../project` was run inside the template
        siblings = [config.parent for config in project.parent.glob("*/copier.y*ml")]
        candidates += siblings if len(siblings) == 1 else []
    return str(next((found for found in candidates if found != project and _is_template(found)), candidates[0]))


def _is_template(path: Path) -> bool:
    return path.is_file() or (path / "objects").is_dir() or ((path / ".git").exists() and any(path.glob("copier.y*ml")))


class Mirror:
    """`contact` says when the template is asked: at most once. `meanwhile` runs while a new version is fetched."""

    def __init__(
        self, address: str, project: Path, contact: Contact = "always", meanwhile: Callable[[], object] | None = None
    ) -> None:
        self.address = address
        self.url = _find(address, project)
        self.contact, self._meanwhile = contact, meanwhile
        self.unreachable: Unreachable | None = None  # set when the cache had to stand in
        self.folder = cache.writable_folder(f"mirrors/{digest(without_login(self.url))[:20]}")
        self.git = Git(self.folder, {"GIT_DIR": str(self.folder)}, hooks=False)
        self._listing_file = self.folder / "wf-sync-refs"
        self._contacted = False
        self._login: dict[str, str] = {}
        if self.url == str(project):
            raise self._unreachable("the recorded address is relative, and names the project itself")

    @property
    def last_contact(self) -> float | None:
        return self._listing_file.stat().st_mtime if self._stored_listing() is not None else None

    def _stored_listing(self) -> str | None:
        checksum, _, listing = os.fsdecode(
            self._listing_file.read_bytes() if self._listing_file.is_file() else b""
        ).partition("\n")
        return listing if checksum == digest(listing) else None

    @cached_property
    def listing(self) -> str:
        """The refs as git lists them. It stands for the mirror's state in cache keys."""
        if self.contact == "always" or self._stored_listing() is None:
            self.refresh()
        listing = self._stored_listing()
        if listing is None:
            raise self.unreachable or self._unreachable("it is not in the cache, and the network was not to be used")
        return listing

    @cached_property
    def refs(self) -> Refs:
        return parse_refs(self.listing)

    def _unreachable(self, reason: str) -> Unreachable:
        return Unreachable(
            f"Cannot reach the template {self.address}: {reason}.",
            "Check the address and your access to it. If it has moved, run `wf-sync pull --template URL`.",
        )

    def refresh(self, patience: float = 600) -> None:
        """Catch up with the template, if that is allowed and has not been tried yet. `patience` is for the lock."""
        if self._contacted or self.contact == "never":
            return
        self._contacted = True
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        listed = self._list_refs({"GIT_TERMINAL_PROMPT": "0"})
        if listed.status and _WANTS_LOGIN.search(listed.stderr):
            self._login = self.credentials()
            listed = self._list_refs(self._login)
        if listed.status:
            self.unreachable = self._unreachable(listed.reason)
        elif listed.text == self._stored_listing():
            self._listing_file.touch()
        else:
            from concurrent.futures import ThreadPoolExecutor

            old, new = parse_refs(self._stored_listing() or ""), parse_refs(listed.text)
            with holding(self.folder.with_suffix(".lock"), self.address, patience), ThreadPoolExecutor(1) as pool:
                fetching = pool.submit(self._fetch, listed.text)
                if self._meanwhile and (old.tags or old.head) != (new.tags or new.head):
                    self._meanwhile()
                fetching.result()
            for stale in ("listing", "refs"):
                self.__dict__.pop(stale, None)

    def _list_refs(self, env: dict[str, str]) -> Done:
        arguments = ("ls-remote", "--symref", "--", self.url, "HEAD", "refs/heads/*", "refs/tags/*")
        return Git(self.folder.parent, env).run(*arguments, timeout=_PATIENCE_SECONDS)

    def credentials(self) -> dict[str, str]:
        """The environment in which git can use the forge's token."""
        if not self.url.startswith("http"):
            return {}
        from syncer.forge.connect import git_env

        return git_env(self.url)

    def _fetch(self, listing: str) -> None:
        refs = parse_refs(listing)
        refspecs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
        if refs.head and not refs.default_branch:
            refspecs.append("+HEAD:refs/wf-sync/head")

        def attempt() -> Done:
            if not self.folder.exists():
                hashes = object_format(refs.head or next(iter(refs.tags.values()), ""))
                Git(self.folder.parent).must("init", "--quiet", "--bare", "--template=", hashes, self.folder.name)
            # The address is never stored, since it may hold a token. One pack is faster than loose objects.
            options = ("--quiet", "--prune", "--update-shallow", "--no-write-fetch-head", "--no-auto-gc", "--keep")
            return self.git.with_env(**self._login).run("fetch", *options, "--", self.url, *refspecs)

        existed = self.folder.exists()
        done = attempt()
        if done.status and existed:  # the template answered just now, so suspect our copy
            self._discard()
            done = attempt()
        if done.status:
            self.unreachable = self._unreachable(done.reason)
        else:
            write_file(self._listing_file, File(os.fsencode(f"{digest(listing)}\n{listing}")))

    def _discard(self) -> None:
        for path in self.folder.rglob("*"):
            path.chmod(stat.S_IRWXU)  # Windows does not delete git's read-only files
        shutil.rmtree(self.folder, ignore_errors=True)

    def _healed(self) -> bool:
        """Fetch the mirror anew if it is damaged."""
        if self.contact == "never" or self.git.run("fsck", "--no-dangling").status == 0:
            return False
        self._discard()
        self._contacted = False
        self.refresh()
        if self.unreachable:
            raise self.unreachable
        return True

    def text(self, *args: str, env: dict[str, str] | None = None) -> str:
        """Run git in the mirror, healing it if that fails."""
        git = self.git.with_env(**env or {})
        try:
            return git.text(*args)
        except GitError:
            if not self._healed():
                raise
            return git.text(*args)

    def remembered(self, *args: str) -> str:
        """As `text`, for a question whose answer changes only when the refs do."""
        return cache.remember("git", (self.listing, args), lambda: self.text(*args))

    def resolve(self, name: str) -> str | None:
        """The commit that a tag, branch, hash or `git describe` name stands for."""
        found = self.peek(name)
        if found is None:
            self.refresh()
            found = self.peek(name) or (self.peek(name) if self._healed() else None)
        return found

    def peek(self, name: str) -> str | None:
        """As `resolve`, for a name that may well be unknown: it neither fetches nor heals."""
        refs = self.refs
        named = {"HEAD": refs.head, **refs.branches, **refs.tags}
        if name in named or name in named.values():
            return named.get(name, name)
        return self.git.maybe("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def mentions(self, commit: str, word: str, *patterns: str) -> int:
        """How many lines of the commit's files, or of those matching the patterns, have the word."""
        return cache.remember("git", (commit, word, patterns), lambda: self._count(commit, word, patterns))

    def _count(self, commit: str, word: str, patterns: tuple[str, ...]) -> int:
        search = self.git.with_env(GIT_LITERAL_PATHSPECS="0")
        found = search.run("grep", "-chFw", "-e", word, commit, "--", *patterns)
        if found.stderr:  # no match is silent
            if not self._healed():
                raise GitError(f"Cannot search the template: {found.reason}.", f"Delete {self.folder}, then run again.")
            return self._count(commit, word, patterns)
        return sum(map(int, found.text.split()))

    def time_of(self, commit: str) -> int:
        return int(self.remembered("log", "-1", "--format=%ct", commit))

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.remembered("rev-list", "-1", ancestor, f"^{commit}")

    @contextmanager
    def checkout(self, commit: str, *, with_git: bool = False) -> Iterator[Checkout]:
        """The files that Copier would clone. Without `with_git` there is no repository, which is much faster."""
        entries = [entry.split("\t", 1) for entry in self.text("ls-tree", "-r", "-z", commit).split("\0") if entry]
        limits.enforce(self.address, "files", len(entries), limits.TEMPLATE_FILES)
        modes = {path: int(details[:6], 8) for details, path in entries}
        with TemporaryDirectory(prefix="wf-sync-", ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "template").resolve()
            folder.mkdir()
            settings = as_options(_AS_COMMITTED)
            with self._reaching_lfs(commit, modes) as (remote, login):
                if with_git or ".gitmodules" in modes:
                    git = Git(folder, {"GIT_LITERAL_PATHSPECS": "0", **login}, hooks=False)
                    options = ("--quiet", "--shared", "--no-checkout", *as_options(NO_HOOKS))  # Copier runs git too
                    git.must(*settings, "clone", *options, "--", str(self.folder), ".")
                    git.must("remote", "set-url", "--", "origin", without_credentials(self.url))
                    git.must(*settings, *remote, "checkout", "--quiet", "--detach", commit)
                    git.must(*settings, "submodule", "update", "--init", "--recursive")
                else:
                    env = {"GIT_WORK_TREE": str(folder), "GIT_INDEX_FILE": str(Path(scratch, "index")), **login}
                    self.text(*settings, *remote, "read-tree", "-u", "--reset", commit, env=env)
            yield Checkout(folder, modes)

    @contextmanager
    def _reaching_lfs(self, commit: str, paths: Iterable[str]) -> Iterator[tuple[list[str], dict[str, str]]]:
        """The options and environment for a checkout. Git LFS downloads from a remote, and the mirror stores none."""
        has_attributes = any(path.endswith(".gitattributes") for path in paths)
        if self.contact == "never" or not (has_attributes and self.mentions(commit, "lfs", "*.gitattributes")):
            yield [], self._login
            return
        try:
            yield as_options([f"remote.origin.url={self.url}"]), self._login or self.credentials()
        finally:
            shutil.rmtree(self.folder / "lfs/logs", ignore_errors=True)  # they quote the address, token and all
