"""The report of a pull or an adoption."""

from pathlib import Path
from typing import Any

from syncer.cli import output
from syncer.cli.diffs import show_diff
from syncer.project.root import LEDGER_FILE
from syncer.sync.outcome import Outcome
from syncer.sync.pull import Pulled, TemplateMove
from syncer.sync.rule_lines import rule_lines

_STYLES = {"conflict": "bold red", "kept": "yellow", "blended": "magenta", "removed": "red"}
_RULE_STYLES = {"+": "green", "-": "red", ">": "cyan"}


def report(pulled: Pulled, *, dry_run: bool, committed: bool = False, look: bool = False) -> int:
    _show_files(pulled)
    diffs = [one.diff if dry_run or one.deserves_its_diff else None for one in pulled.files]
    if not output.wants_json():
        is_adoption = not all(step.old for step in pulled.steps)
        if not dry_run and not is_adoption:
            _show_rules([outcome for outcome in pulled.files if not outcome.deserves_its_diff])
        for diff in filter(None, diffs):
            output.say()
            show_diff(diff)
    for note in pulled.notes:
        output.note(note)
    result = {
        "files": list(map(_entry, pulled.files, diffs)),
        "templates": [_move_entry(step) for step in pulled.steps],
        "notes": pulled.notes,
        "dry_run": dry_run,
    }
    return output.finish(
        result, _next_step(pulled, dry_run, committed), look=look or bool(pulled.conflicts or pulled.waiting)
    )


def _show_files(pulled: Pulled) -> None:
    if pulled.root != Path.cwd():
        output.say(f"In {pulled.root}")
    for step in pulled.steps:
        move = f"{step.old} → {step.new}" if step.old and step.old != step.new else step.new
        output.say((step.address, "bold"), f"  {move}")
    for outcome in pulled.files:
        if not outcome.runs_code:
            _line(outcome)
    if running := [outcome for outcome in pulled.files if outcome.runs_code]:
        output.say(("These run code or grant permissions. Read them before you use them:", "bold yellow"))
        for outcome in running:
            _line(outcome)
    if not pulled.files:
        output.say("No file needed a change." if any(step.old != step.new for step in pulled.steps) else "Up to date.")


def _show_rules(files: list[Outcome]) -> None:
    for line in rule_lines(files):
        output.say((line, _RULE_STYLES.get(line.strip()[:1], "") if line.startswith(" ") else "bold"))


def _line(outcome: Outcome) -> None:
    name = f"{outcome.old_path} → {outcome.path}" if outcome.old_path else outcome.path
    note = (f"  ({outcome.note})" if outcome.note else "", "dim")
    output.say((f"  {outcome.action:9}", _STYLES.get(outcome.action, "green")), name, note)


def _entry(outcome: Outcome, diff: str | None) -> dict[str, Any]:
    entry = {"path": outcome.path, "action": outcome.action, "note": outcome.note, "runs_code": outcome.runs_code}
    return entry | {"old_path": outcome.old_path, "diff": diff}


def _move_entry(move: TemplateMove) -> dict[str, str]:
    return {"address": move.address, "answers_file": move.answers_file, "old": move.old, "new": move.new}


def _next_step(pulled: Pulled, dry_run: bool, committed: bool) -> str:
    if dry_run and any(outcome.writes for outcome in pulled.files):
        return output.AFTER_DRY_RUN
    if pulled.conflicts:
        return "Settle the <<<<<<< and >>>>>>> markers, then commit. Until you edit, `wf-sync undo` takes it all back."
    if pulled.waiting:
        return output.keep_or_take(pulled.waiting[0])
    records = {LEDGER_FILE, *(step.answers_file for step in pulled.steps)}
    if pulled.written and not committed and records.issuperset(pulled.written):
        return f"Commit {' and '.join(pulled.written)}. No other file has changed."
    if pulled.written and not committed:
        return "Review and commit. `wf-sync undo` takes it all back."
    return "`wf-sync status` lists this project's own changes." if pulled.steps else "Nothing to do."
