"""`notify`, `inbox` and `ack`."""

from dataclasses import asdict
from pathlib import Path
from shlex import quote
from typing import Any

import click

from syncer.cli import options, output
from syncer.project.root import find_root
from syncer.protocols import notices
from syncer.protocols.names import folded
from syncer.protocols.notices import ANSWERS, LEVELS, OWNERSHIP_QUESTIONS, TOUCHES, Notice
from syncer.protocols.store import written
from syncer.repository import open_repository


def _described(notice: Notice) -> dict[str, Any]:
    return asdict(notice) | {
        "touches": notice.touches.split(",") if notice.touches else [],
        "sent": written(notice.sent),
        "updated": written(notice.updated),
        "answer": notice.answer or None,
    }


def _outcome(notice: Notice) -> str:
    if notice.answer:
        return f"{notice.answer} ({notice.answer_why})" if notice.answer_why else notice.answer
    return "no reply due" if notice.level == "FYI" else "no answer yet"


@options.command(
    "wf-sync notify --as api --to web --level action --changed 'The login call returns a token' \\\n"
    "  --impact 'Your form reads the old field' --action 'Read token instead'"
)
@options.session
@click.option("--to", required=True, metavar="NAME", help="The one session that must know.")
@click.option("--level", required=True, type=click.Choice(LEVELS, case_sensitive=False), help="How urgent it is.")
@click.option("--changed", required=True, help="What changed.")
@click.option("--impact", required=True, help="What that means for the recipient.")
@click.option("--action", required=True, help="What the recipient must do.")
@click.option("--touches", multiple=True, type=click.Choice(TOUCHES, case_sensitive=False), help="What is at stake.")
@options.why
@click.option("--tradeoff", default="", help="What it costs. --touches needs this and --why.")
def notify(me: str, to: str, level: str, touches: tuple[str, ...], **parts: str) -> int:
    """Store a notice for another session, and print its pointer."""
    notice = notices.draft(me, to, level, list(touches), parts)
    notices.send(open_repository(find_root(Path.cwd())), notice)
    output.say("The notice is stored, but that wakes nobody. Its pointer:\n\n", (notice.pointer, "bold"), "\n")
    next_step = f"Send the pointer to {notice.to}, once. The answer will show in your own `wf-sync inbox`."
    if notice.level == "BLOCKING":
        next_step = f"Commit and push context.md, which now holds the notice too. {next_step}"
    return output.finish({"id": notice.id, "pointer": notice.pointer, "notices": [_described(notice)]}, next_step)


@options.command("wf-sync inbox --as web")
@options.session
def inbox(me: str) -> int:
    """Show your notices, and the answers to those that you sent."""
    found = notices.read_inbox(open_repository(find_root(Path.cwd())), me)
    for notice in found.waiting:
        output.say((f"{notice.id}  {notice.level}", "bold"), f" from {notice.sender}, {notice.sent:%Y-%m-%d %H:%M}")
        if folded(notice.to) != folded(me):
            output.say(f"  To: {notice.to}. If that is another session, and not you on an earlier topic, leave it.")
        for label, text in notice.parts:
            output.say(f"  {label}: {text}".replace("\n", "\n    "))
    if found.waiting:
        output.say("\nBeing asked does not make the work yours. First ask:")
        for number, question in enumerate(OWNERSHIP_QUESTIONS, 1):
            output.say(f"  {number}. {question}")
    else:
        output.say(f"No notice waits for {me}.")
    for notice in found.sent:
        output.say(f"You sent {notice.id} ({notice.level}) to {notice.to}: {_outcome(notice)}")
    result = {
        "notices": [*map(_described, found.waiting)],
        "sent": [*map(_described, found.sent)],
        "questions": OWNERSHIP_QUESTIONS,
    }
    answer = f"Answer each with `wf-sync ack ID accept|return|escalate --as {quote(me)}`. `ack` also clears an FYI."
    return output.finish(result, answer if found.waiting else "Carry on.")


@options.command("wf-sync ack 5be1c07a return --why 'The API session owns this'")
@click.argument("notice_id", metavar="ID")
@click.argument("answer", default="accept", type=click.Choice(ANSWERS, case_sensitive=False))
@options.why
@click.option("--as", "me", metavar="NAME", help="Refuse a notice that is meant for another.")
def ack(notice_id: str, answer: str, why: str, me: str | None) -> int:
    """Answer a notice; `accept` is the default."""
    notice = notices.acknowledge(open_repository(find_root(Path.cwd())), notice_id, answer, why, me)
    output.say(f"Recorded for {notice.id}: {_outcome(notice)}. {notice.sender} sees it in `wf-sync inbox`.")
    next_steps = {
        "accept": "Claim the files that it needs, then do the work.",
        "return": "Go on with your own task.",
        "escalate": "Tell the person, who decides who owns this.",
    }
    return output.finish(
        {"notices": [_described(notice)]}, "Carry on." if notice.level == "FYI" else next_steps[answer]
    )
