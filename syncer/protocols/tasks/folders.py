"""A task as its folders and their papers tell it. Nothing else holds its state, so one kept by hand reads the same."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from syncer import disk
from syncer.errors import SyncError, refuse_other_format
from syncer.git import Git
from syncer.protocols.names import folded
from syncer.protocols.texts import read_text
from syncer.repository import contains

_FORMAT = 1
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:\w+:.*\n)+)---[ \t]*\n")
TASKS_FOLDER = ".workflow/tasks"
LEVELS = {"L1": ("EXECUTE",), "L2": ("PRD", "QA", "DEV", "QC")}
REVIEWERS = ("red", "blue")
RESULT, APPROVAL, REJECTION, CLOSED = "result.md", "approval.md", "rejection.md", "closed.md"
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


@dataclass(frozen=True)
class Paper:
    """A round's Markdown file, with the few `key: value` lines that wf-sync puts above the text."""

    facts: dict[str, str]
    body: str

    @property
    def fingerprint(self) -> str:
        """The same however the file's lines are ended."""
        text = "\n".join(line.rstrip() for line in self.body.split("\n"))
        return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()[:16]


def as_saved(path: Path) -> Path:
    """The file under the name that it has, in any letter case, as Windows and macOS would find it."""
    if os.path.lexists(path):
        return path
    return next((other for other in path.parent.glob("*") if other.name.lower() == path.name), path)


def read_paper(path: Path) -> Paper | None:
    """A file written by hand has no facts, and counts all the same."""
    text = read_text(as_saved(path))
    if text is None:
        return None
    front = _FRONT_MATTER.match(text.body)
    pairs = (line.partition(":") for line in front[1].split("\n") if line) if front else ()
    facts = {key.lower(): value.strip().strip("\"'") for key, _, value in pairs}
    if not front or not facts.get("format", "").isdigit():  # the writer's own front matter is part of the text
        return Paper({}, text.body.strip())
    refuse_other_format(str(path), facts["format"], _FORMAT)
    return Paper(facts, text.body[front.end() :].strip())


def front_matter(**facts: str) -> str:
    listed = (f"{key}: {' '.join(value.split())}\n" for key, value in facts.items() if value)
    return f"---\nformat: {_FORMAT}\n{''.join(listed)}---\n"


def write_paper(path: Path, body: str, **facts: str) -> None:
    disk.write_file(path, disk.File(f"{front_matter(**facts)}\n{body.strip()}\n".encode("utf-8", "surrogateescape")))


@dataclass(frozen=True)
class Round:
    stage: str
    folder: Path

    @property
    def verdict(self) -> str | None:
        verdicts = {REJECTION: "rejected", APPROVAL: "approved"}
        return next((verdict for name, verdict in verdicts.items() if as_saved(self.folder / name).is_file()), None)


@dataclass(frozen=True)
class Task:
    root: Path
    slug: str

    @property
    def folder(self) -> Path:
        return self.root / TASKS_FOLDER / self.slug

    @property
    def closed(self) -> bool:
        return as_saved(self.folder / CLOSED).is_file()

    @property
    def level(self) -> str:
        for level, stages in reversed(LEVELS.items()):
            if any(map(self.rounds, stages)):
                return level
        raise SyncError(
            f"{self.shown(self.folder)} has no round, such as PRD/001 or EXECUTE/001.",
            f"Run `wf-sync task new {self.slug}`.",
        )

    @property
    def stages(self) -> tuple[str, ...]:
        return LEVELS[self.level]

    def shown(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def rounds(self, stage: str) -> list[Round]:
        stage_folders = (folder for folder in self.folder.glob("*") if folder.name.upper() == stage)
        folders = (f for parent in stage_folders for f in parent.glob("*") if f.name.isdecimal() and f.is_dir())
        return [Round(stage, folder) for folder in sorted(folders, key=lambda folder: int(folder.name))]

    def open_round(self, stage: str) -> Round:
        """The stage's undecided round, which may not exist on disk yet."""
        rounds = self.rounds(stage)
        if rounds and not rounds[-1].verdict:
            return rounds[-1]
        parent, last = (rounds[-1].folder.parent, int(rounds[-1].folder.name)) if rounds else (self.folder / stage, 0)
        return Round(stage, parent / f"{last + 1:03}")

    def current(self) -> Round | None:
        """The round of the first stage that is not approved; None once all are."""
        for stage in self.stages:
            rounds = self.rounds(stage)
            if not rounds or rounds[-1].verdict != "approved":
                return self.open_round(stage)
        return None


@dataclass(frozen=True)
class MissingPaper:
    file: str
    problem: str  # completes "the file is ..."


def all_tasks(root: Path) -> list[Task]:
    folders = sorted((root / TASKS_FOLDER).glob("*"))
    return [Task(root, folder.name) for folder in folders if folder.is_dir() and not folder.name.startswith(".")]


def named(root: Path, slug: str) -> Task | None:
    return next((task for task in all_tasks(root) if folded(task.slug) == folded(slug)), None)


def check_slug(slug: str) -> None:
    if not re.fullmatch(r"\w([\w.-]{0,78}\w)?", slug) or _RESERVED_ON_WINDOWS.fullmatch(slug):
        raise SyncError(
            f"'{slug}' cannot name a task's folder on every system.",
            "Use up to 80 letters, digits and dashes, like login-flow.",
        )


def find_task(root: Path, slug: str | None, *, closed_too: bool = False) -> Task:
    """The task called `slug`, or the only open one."""
    tasks = all_tasks(root)
    still_open = [task for task in tasks if not task.closed]
    choices = f"Name one of the open tasks: {', '.join(task.slug for task in still_open)}."
    advice = choices if still_open else "Start one with `wf-sync task new SLUG`."
    if not slug:
        if len(still_open) == 1:
            return still_open[0]
        raise SyncError("Several tasks are open." if still_open else "No task is open.", advice)
    task = named(root, slug)
    if task is None or (task.closed and not closed_too):
        raise SyncError(f"The task {slug} is closed." if task else f"There is no task {slug}.", advice)
    return task


def gaps(current: Round) -> list[MissingPaper]:
    """What keeps the round from its gate."""
    found = []
    result = read_paper(current.folder / RESULT)
    for name in (RESULT, *(f"{role}.md" for role in REVIEWERS)):
        paper = read_paper(current.folder / name)
        if paper is None or not paper.body:
            found.append(MissingPaper(name, "empty" if paper else "missing"))
        elif name != RESULT and result:
            about = paper.facts.get("result")
            if about != result.fingerprint if about else _predates_result(current.folder, name):
                found.append(MissingPaper(name, "about an earlier result"))
    return found


def _predates_result(folder: Path, review: str) -> bool:
    """For a review that does not say which result it read."""
    names = [as_saved(folder / name).name for name in (review, RESULT)]
    times = [(folder / name).stat().st_mtime for name in names]
    git = Git(folder)
    if git.maybe("status", "--porcelain", "--ignored", "--untracked-files=all", "--", *names) != "":
        return times[0] < times[1]
    # A checkout writes files in the order of their names; a committed file is no newer than its commit.
    log = ("log", "-1", "--no-show-signature", "--format=%H %ct", "--")
    (reviewed, review_time), (written, result_time) = (git.text(*log, name).split() for name in names)
    if reviewed != written:  # their order decides, since two commits can share a second and clocks can differ
        return times[0] <= times[1] and not contains(git, reviewed, written)
    return min(times[0], float(review_time)) < min(times[1], float(result_time))
