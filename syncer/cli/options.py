"""What commands have in common."""

from collections.abc import Callable
from typing import Any

import click

Handler = Callable[..., Any]
Decorator = Callable[[Handler], Handler]


def _remember_json(context: click.Context, _: click.Parameter, value: bool) -> None:
    context.meta["json"] = value


def _log_decisions(_: click.Context, __: click.Parameter, value: bool) -> None:
    if value:
        import logging

        from syncer.cli import output

        class Notes(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                output.note(record.getMessage())

        logging.getLogger("syncer").addHandler(Notes())
        logging.getLogger("syncer").setLevel(logging.DEBUG)


def command(
    example: str, *, group: click.Group | None = None, name: str | None = None
) -> Callable[[Handler], click.Command]:
    """Declare a command, with its example and `--json`. The function returns `output.finish(...)`."""

    def declare(handler: Handler) -> click.Command:
        declared = click.command(name, epilog="\b\nExample:\n  " + example.replace("\n", "\n  "))(handler)
        declared.params.append(
            click.Option(
                ["--json"], is_flag=True, expose_value=False, callback=_remember_json, help="Print one JSON object."
            )
        )
        if group:
            group.add_command(declared)
        return declared

    return declare


def _parse_data(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one."""

    def apply(handler: Handler) -> Handler:
        for decorator in reversed(decorators):
            handler = decorator(handler)
        return handler

    return apply


dry_run = click.option("-n", "--dry-run", "--pretend", is_flag=True, help="Show what would happen; change nothing.")
data = click.option(
    "-d", "--data", multiple=True, metavar="NAME=VALUE", callback=_parse_data, help="Answer a question of the template."
)
vcs_ref = click.option("-r", "--vcs-ref", metavar="REF", help="A tag, a commit, or a branch to follow from now on.")
prereleases = click.option("-g", "--prereleases", is_flag=True, help="Count prereleases as the latest tag.")
offline = click.option("--offline", is_flag=True, help="Answer from the cache.")
defaults = click.option("-l", "--defaults", is_flag=True, help="Ask nothing: take defaults, leave conflicts marked.")
allow_hidden_text = click.option("--allow-hidden-text", is_flag=True, help="Accept invisible text from the template.")
commit = click.option("--commit", is_flag=True, help="Commit what the pull wrote, unless it conflicts.")
why = click.option("--why", default="", metavar="TEXT", help="The reason, for others to read.")
publish = click.option("--publish", is_flag=True, help="Land it on the default branch with no review, and release it.")
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(1, 60), metavar="N", help="Projects at once; by default one a core, up to 8."
)
session = click.option("--as", "me", required=True, metavar="NAME", help="This session's name.")
trust = click.option("--trust", "--UNSAFE", is_flag=True, help="Run the template's tasks, migrations and extensions.")
running_code = together(trust, click.option("-T", "--skip-tasks", is_flag=True, help="Leave the template's tasks out."))
rendering = together(
    click.option("-a", "--answers-file", metavar="FILE", help="Work only with this answers file's template."),
    running_code,
    click.option(
        "-v",
        "--verbose",
        is_flag=True,
        expose_value=False,
        callback=_log_decisions,
        help="Say why each rule was matched, kept or dropped.",
    ),
)
