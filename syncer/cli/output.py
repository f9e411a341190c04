"""The one way to print. Everything given here is text: never markup, never a terminal escape."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from shlex import quote
from typing import TYPE_CHECKING, Any, TextIO

import click

from syncer.errors import SyncError

if TYPE_CHECKING:
    from rich.console import Console

Part = str | tuple[str, str]  # text, or text and a Rich style
AFTER_DRY_RUN = "Nothing was written. Run it again without --dry-run to apply this."
_under_way: list[Callable[[], None]] = []
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """The text with control and invisible characters spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def wants_json() -> bool:
    context = click.get_current_context(silent=True)
    return bool(context and context.meta.get("json"))


def interactive() -> bool:
    """Whether there is a person to ask."""
    return os.isatty(0) and sys.stderr.isatty()


def _report_stream() -> TextIO:
    return sys.stderr if wants_json() else sys.stdout


def on_screen() -> bool:
    """Whether the report goes to a terminal, where styles show."""
    return _report_stream().isatty()


@cache
def _console(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(file=stream, markup=False, emoji=False, highlight=False)


def _print(stream: TextIO, parts: Iterable[Part], *, one_line: bool = False) -> None:
    styled = [(part, "") if isinstance(part, str) else part for part in parts]
    if stream.isatty():
        from rich.text import Text

        text = Text.assemble(*((printable(text), style) for text, style in styled))
        if one_line:
            text.truncate(_console(stream).width, overflow="ellipsis")
        _console(stream).print(text, soft_wrap=True)
    else:
        stream.write(printable("".join([text for text, _ in styled])) + "\n")


def say(*parts: Part, one_line: bool = False) -> None:
    """A line of the report: on stdout, or on stderr under --json. `one_line` cuts it to a terminal's width."""
    _print(_report_stream(), parts, one_line=one_line)


def note(text: str) -> None:
    """Something beside the result, on stderr."""
    sys.stdout.flush()  # agents read both streams as one, and need them in order
    _print(sys.stderr, [(text, "yellow")])


def keep_or_take(path: str) -> str:
    """The next step for a file whose update could not be applied."""
    return f"Settle it with `wf-sync pull --keep {quote(path)}` or `--take {quote(path)}`."


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A table that folds long cells rather than cutting them."""
    from rich.table import Table

    drawn = Table(box=None, pad_edge=False, header_style="bold")
    for column in columns:
        drawn.add_column(column, overflow="fold")
    for row in rows:
        drawn.add_row(*map(printable, row))
    _console(_report_stream()).print(drawn)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A spinner, or a bar if the total is known, on a terminal only. Call what it yields once for each item."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

    bar = [BarColumn(), MofNCompleteColumn()] if total else []
    text = TextColumn("{task.description}", markup=False)
    with Progress(SpinnerColumn(), text, *bar, console=_console(sys.stderr), transient=True) as shown:
        task = shown.add_task(printable(label), total=total)
        _under_way.append(shown.stop)
        yield lambda: shown.advance(task)


def before_prompt() -> None:
    """Take any spinner off the screen."""
    while _under_way:
        _under_way.pop()()


def confirm(question: str) -> bool:
    """Ask yes or no. Without a terminal the answer is no."""
    before_prompt()
    return interactive() and click.confirm(printable(question), default=False, err=True)


def choose(question: str, keys: str) -> str:
    """Wait for one of the keys. Only call this when `interactive()`."""
    before_prompt()
    _print(sys.stderr, [(question, "bold")])
    while (key := click.getchar().lower()) not in list(keys):
        continue
    return key


def ask(question: str) -> str:
    """Ask for a line, which may be empty. Only call this when `interactive()`."""
    return str(click.prompt(question, default="", show_default=False, err=True))


def edit(text: str, suffix: str) -> str:
    """The text as the user leaves it in their editor."""
    from syncer.text import decode

    before_prompt()
    saved = click.edit(text.encode("utf-8", "surrogateescape"), extension=suffix or ".txt", require_save=False)
    return decode(saved or b"", "The edited text").body


def finish(result: Mapping[str, Any], next_step: str, *, look: bool = False) -> int:
    """End a command with its next step and its JSON. Returns the exit status: 1 if a person must `look`."""
    if wants_json():
        _print_json({"next": next_step, **result})
    else:
        say(("Next: ", "bold"), next_step)
    return int(look)


def fail(error: SyncError, *, as_json: bool) -> None:
    sys.stdout.flush()
    _print(sys.stderr, [("Error: ", "bold red"), error.cause, ("\nNext: ", "bold"), error.next_step])
    if as_json:
        _print_json({"error": error.cause, "next": error.next_step})


def _without_secrets(value: Any, key: str = "") -> Any:
    """A result with the user's own text masked, however deep it stands."""
    if isinstance(value, Mapping):
        return {name: _without_secrets(inner, name) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_without_secrets(inner, key) for inner in value]
    if key in ("diff", "why") and isinstance(value, str):
        return _masked(value)
    return value


@cache  # a fleet's projects have many diffs in common
def _masked(text: str) -> str:
    from syncer.hazards.secrets import masked

    return masked(text)


def _print_json(value: Mapping[str, Any]) -> None:
    text = json.dumps(_without_secrets(value), ensure_ascii=False, default=str)
    sys.stdout.write(_UNPRINTABLE.sub(lambda found: json.dumps(found[0])[1:-1], text) + "\n")
