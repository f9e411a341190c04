"""`hook start` and `hook prompt`. A hook that fails must cost its session nothing."""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from syncer import limits
from syncer.agents import GEMINI
from syncer.cli import options, output
from syncer.formats.history import CONTEXT_FILE
from syncer.project.root import find_root, is_project

_CONTEXT_CHARACTERS = 9000  # Claude Code takes 10,000


@click.group(epilog="\b\nExample:\n  wf-sync hook start < event.json")
def hook() -> None:
    """What the agents' hooks run. Each reads the event's JSON on stdin, and always exits 0."""


@options.command("""echo '{"cwd": "."}' | wf-sync hook start""", group=hook)
def start() -> None:
    """Tell a new session what awaits it."""

    def context(root: Path, event: dict[str, Any]) -> list[str]:
        from syncer.hooks.start import reminders

        return reminders(root, event.get("session_id"), event.get("source"))

    _answer("SessionStart", context)


@options.command("""echo '{"prompt": "how do two machines share work?"}' | wf-sync hook prompt""", group=hook)
def prompt() -> None:
    """Quote the passages that bear on a prompt."""

    def context(root: Path, event: dict[str, Any]) -> list[str]:
        from syncer.hooks.prompt import context_for

        said = event.get("prompt")
        return context_for(root, said, event.get("session_id")) if isinstance(said, str) else []

    _answer("UserPromptSubmit", context)


def _answer(name: str, context: Callable[[Path, dict[str, Any]], list[str]]) -> None:
    text, event = "", {}
    try:
        event = _event()
        root = find_root(Path(event["cwd"] if isinstance(event.get("cwd"), str) else "."))
        if is_project(root) or (root / CONTEXT_FILE).is_file() or (root / ".git").exists():
            text = output.printable("\n".join(context(root, event)))[:_CONTEXT_CHARACTERS]
    except Exception as error:
        output.note(f"wf-sync hook: {error}")
    if event.get("hook_event_name") == GEMINI.prompt_event:
        name = GEMINI.prompt_event
    if output.wants_json() or name == GEMINI.prompt_event:  # Gemini CLI takes nothing but JSON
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
