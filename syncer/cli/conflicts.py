"""Ways to settle a conflict: on the spot with one key each, or later."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from shlex import quote
from typing import TYPE_CHECKING

from syncer.cli import output

if TYPE_CHECKING:
    from syncer.sync.outcome import Outcome
    from syncer.sync.pull import Settle

_CONTEXT_LINES = 2


def keep_or_take(path: str) -> str:
    """The next step for a file whose update could not be applied."""
    return f"Settle it with `wf-sync pull --keep {quote(path)}` or `--take {quote(path)}`."


def ways_to_ask(*, defaults: bool, dry_run: bool) -> tuple[Callable[[], None] | None, Settle | None]:
    """What a pull may put to the person: new questions, and conflicts."""
    if defaults or not output.interactive():
        return None, None
    return output.before_prompt, None if dry_run else _settle_on_terminal


def _settle_on_terminal(outcome: Outcome) -> Outcome:
    from syncer.merge.text import marker_lines

    assert outcome.conflict and outcome.after
    output.before_prompt()
    merged, style = outcome.conflict
    text = ""
    for part in merged.parts:
        if isinstance(part, str):
            text += part
            continue
        output.say((f"\nConflict in {outcome.path}, line {text.count(chr(10)) + 1}", "bold red"))
        output.say(("\n".join(text.splitlines()[-_CONTEXT_LINES:]), "dim"))
        for side, lines, colour in (("Mine", part.ours, "cyan"), ("The template's", part.theirs, "magenta")):
            output.say((f"{side}:\n", "bold"), (lines.removesuffix("\n") or "(nothing)", colour))
        key = output.choose("[m]ine, the [t]emplate's, [b]oth, [e]dit, [l]eave the markers?", "mtbel")
        choices = {"m": part.ours, "t": part.theirs, "b": part.ours + part.theirs, "l": str(part)}
        text += choices[key] if key in choices else output.edit(str(part), PurePosixPath(outcome.path).suffix)
    after = replace(outcome.after, data=style.encode(text))
    if marker_lines(text):
        return replace(outcome, after=after)
    return replace(outcome, action="merged", after=after, note="you settled its conflicts", conflict=None)
