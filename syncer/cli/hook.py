"""`hook start` and `hook prompt`. A hook that fails must cost its session nothing."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from syncer import limits
from syncer.cli import options, output
from syncer.formats.history import CONTEXT_FILE
from syncer.project.root import find_root, is_project

_CONTEXT_CHARACTERS = 9000  # Claude Code takes 10,000


@click.group(epilog="\b\nExample:\n  wf-sync hook start < event.json")
def hook() -> None:
    """What the agents' hooks run. Each reads the event's JSON on stdin, and always exits 0."""


@options.command("""echo '{"cwd": "."}' | wf-sync hook start""", group=hook)
def start() -> None:
    """Say whether the template has moved, changes await a tag, or a handoff or notice awaits."""

    def context(root: Path, _: dict[str, Any]) -> list[str]:
        from syncer.hooks.start import reminders

        return [f"wf-sync: {line}" for line in reminders(root)]

    _answer("SessionStart", context)


@options.command("""echo '{"prompt": "how do two machines share work?"}' | wf-sync hook prompt""", group=hook)
def prompt() -> None:
    """Quote the project's passages that clearly bear on the prompt, or say nothing."""

    def context(root: Path, event: dict[str, Any]) -> list[str]:
        from syncer.recall.search import bearing_on

        hits = bearing_on(root, event["prompt"]) if isinstance(event.get("prompt"), str) else []
        quoted = [f"\n{hit.path}:{hit.line}  {hit.heading or hit.note}\n{hit.text}" for hit in hits]
        return ["wf-sync: this project has written on this before. Read it first.", *quoted] if hits else []

    _answer("UserPromptSubmit", context)


def _answer(name: str, context: Callable[[Path, dict[str, Any]], list[str]]) -> None:
    text = ""
    try:
        event = _event()
        root = find_root(Path(event["cwd"] if isinstance(event.get("cwd"), str) else "."))
        if is_project(root) or (root / CONTEXT_FILE).is_file() or (root / ".git").exists():
            text = output.printable("\n".join(context(root, event)))[:_CONTEXT_CHARACTERS]
    except Exception as error:
        output.note(f"wf-sync hook: {error}")
    if output.wants_json():
        reply = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        click.echo(json.dumps(reply if text else {}))
    elif text:
        output.say(text)


def _event() -> dict[str, Any]:
    """Empty for whatever is no event."""
    with suppress(ValueError, RecursionError):
        event = None if sys.stdin.isatty() else json.loads(sys.stdin.buffer.read(limits.TEXT_BYTES))
        return event if isinstance(event, dict) else {}
    return {}
