"""The entry point: finds the command, and turns failures into one message and exit status 2."""

import gc
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from syncer.cli import output, streams
from syncer.errors import SyncError, as_failure
from syncer.git import isolate_from_caller

# Each command's module. They load on use, since importing is most of a quick command's time.
SECTIONS = {
    "Every day": {"status": "status", "pull": "pull", "share": "share", "tag": "tag", "backflow": "share"},
    "Project": {"diff": "status", "undo": "pull", "adopt": "pull", "check": "check"},
    "Memory": {"recall": "recall", "lessons": "lessons", "install": "install", "hook": "hook"},
    "Many projects": {"init": "init", "fleet": "fleet", "template": "template"},
    "Two machines": {"handoff": "handoff", "pickup": "handoff", "name": "handoff"},
    "Parallel work": {
        **dict.fromkeys(("claim", "release", "claims"), "claims"),
        **dict.fromkeys(("notify", "inbox", "ack"), "notices"),
    },
    "Gates": {"task": "task"},
}
MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}
_SUMMARIES = {
    "status": "Show whether the template has moved, and this project's changes",
    "pull": "Merge the template's updates into this project",
    "share": "Write a rule and propose it to the template, in one step",
    "tag": "Mark changes as shared or project",
    "backflow": "Propose the shared changes to the template",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"syncer.cli.{MODULES[cmd_name]}"), cmd_name) if cmd_name in MODULES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        (title, everyday), *others = SECTIONS.items()
        with formatter.section(title):
            formatter.write_dl([(name, _SUMMARIES[name]) for name in everyday])
        with formatter.section("More"):
            formatter.write_dl([(title, ", ".join(section)) for title, section in others])

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="`wf-sync COMMAND --help` gives an example; `wf-sync --version` the version.",
)
@click.version_option(package_name="wf-sync", message="wf-sync %(version)s")
def cli() -> None:
    """Keep workflow rules in step between a Copier template and its projects."""


def run(args: list[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        return int(cli.main(args, prog_name="wf-sync", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        failure = SyncError(error.format_message(), f"See `{error.ctx.command_path if error.ctx else 'wf-sync'} -h`.")
    except click.ClickException as error:
        failure = SyncError(error.format_message(), "Fix that, then run again.")
    except click.Abort:
        failure = SyncError("Interrupted.", "Run the command again to finish.")
    except (SyncError, OSError) as error:
        failure = as_failure(error)
    output.fail(failure, as_json="--json" in args)
    return 2


def _restart_in_utf8() -> None:
    """Git and templates spell file names in UTF-8 whatever the locale is, and Python can only be told at its start."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [os.fsencode(sys.executable), b"-Xutf8", *map(_as_utf8, sys.orig_argv[1:])])


def _as_utf8(argument: str) -> bytes:
    typed = os.fsencode(argument)
    try:
        return typed.decode().encode()
    except UnicodeDecodeError:  # typed in the locale's own encoding
        return argument.encode("utf-8", "surrogateescape")


def main() -> NoReturn:
    _restart_in_utf8()
    gc.set_threshold(1_000_000)  # a short run makes few cycles, and collecting while Copier is imported is slow
    streams.prepare()
    isolate_from_caller()
    status = run(sys.argv[1:])
    if lost := streams.flush():
        output.fail(SyncError(f"The report could not be written: {lost}.", "Send it elsewhere."), as_json=False)
        status = status or 1  # the work itself is done
    # Agents read a hook's exit status 2 as "erase the prompt". `_exit` skips a slow teardown that we do not need.
    os._exit(0 if sys.argv[1:2] == ["hook"] else status)
