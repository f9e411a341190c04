"""The one way to run git."""

import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

from syncer.disk import find_program
from syncer.errors import SyncError, without_credentials

OLDEST_GIT = (2, 38)
# Git exports these to hooks. Left set, they would aim our calls at the hook's repository, or change what a path means.
_CALLER_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_DIR GIT_GRAFT_FILE GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE "
    "GIT_NAMESPACE GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_QUARANTINE_PATH GIT_SHALLOW_FILE GIT_WORK_TREE "
    "GIT_GLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_LITERAL_PATHSPECS GIT_NOGLOB_PATHSPECS"
)
# These act for the user, whose hooks must run as if the user had typed them: with none of the settings below.
_RUN_HOOKS = frozenset(["checkout", "commit", "fetch", "hook", "merge", "push", "tag", "update-ref"])
# Newer gits also run hooks that are defined in the settings, whatever core.hooksPath is.
_HOOK_EVENTS = ("post-checkout", "post-index-change", "pre-auto-gc", "pre-push", "reference-transaction")
NO_HOOKS = (f"core.hooksPath={os.path.abspath(os.devnull)}", *(f"hook.{name}.enabled=false" for name in _HOOK_EVENTS))
_PLAIN_SETTINGS = (
    *(f"{name}=false" for name in ("core.quotePath", "color.ui", "log.showSignature", "log.follow")),
    "core.safecrlf=false",  # it would refuse each file that we wrote with LF
    *NO_HOOKS,
)
_USAGE_STATUS = 129
_NOT_UNDERSTOOD = re.compile(r"unknown (option|switch|rev --)|unrecognized argument")
_DISTRUSTED = re.compile(r"git config --global --add safe\.directory (.+)")
# An empty GIT_ASKPASS also sets core.askPass and SSH_ASKPASS aside.
NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
NO_USER = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "wf-sync"), ("EMAIL", "wf-sync@users.noreply.invalid"))
}


def isolate_from_caller() -> None:
    """Drop a calling hook's repository, for us and every program we start; forbid prompts without a terminal."""
    for name in _CALLER_VARIABLES.split():
        os.environ.pop(name, None)
    if not os.isatty(0):
        os.environ.update(GIT_TERMINAL_PROMPT="0", GCM_INTERACTIVE="never")


@cache
def _program() -> str:
    if found := find_program("git"):
        return found
    raise SyncError("Git was not found.", "Install git and put its folder on PATH, as an absolute path.")


def as_options(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def object_format(object_name: str) -> str:
    """The option for `git init` that suits a full hash. Git cannot fetch from one format into the other."""
    return f"--object-format={'sha256' if len(object_name) == 64 else 'sha1'}"


class GitError(SyncError):
    """Git failed where the caller expected success."""


class Done(NamedTuple):
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self) -> str:
        return self.stdout.decode("utf-8", "surrogateescape").removesuffix("\n")

    @property
    def reason(self) -> str:
        """Git's own explanation of a failure, on one line."""
        said = [line.strip() for line in self.stderr.splitlines() if line.strip() and not line.startswith("hint:")]
        return " ".join(said[:3]).removeprefix("fatal: ").rstrip(".") or f"exit status {self.status}"


def _refuse_unfit_git(failed: Done) -> None:
    """Some failures are no answer to what was asked, and a caller would name a wrong cause for them."""
    if distrusted := _DISTRUSTED.search(failed.stderr):
        raise GitError(
            f"Git does not trust {distrusted[1].strip()}, which belongs to another user (safe.directory).",
            f"If you trust it, run `{distrusted[0].strip()}`.",
        )
    if failed.status == _USAGE_STATUS or _NOT_UNDERSTOOD.search(failed.stderr):
        said = subprocess.run([_program(), "--version"], capture_output=True, check=False).stdout
        found = re.search(rb"(\d+)\.(\d+)", said)
        if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
            raise SyncError(
                f"Git {found[0].decode()} is too old for this.",
                f"Install git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later.",
            )


