"""What commands have in common."""

from collections.abc import Callable
from typing import Any

import click

Handler = Callable[..., Any]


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


trust = click.option("--trust", "--UNSAFE", is_flag=True, help="Allow the template's tasks, migrations and extensions.")
skip_tasks = click.option("-T", "--skip-tasks", is_flag=True, help="Render without the template's tasks.")
prereleases = click.option("-g", "--prereleases", is_flag=True, help="Count prereleases as the latest tag.")
answers_file = click.option("-a", "--answers-file", metavar="FILE", help="Only the template with this answers file.")
data = click.option("-d", "--data", multiple=True, metavar="NAME=VALUE", callback=_parse_data, help="Give an answer.")
vcs_ref = click.option("-r", "--vcs-ref", metavar="REF", help="A tag, a commit, or a branch to follow from now on.")
dry_run = click.option("-n", "--dry-run", "--pretend", is_flag=True, help="Show what would happen; change nothing.")
offline = click.option("--offline", is_flag=True, help="Answer from the cache; do not contact the template.")
defaults = click.option("-l", "--defaults", is_flag=True, help="Ask nothing: take defaults, leave conflicts marked.")
yes = click.option("-y", "--yes", is_flag=True, help="Do not ask before going ahead.")
allow_hidden_text = click.option(
    "--allow-hidden-text", is_flag=True, help="Accept invisible Unicode from the template."
)

verbose = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_log_decisions,
    help="Say why each rule was matched, kept or dropped.",
)


def rendering(handler: Handler) -> Handler:
    """The options of every command that renders a project's template."""
    return answers_file(trust(skip_tasks(verbose(handler))))
