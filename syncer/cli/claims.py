"""`claim`, `release` and `claims`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from syncer.cli import options, output
from syncer.project.root import find_root
from syncer.protocols.claims import Claim, current_claims, give_up, parse_lease, project_path, take
from syncer.protocols.store import now, written
from syncer.repository import LocalRepository, open_repository

_paths = click.argument("paths", nargs=-1, required=True, metavar="PATH...")


def _time_left(lease: Claim) -> str:
    seconds = max(0, round((lease.expires - now()).total_seconds()))
    hours, minutes = divmod(round(seconds / 60), 60)
    if seconds < 60:
        return f"{seconds}s"
    return " ".join(f"{count}{unit}" for count, unit in ((hours, "h"), (minutes, "m")) if count)


def _described(repository: LocalRepository, leases: list[Claim]) -> list[dict[str, Any]]:
    return [
        asdict(lease)
        | {"path": project_path(repository, lease), "since": written(lease.since), "expires": written(lease.expires)}
        for lease in leases
    ]


def _say_held(repository: LocalRepository, leases: list[Claim]) -> None:
    for lease in leases:
        holder = f"{lease.holder} (on {lease.machine})"
        output.say((f"{project_path(repository, lease)} is held by {holder}, with {_time_left(lease)} left.", "yellow"))


@options.command("wf-sync claim src/auth README.md --as desk-shop-worker-login --ttl 90m")
@_paths
@options.session
@click.option("--ttl", default="2h", metavar="TIME", help="Such as 45m or 1d, up to 30d; 2h by default.")
def claim(paths: tuple[str, ...], me: str, ttl: str) -> int:
    """Lease all these files or folders, or none. Claiming again renews."""
    repository = open_repository(find_root(Path.cwd()))
    outcome = take(repository, list(paths), me, parse_lease(ttl))
    for lease in outcome.changed:
        output.say(f"Claimed {project_path(repository, lease)} for {_time_left(lease)}.")
    _say_held(repository, outcome.blocking)
    next_step = "Edit, commit and push; then run `wf-sync release` with the same paths and name."
    if outcome.blocking:
        next_step = (
            "Nothing was claimed. Wait, or ask the holder with `wf-sync notify`. "
            "If neither side can yield, escalate: the person decides."
        )
    result = {"granted": not outcome.blocking, "claims": _described(repository, outcome.changed or outcome.blocking)}
    return output.finish(result, next_step, look=bool(outcome.blocking))


@options.command("wf-sync release src/auth README.md --as desk-shop-worker-login")
@_paths
@options.session
def release(paths: tuple[str, ...], me: str) -> int:
    """Give up your claims on and under these paths."""
    repository = open_repository(find_root(Path.cwd()))
    outcome = give_up(repository, list(paths), me)
    for lease in outcome.changed:
        output.say(f"Released {project_path(repository, lease)}.")
    if not outcome.changed:
        output.say("Nothing was released.")
    _say_held(repository, outcome.blocking)
    next_step = "Tell anyone who was waiting." if outcome.changed else "`wf-sync claims` shows what is held."
    if outcome.blocking:
        next_step = "A claim is released by its holder, and as a whole. Ask the holder, or wait for it to expire."
    result = {"released": _described(repository, outcome.changed), "claims": _described(repository, outcome.blocking)}
    return output.finish(result, next_step, look=bool(outcome.blocking))


@options.command("wf-sync claims")
def claims() -> int:
    """Show who is working here, and on what."""
    repository = open_repository(find_root(Path.cwd()))
    leases = current_claims(repository)
    holders = sorted({lease.holder for lease in leases})
    output.say(f"Working here: {', '.join(holders)}" if holders else "Nobody holds a claim here.")
    for lease in leases:
        place = ", ".join(filter(None, (lease.machine, lease.branch)))
        terms = f"since {lease.since:%Y-%m-%d %H:%M}, {_time_left(lease)} left"
        output.say("  ", (project_path(repository, lease), "bold"), f"  {lease.holder} ({place}), {terms}")
    return output.finish(
        {"claims": _described(repository, leases), "holders": holders},
        "Before you edit a shared file, run `wf-sync claim PATH --as NAME`.",
    )
