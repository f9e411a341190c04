"""The one way to run git."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from syncer.errors import SyncError, without_credentials

# Git exports these to hooks. Left set, they would aim our calls at the hook's repository.
_REPOSITORY_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_DIR GIT_GRAFT_FILE GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE "
    "GIT_NAMESPACE GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_QUARANTINE_PATH GIT_SHALLOW_FILE GIT_WORK_TREE"
)
# Settings of the user's that would change what we parse.
_PLAIN_OUTPUT = [
    part
    for name in ("core.quotePath", "color.ui", "log.showSignature", "log.follow")
    for part in ("-c", f"{name}=false")
]
NO_USER = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "wf-sync"), ("EMAIL", "wf-sync@users.noreply.invalid"))
}


def isolate_from_caller() -> None:
    """Drop a calling hook's repository, for us and every program we start; forbid prompts without a terminal."""
    for name in _REPOSITORY_VARIABLES.split():
        os.environ.pop(name, None)
    if not os.isatty(0):
        os.environ.update(GIT_TERMINAL_PROMPT="0", GCM_INTERACTIVE="never")


@cache
def _git_program() -> str | None:
    return shutil.which(os.environ.get("GIT_PYTHON_GIT_EXECUTABLE", "git"))


class GitError(SyncError):
    """Git failed where the caller expected success."""


@dataclass(frozen=True)
class Done:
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


@dataclass(frozen=True)
class Git:
    """Git in one folder. Paths are literal, never patterns; put `--` before anything that a user named."""

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)

    def with_env(self, **env: str) -> "Git":
        return Git(self.folder, {**self.env, **env})

    def run(self, *args: str, stdin: bytes = b"", timeout: float | None = None) -> Done:
        """Run a command whose failure the caller handles. A timeout counts as a failure."""
        if not _git_program():
            raise SyncError("Git was not found.", "Install git and put it on PATH.")
        from git.cmd import Git as GitPython

        if not self.folder.is_dir():  # GitPython would silently use the current folder
            return Done(128, b"", f"{self.folder} is not a folder")
        started = GitPython(self.folder).execute(
            [GitPython.GIT_PYTHON_GIT_EXECUTABLE or "git", *_PLAIN_OUTPUT, *args],
            as_process=True,
            istream=subprocess.PIPE,
            env={"GIT_LITERAL_PATHSPECS": "1", **self.env},
        )
        try:
            stdout, stderr = started.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            started.kill()
            return Done(128, b"", f"no answer within {timeout:g} seconds")
        return Done(started.returncode, stdout, without_credentials(stderr.decode("utf-8", "replace")))

    def must(self, *args: str, stdin: bytes = b"") -> Done:
        """Run a command that has to succeed."""
        done = self.run(*args, stdin=stdin)
        if done.status:
            raise GitError(f"git {args[0]} failed in {self.folder}: {done.reason}.", "Fix that, then run again.")
        return done

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return self.must(*args, stdin=stdin).text

    def maybe(self, *args: str) -> str | None:
        """The output, or None where failure is an answer."""
        done = self.run(*args)
        return None if done.status else done.text

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that git ignores; none outside a repository."""
        request = "".join(f"./{path}\0" for path in paths).encode("utf-8", "surrogateescape")
        found = self.with_env(GIT_LITERAL_PATHSPECS="0").run("check-ignore", "-z", "--stdin", stdin=request)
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
