"""Starting a task, passing or rejecting its gates, and closing it."""

from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

from syncer.agents import CLIS
from syncer.errors import SyncError
from syncer.git import Git
from syncer.protocols.store import now, written
from syncer.protocols.tasks.folders import (
    APPROVAL,
    CLOSED,
    LEVELS,
    REJECTION,
    RESULT,
    MissingPaper,
    Round,
    Task,
    as_saved,
    check_slug,
    gaps,
    named,
    read_paper,
    write_paper,
)

_OUTPUTS = {
    "EXECUTE": "what was changed, and how it was checked",
    "PRD": "the requirements: goal, scope, what is left out, and acceptance criteria",
    "QA": "the test plan: a check for each acceptance criterion, with the edge and failure cases",
    "DEV": "what was built, where it departs from the plan, and how the tests ran",
    "QC": "the verdict on each acceptance criterion, with the evidence",
}


@dataclass(frozen=True)
class TaskStatus:
    task: Task
    current: Round | None
    gaps: list[MissingPaper]
    history: list[tuple[Round, str]]  # the decided rounds, oldest first, each with what was said about it

    @property
    def stage(self) -> str:
        if self.task.closed:
            return "CLOSED"
        return self.current.stage if self.current else "CLOSE"

    @property
    def can_close(self) -> bool:
        """An L1 task needs only its result: its gate is there for those who want it."""
        return not self.current or (self.task.level == "L1" and self.has_result)

    @property
    def has_result(self) -> bool:
        return self.current is not None and all(gap.file != RESULT for gap in self.gaps)

    @property
    def needed(self) -> list[MissingPaper]:
        return [gap for gap in self.gaps if self.task.level != "L1" or gap.file == RESULT]

    @property
    def folder(self) -> str:
        return self.task.shown(self.current.folder if self.current else self.task.folder)

    @property
    def next_step(self) -> str:
        slug = self.task.slug
        if self.task.closed:
            return "Start another task with `wf-sync task new SLUG`."
        if not self.current or self.can_close:
            return f"Run `wf-sync task close {slug}`."
        if not self.has_result:
            return f"Read {self.folder}/task.md, then write {RESULT} beside it, with {_OUTPUTS[self.current.stage]}."
        if self.gaps:
            names = ", ".join(cli.name for cli in CLIS)
            return f"Run `wf-sync task review {slug} --cli CURRENT`, where CURRENT is one of {names}."
        return (
            f"Show the person the result and both reviews. On their word, run `wf-sync task pass {slug}` "
            f"or `wf-sync task reject {slug} --why TEXT`."
        )


def status(task: Task) -> TaskStatus:
    decided = []
    for past in (past for stage in task.stages for past in task.rounds(stage) if past.verdict):
        if paper := read_paper(past.folder / (APPROVAL if past.verdict == "approved" else REJECTION)):
            decided.append((paper.facts.get("at", ""), past, paper.body))
    current = None if task.closed else task.current()
    history = [(past, said) for _, past, said in sorted(decided, key=lambda item: item[0])]
    return TaskStatus(task, current, gaps(current) if current else [], history)


def _open(task: Task, stage: str, stages: tuple[str, ...], remark: str) -> None:
    """Write the task.md of the stage's next round, unless it is there already."""
    new = task.open_round(stage)
    if as_saved(new.folder / "task.md").exists():
        return
    earlier = [rounds[-1] for before in stages[: stages.index(stage)] if (rounds := task.rounds(before))]
    inputs = [f"`{task.shown(as_saved(past.folder / RESULT))}`" for past in earlier]
    first = task.rounds(stages[0])[:1]
    request = f"the request in `{task.shown(first[0].folder / 'task.md')}`" if first else "the request below"
    body = (
        f"# {task.slug}: {stage}, round {new.folder.name}\n\n"
        f"- Input: {', '.join([request, *inputs])}.\n- Output: `{RESULT}` in this folder, with {_OUTPUTS[stage]}.\n\n"
    )
    write_paper(new.folder / "task.md", body + remark, opened=_moment())


def _moment() -> str:
    """In UTC, so that the times of several machines sort as text."""
    return written(now().astimezone(UTC))


def start(root: Path, slug: str, level: str, goal: str) -> Task:
    check_slug(slug)
    task = named(root, slug) or Task(root, slug)
    if any(task.rounds(stage) for stages in LEVELS.values() for stage in stages):
        raise SyncError(f"The task {task.slug} exists already.", f"See `wf-sync task status {task.slug}`.")
    request = goal.strip() or "Write here what the person asked for."
    _open(task, LEVELS[level][0], LEVELS[level], f"## Request\n\n{request}")
    return task


def _person(task: Task, by: str | None) -> str:
    if name := (by or Git(task.root).maybe("config", "user.name") or "").strip():
        return name
    raise SyncError("Git has no user.name to record as the one who decided.", "Set it, or add --by NAME.")


def approve(task: Task, by: str | None) -> Round | None:
    """Record the approval and open the next stage. Returns None, and records nothing, if no gate is ready."""
    current = task.current()
    if not current or gaps(current) or not (result := read_paper(current.folder / RESULT)):
        return None
    person, stages = _person(task, by), task.stages
    # The next round comes first: were the run to die in between, an older approval of that stage would count.
    if current.stage != stages[-1]:
        _open(task, stages[stages.index(current.stage) + 1], stages, "")
    facts = {"by": person, "at": _moment(), "result": result.fingerprint}
    write_paper(current.folder / APPROVAL, f"Approved by {person}.", **facts)
    return current


def reject(task: Task, why: str, to: str | None, by: str | None) -> Round:
    """Keep the round as it is, and open a new one upstream: one stage back, unless `to` says where."""
    stages, person = task.stages, _person(task, by)
    current = task.current()
    rejected = current or task.rounds(stages[-1])[-1]
    position = stages.index(rejected.stage)
    target = to or stages[max(position - 1, 0)]
    if target not in stages[: position + 1]:
        raise SyncError(
            f"{target} is not upstream of {rejected.stage} in this task.",
            f"Give --to one of: {', '.join(stages[: position + 1])}.",
        )
    said = f"Rejected by {person}: {why.strip() or 'no reason was given.'}"
    write_paper(rejected.folder / REJECTION, said, by=person, at=_moment(), back_to=target)
    _open(task, target, stages, f"## Why again\n\nSee `{task.shown(rejected.folder)}`. {said}")
    return rejected


def close(task: Task, remark: str) -> None:
    write_paper(task.folder / CLOSED, remark, at=_moment())