@dataclass(frozen=True)
class Git:
    """Git in one folder. Put `--` before anything that a user named.

    Paths are literal, never patterns, except for the commands that run the user's hooks.
    """

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    hooks: bool = True  # False for a repository that is ours, not the user's

    def with_env(self, **env: str) -> "Git":
        return replace(self, env={**self.env, **env})

    def run(self, *args: str, stdin: bytes = b"", timeout: float | None = None) -> Done:
        """Run a command whose failure the caller handles. A timeout counts as a failure."""
        if not self.folder.is_dir():
            return Done(128, b"", f"{self.folder} is not a folder")
        started = self._started(args)
        try:
            stdout, stderr = started.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            return Done(128, b"", f"no answer within {timeout:g} seconds")
        finally:
            started.terminate()  # if it still runs; unlike a kill, this lets git remove its lock files
        done = Done(started.returncode, stdout, without_credentials(stderr.decode("utf-8", "replace")))
        if done.status:
            _refuse_unfit_git(done)
        return done

    def _started(self, args: tuple[str, ...]) -> "subprocess.Popen[bytes]":
        runs_hooks = args[0] in _RUN_HOOKS
        command = [_program(), *as_options(() if runs_hooks and self.hooks else _PLAIN_SETTINGS), *args]
        if runs_hooks:  # GitPython would set LC_ALL for them, also for those of a remote on this machine
            pipe, env = subprocess.PIPE, {**os.environ, **self.env}
            return subprocess.Popen(command, cwd=self.folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
        from git.cmd import Git as GitPython

        env = {"GIT_LITERAL_PATHSPECS": "1", **self.env}
        started = GitPython(self.folder).execute(command, as_process=True, istream=subprocess.PIPE, env=env)
        return cast("subprocess.Popen[bytes]", started)  # a wrapper that passes every call on

    def must(self, *args: str, stdin: bytes = b"") -> Done:
        """Run a command that has to succeed."""
        done = self.run(*args, stdin=stdin)
        if done.status:
            command = next(word for word in args if not word.startswith("-") and "=" not in word)
            raise GitError(f"git {command} failed in {self.folder}: {done.reason}.", "Fix that, then run again.")
        return done

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return self.must(*args, stdin=stdin).text

    def maybe(self, *args: str) -> str | None:
        """The output, or None where failure is an answer."""
        done = self.run(*args)
        return None if done.status else done.text

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that git ignores; none outside a repository."""
        # Git goes through its whole index for each path, so only those that match a pattern are looked up there.
        matching = self._check_ignore(paths, "--no-index")
        return self._check_ignore(matching) if matching else matching

    def _check_ignore(self, paths: Iterable[str], *options: str) -> set[str]:
        request = "".join(f"./{path}\0" for path in paths).encode("utf-8", "surrogateescape")
        found = self.with_env(GIT_LITERAL_PATHSPECS="0").run("check-ignore", *options, "-z", "--stdin", stdin=request)
        return {path.removeprefix("./") for path in found.text.split("\0") if path}

    def with_identity(self) -> "Git":
        """With wf-sync's name if the user has set none: git would fail, or make one from this machine's name."""
        if self.maybe("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"):
            return self
        return self.with_env(**NO_USER)

    def blobs(self, names: list[str]) -> list[bytes | None]:
        """The content of many objects (`HASH` or `COMMIT:PATH`) in one call; None for a missing one."""
        request = "".join(f"{name}\n" for name in names).encode("utf-8", "surrogateescape")
        output = self.must("cat-file", "--batch", stdin=request).stdout
        found: list[bytes | None] = []
        position = 0
        while position < len(output):
            start = output.index(b"\n", position) + 1
            size = output[position : start - 1].rpartition(b" ")[2]
            found.append(output[start : start + int(size)] if size.isdigit() else None)
            position = start + int(size) + 1 if size.isdigit() else start
        return found
