"""What a task may have left behind. This only looks."""

import os
import posixpath
import sys
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from syncer.git import Git
from syncer.protocols.tasks.folders import Task, read_paper
from syncer.repository import work_trees

_FILES_SHOWN_SINGLY = 10
_CLOCK_SLACK = 0.02  # file times and process start times come from coarser clocks than ours
SEES_PROCESSES = sys.platform == "linux"


@dataclass(frozen=True)
class Leftover:
    kind: str  # file, folder, worktree or process
    what: str


def find_leftovers(task: Task) -> list[Leftover]:
    """Untracked and ignored files, worktrees, and processes in the project, that are newer than the task."""
    since = _started(task) - _CLOCK_SLACK
    return [*_files(task.root, since), *_worktrees(task.root, since), *_processes(task.root, since)]


def _started(task: Task) -> float:
    first = next(past for stage in task.stages for past in task.rounds(stage)).folder
    paper = read_paper(first / "task.md")
    with suppress(ValueError):
        return datetime.fromisoformat(paper.facts.get("opened", "") if paper else "").timestamp()
    return min(path.lstat().st_mtime for path in [first, *first.iterdir()])


def _is_newer(path: Path, since: float) -> bool:
    with suppress(OSError):
        return path.lstat().st_mtime >= since
    return False


def _files(root: Path, since: float) -> list[Leftover]:
    by_folder = defaultdict(list)
    for name in (Git(root).maybe("ls-files", "--others", "-z") or "").split("\0"):
        if name and not name.startswith(".workflow/") and _is_newer(root / name, since):
            by_folder[name[: name.find("/") + 1]].append(name)
    found = []
    for folder, names in by_folder.items():
        if folder and len(names) > _FILES_SHOWN_SINGLY:
            shared = posixpath.commonpath(names)
            found.append(Leftover("folder", f"{shared}/ ({len(names)} files that git does not track)"))
        else:
            found += [Leftover("file", name) for name in names]
    return found


def _worktrees(root: Path, since: float) -> list[Leftover]:
    linked = list(work_trees(Git(root)))[1:]
    return [Leftover("worktree", str(p)) for p in linked if _is_newer(p / ".git", since) and not root.is_relative_to(p)]


def _processes(root: Path, since: float) -> list[Leftover]:
    if sys.platform != "linux":
        return []
    ours, pid = set(), os.getpid()
    with suppress(OSError):
        while pid:
            ours.add(pid)
            pid = int(_process_fields(Path(f"/proc/{pid}"))[1])
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    found, pipeline = [], _pipes(Path("/proc/self"), 1, 2)
    for process in sorted(Path("/proc").glob("[0-9]*"), key=lambda process: int(process.name)):
        with suppress(OSError):  # it has ended, or is another user's
            if int(process.name) in ours or not (process / "cwd").readlink().is_relative_to(root):
                continue
            if _pipes(process, 0) & pipeline:  # it reads our output, perhaps by way of others
                pipeline |= _pipes(process, 1)
            elif booted + int(_process_fields(process)[19]) / os.sysconf("SC_CLK_TCK") >= since:
                name = os.fsdecode((process / "comm").read_bytes()).strip()  # its command line could hold a token
                found.append(Leftover("process", f"{process.name} {name}"))
    return found


def _process_fields(process: Path) -> list[bytes]:
    """The fields of proc_pid_stat(5) from the third on."""
    return (process / "stat").read_bytes().rpartition(b")")[2].split()


def _pipes(process: Path, *streams: int) -> set[str]:
    ends = (os.path.realpath(process / "fd" / str(stream)) for stream in streams)
    return {name for name in map(os.path.basename, ends) if name.startswith("pipe:")}
