"""Commit what a pull wrote, and nothing else."""

from syncer.git import Git
from syncer.sync.pull import Pulled

_FROM_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def commit_pull(pulled: Pulled) -> str | None:
    """Returns why not, if it could not. Files that git ignores stay out."""
    git = Git(pulled.root)
    if pulled.conflicts:
        return "there are conflicts"
    if git.maybe("rev-parse", "--git-dir") is None:
        return "this is not a git repository"

    def written_among(*listing: str) -> list[str]:
        return sorted(set((git.maybe(*listing) or "").split("\0")).intersection(pulled.written))

    present = written_among("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    done = git.run("add", "--force", *_FROM_STDIN, stdin=_joined(present)) if present else None
    if done is None or not done.status:
        staged = written_among("diff", "--cached", "--name-only", "--no-renames", "--relative", "-z")
        subject = f"Update the template to {', '.join(step.new for step in pulled.steps)}"
        done = (
            git.run("commit", "--quiet", "--message", subject, *_FROM_STDIN, stdin=_joined(staged)) if staged else None
        )
    return done.reason if done and done.status else None


def _joined(paths: list[str]) -> bytes:
    return "\0".join(paths).encode("utf-8", "surrogateescape")
