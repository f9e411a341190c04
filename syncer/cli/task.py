"""`task new`, `status`, `review`, `pass`, `reject` and `close`."""

import signal
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from syncer.cli import options, output
from syncer.project.root import find_root
from syncer.protocols.tasks import gates
from syncer.protocols.tasks.folders import LEVELS, Task, all_tasks, find_task
from syncer.protocols.tasks.leftovers import SEES_PROCESSES, find_leftovers
from syncer.protocols.tasks.programs import LONGEST_SECONDS, load_settings
from syncer.protocols.tasks.review import RED_AND_BLUE, review

_STAGES = [stage for stages in LEVELS.values() for stage in stages]
_slug = click.argument("slug", required=False)
_by = click.option("--by", metavar="NAME", help="Who decided, if not git's user.")


@click.group()
def task() -> None:
    """Keep gated tasks in .workflow/tasks. Without SLUG, a command means the one open task."""


def _find(slug: str | None) -> Task:
    return find_task(find_root(Path.cwd()), slug)


def _report(
    found: Task, next_step: str | None = None, *, look: bool = False, at_gate: bool = False, **extra: Any
) -> int:
    """End any task command with where the task now stands."""
    status = gates.status(found)
    output.say((f"{found.slug} ({found.level}): {status.stage}", "bold"), f" in {status.folder}")
    gaps = status.gaps if at_gate else status.needed
    for gap in gaps:
        output.say(f"  {gap.file} is {gap.problem}")
    result = {
        "slug": found.slug,
        "level": found.level,
        "stage": status.stage,
        "folder": status.folder,
        "missing": [gap.file for gap in gaps],
        "problems": {gap.file: gap.problem for gap in gaps},
        "rounds": [{"folder": found.shown(r.folder), "verdict": r.verdict, "text": said} for r, said in status.history],
    }
    return output.finish(result | extra, next_step or status.next_step, look=look)


@options.command('wf-sync task new login-flow --level L2 --goal "Let people log in by e-mail"', group=task)
@click.argument("slug")
@click.option("--level", default="L2", type=click.Choice(list(LEVELS), case_sensitive=False), help="L2 by default.")
@click.option("--goal", default="", help="What the person asked for.")
def new(slug: str, level: str, goal: str) -> int:
    """Start a task."""
    return _report(gates.start(find_root(Path.cwd()), slug, level, goal))


@options.command("wf-sync task status login-flow", group=task, name="status")
@_slug
def show_status(slug: str | None) -> int:
    """Show the stage, what is missing, and the next step."""
    root = find_root(Path.cwd())
    still_open = [] if slug else [found for found in all_tasks(root) if not found.closed]
    if not slug and len(still_open) != 1:
        return _overview(list(map(gates.status, still_open)))
    found = find_task(root, slug, closed_too=True)
    for past, said in gates.status(found).history:
        output.say(f"{past.stage}/{past.folder.name}: {said or past.verdict}")
    return _report(found)


def _overview(statuses: list[gates.TaskStatus]) -> int:
    tasks = [{"slug": status.task.slug, "stage": status.stage, "folder": status.folder} for status in statuses]
    output.say("\n".join("{slug}: {stage} in {folder}".format(**listed) for listed in tasks) or "No task is open.")
    next_step = "Run `wf-sync task status SLUG`." if tasks else "Start one with `wf-sync task new SLUG`."
    return output.finish({"stage": None, "folder": None, "missing": [], "tasks": tasks}, next_step)


@options.command("wf-sync task review --cli claude", group=task, name="review")
@_slug
@click.option(
    "--cli", required=True, type=click.Choice(list(RED_AND_BLUE), case_sensitive=False), help="The CLI that is asking."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, LONGEST_SECONDS, min_open=True),
    metavar="SECONDS",
    help="The limit for each run.",
)
def run_review(slug: str | None, cli: str, timeout: float | None) -> int:
    """Have the other two CLIs write red.md and blue.md.

    \b
    To change a command line, write review.yml in wf-sync's
    settings folder (~/.config/wf-sync on Linux):
      format: 1
      timeout: 600
      commands:
        codex: codex exec --sandbox read-only --model MODEL -
    """
    found, settings = _find(slug), load_settings()
    status = gates.status(found)
    if not status.current or not status.has_result:
        output.say("There is no result to review.")
        return _report(found, look=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the reviewers end with us
    with output.progress("Waiting for red and blue"):
        done = review(found, status.current, cli, replace(settings, seconds=timeout or settings.seconds))
    for reviewer, failure in done.failures.items():
        output.say((f"{reviewer} {failure}.", "yellow"))
    for role, author in done.authors.items():
        output.say(f"{role}.md was written by {author}.")
    for role, brief in done.briefs.items():
        output.say((f"\nBrief for the {role} subagent:\n", "bold"), brief)
    next_step = f"Only {cli} is left. Give each brief to a separate subagent, then run `wf-sync task status`."
    return _report(found, next_step if done.briefs else None, look=bool(done.briefs), **asdict(done))


@options.command("wf-sync task pass login-flow", group=task, name="pass")
@_slug
@_by
def pass_gate(slug: str | None, by: str | None) -> int:
    """Record the person's approval of this stage. Run it only on their word."""
    found = _find(slug)
    passed = gates.approve(found, by)
    refusal = "The gate is not ready." if found.current() else "Every gate has been passed already."
    output.say(f"{passed.stage}/{passed.folder.name} is approved." if passed else refusal)
    return _report(found, look=not passed, at_gate=True)


@options.command('wf-sync task reject --why "The plan misses expired links"', group=task)
@_slug
@options.why
@click.option(
    "--to", type=click.Choice(_STAGES, case_sensitive=False), help="The stage to go back to; by default the one before."
)
@_by
def reject(slug: str | None, why: str, to: str | None, by: str | None) -> int:
    """Keep this round, and open a new one at an earlier stage."""
    found = _find(slug)
    rejected = gates.reject(found, why, to, by)
    output.say(f"{rejected.stage}/{rejected.folder.name} is rejected, and kept.")
    return _report(found)


@options.command("wf-sync task close login-flow", group=task)
@_slug
@click.option("--keep", is_flag=True, help="Close despite leftovers.")
@click.option("--abandon", is_flag=True, help="Close it unfinished.")
def close(slug: str | None, keep: bool, abandon: bool) -> int:
    """Close the task, or list what to clean up first."""
    found = _find(slug)
    status, leftovers = gates.status(found), find_leftovers(found)
    listed = [asdict(leftover) for leftover in leftovers]
    for leftover in leftovers:
        output.say(f"Left over: {leftover.kind} {leftover.what}")
    if not SEES_PROCESSES:
        output.note("Running processes are not listed on this system: check that none from this task is left.")
    if not status.can_close and not abandon:
        output.say("Not closed: the task is unfinished. To give it up, add --abandon.")
        return _report(found, look=True, leftovers=listed)
    if leftovers and not keep:
        advice = "Commit, remove or stop what this task left, then close again. If the rest should stay, add --keep."
        return _report(found, advice, look=True, leftovers=listed)
    gates.close(found, "Finished." if status.can_close else f"Abandoned at {status.stage}.")
    return _report(found, leftovers=listed)
