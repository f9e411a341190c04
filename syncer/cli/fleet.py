"""`fleet status`, `fleet pull` and `fleet harvest`."""

import re
from pathlib import Path
from typing import Any, BinaryIO

import click

from syncer.cli import fleet_report, options, output
from syncer.cli.dialogue import Dialogue, consenting
from syncer.errors import SyncError
from syncer.fleet.discover import find_projects
from syncer.fleet.listing import Shard, identity_of, read_list
from syncer.fleet.rows import pull_all, status_of_all
from syncer.fleet.workers import Parallelism
from syncer.project.root import find_root, is_project
from syncer.sync.options import Options


@click.group()
def fleet() -> None:
    """Work on every project under some folders, or in a list of repositories."""


def _parse_shard(_: click.Context, __: click.Parameter, value: str) -> Shard:
    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", value.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter("write it as I/N, with I from 1 to N, such as 2/4.")
    return Shard(int(found[1]), int(found[2]))


def _identity(_: click.Context, __: click.Parameter, address: str | None) -> str | None:
    return None if address is None else identity_of(address)


def _here() -> Path:
    """With no ROOT: the project that we are in, else the current folder."""
    root = find_root(Path.cwd())
    return root if is_project(root) else Path()


_over_projects = options.together(
    click.argument("roots", nargs=-1, metavar="[ROOT]...", type=click.Path(path_type=Path, readable=False)),
    click.option("--only", metavar="TEMPLATE", callback=_identity, help="Work only with the template at this address."),
    options.jobs,
    options.running_code,
)


@options.command("wf-sync fleet status ~/code ~/work", group=fleet)
@_over_projects
@options.offline
@options.prereleases
def status(roots: tuple[Path, ...], jobs: int | None, offline: bool, **choices: Any) -> int:
    """Show how each project under the folders stands."""
    searched = roots or [_here()]
    projects = find_projects(searched, choices["only"])
    with output.progress("Comparing", len(projects)) as advance:
        rows = status_of_all(projects, Options("never" if offline else "always", **choices), Parallelism(jobs, advance))
    return fleet_report.report_status(rows, searched)


@options.command("wf-sync fleet pull ~/code --commit\nwf-sync fleet pull --repos repos.txt --shard 2/4", group=fleet)
@_over_projects
@options.dry_run
@options.data
@options.commit
@click.option("--repos", type=click.File("rb"), metavar="FILE", help="Clone addresses, one a line, in place of ROOT.")
@click.option("--shard", default="1/1", metavar="I/N", callback=_parse_shard, help="Only part I of N, counted from 1.")
@options.allow_hidden_text
@options.prereleases
def pull(
    roots: tuple[Path, ...],
    jobs: int | None,
    dry_run: bool,
    commit: bool,
    repos: BinaryIO | None,
    shard: Shard,
    **choices: Any,
) -> int:
    """Pull each project under the folders, or each listed repository."""
    if bool(roots) == bool(repos):
        raise SyncError("Name either folders or --repos FILE.", "`wf-sync fleet pull .` updates the projects here.")
    if repos:
        from syncer.fleet.repositories import pull_repositories

        listed = [one for one in read_list(repos.read(), repos.name) if shard.holds(one.identity)]
        with output.progress("Updating", len(listed)) as advance:
            rows = pull_repositories(listed, Options(**choices), Parallelism(jobs, advance), dry_run=dry_run)
    else:
        projects = [root for root in find_projects(roots, choices["only"]) if shard.holds(str(root))]
        with output.progress("Pulling", len(projects)) as advance:
            rows = pull_all(projects, Options(**choices), Parallelism(jobs, advance), dry_run=dry_run, commits=commit)
    return fleet_report.report_pull(rows, dry_run=dry_run, committed=commit, in_place=not repos)


@options.command(
    'wf-sync fleet harvest ~/code\nwf-sync fleet harvest ~/code --send 7c1e90ab --why "Four needed it"', group=fleet
)
@_over_projects
@click.option("--send", multiple=True, metavar="ID", help="Share this group, once for all its projects.")
@options.why
@options.publish
@consenting
def harvest(
    roots: tuple[Path, ...], jobs: int | None, send: tuple[str, ...], why: str, publish: bool, **choices: Any
) -> int:
    """Find changes that several projects made, and share them."""
    from syncer.cli.fleet_harvest import Picker
    from syncer.fleet.harvest import harvest as gather

    dialogue, searched = Dialogue.taken_from(choices), roots or [_here()]
    projects = find_projects(searched, choices["only"])
    with output.progress("Comparing", len(projects)) as advance:
        found = gather(projects, Options(**choices), Parallelism(jobs, advance))
    return Picker(found, Options(**choices), dialogue, why, publish).run(send, searched)
