"""`handoff`, `pickup` and `name`."""

from pathlib import Path
from typing import Any, BinaryIO

import click

from syncer import limits
from syncer.cli import options, output
from syncer.formats.history import Entry
from syncer.project.root import find_root
from syncer.repository import open_repository
from syncer.text import as_text


def _described(entry: Entry) -> dict[str, Any]:
    return {
        "heading": entry.heading,
        "time": entry.time and entry.time.isoformat(),
        "role": entry.role,
        "topic": entry.topic,
        "text": entry.body,
    }


def _mention_waiting(count: int) -> None:
    if count:
        output.say(f"Entries not picked up here yet: {count}. `wf-sync pickup` shows them.")


def _ask(warnings: dict[str, list[str]]) -> bool:
    listed = ("\n  ".join([f"{warning}:", *items]) for warning, items in warnings.items())
    return output.confirm("\n".join([*listed, "Go ahead?"]))


@options.command('wf-sync handoff --role overseer --topic "login flow" --file notes.md')
@click.option("--role", required=True, metavar="ROLE", help="Who writes: overseer or worker.")
@click.option("--file", required=True, type=click.File("rb"), metavar="FILE", help="The entry's body; - is stdin.")
@click.option("--topic", help="A few words for the entry's heading.")
@click.option("-y", "--yes", is_flag=True, help="Let unpushed commits go with it, and uncommitted work stay behind.")
def handoff(role: str, file: BinaryIO, topic: str | None, yes: bool) -> int:
    """Add an entry to context.md, push it, and print its pointer."""
    from syncer.protocols.machines.handoff import hand_off
    from syncer.protocols.machines.pickup import both_rewrote

    repository = open_repository(find_root(Path.cwd()))
    source = file.name if Path(str(getattr(file, "name", ""))).is_file() else None
    body = as_text(file.read(limits.TEXT_BYTES + 1), source or "The entry").body
    done = hand_off(repository, role, topic, body, source, lambda warnings: yes or _ask(warnings))
    for commit in done.also_pushed:
        output.say(f"Also pushed: {commit}")
    for path in done.left_behind:
        output.say(f"Not committed, so still only here: {path}")
    output.say("The remote has the entry. Its pointer:\n\n", (done.pointer, "bold"), "\n")
    _mention_waiting(done.waiting)
    if done.behind:
        output.say("The remote's other changes are not here yet: commit your work, then pull.")
    next_step = "Send the pointer, and nothing else. The other side runs `wf-sync pickup` with it."
    if done.clashes:
        clash = both_rewrote(done.clashes)
        output.say((clash.cause, "yellow"))
        next_step = clash.next_step
    result = {
        "pointer": done.pointer,
        "commit": done.commit,
        "entries": [_described(done.entry)],
        "also_pushed": done.also_pushed,
        "both_rewrote": done.clashes,
        "behind": done.behind,
        "left_behind": done.left_behind,
    }
    return output.finish(result, next_step, look=bool(done.clashes))


@options.command(
    'wf-sync pickup "origin/main@3f2a9c41d07e context.md [2026-08-25 14:30 +08:00] /as-overseer"\nwf-sync pickup'
)
@click.argument("pointer", nargs=-1, metavar="[POINTER]")
def pickup(pointer: tuple[str, ...]) -> int:
    """Fetch, fast-forward, and print that entry, or all the new ones."""
    from syncer.protocols.machines.pickup import pick_up, pick_up_new

    repository = open_repository(find_root(Path.cwd()))
    done = pick_up(repository, " ".join(pointer)) if pointer else pick_up_new(repository)
    for found in done.found:
        output.say((f"## {found.entry.heading}", "bold"), f"  (on {found.branch})" if found.branch else "")
        output.say(f"\n{found.entry.body}\n")
    next_step = "Work from the file alone, not from a message. If the project has roles, take yours up (/as-overseer)."
    if not done.found:
        output.say("No entry is new to this machine.")
        next_step = "Carry on."
    _mention_waiting(done.waiting)
    if done.obstacle:
        output.say((done.obstacle.cause, "yellow"))
        next_step = done.obstacle.next_step
    entries = [_described(found.entry) | {"line": found.entry.line, "branch": found.branch} for found in done.found]
    problem = done.obstacle and done.obstacle.cause
    return output.finish({"entries": entries, "problem": problem}, next_step, look=bool(problem))


@options.command("wf-sync name worker login")
@click.argument("role")
@click.argument("topic", nargs=-1, metavar="[TOPIC]")
def name(role: str, topic: tuple[str, ...]) -> int:
    """Print this session's name. TOPIC defaults to the branch."""
    from syncer.protocols.names import session_name

    session = session_name(find_root(Path.cwd()), role, " ".join(topic))
    if not session.tagged:
        output.note("~/.claude/machine-tag is missing or empty, so the host name stands in for it.")
    output.say((session.name, "bold"))
    output.say(f"The other side's name starts with: {session.other_side}")
    return output.finish(
        {"name": session.name, "prefix": session.other_side},
        "Give the session this name (/rename), and look the other side up by its prefix before each send.",
    )
