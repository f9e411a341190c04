"""`recall`."""

from dataclasses import asdict
from pathlib import Path

import click

from syncer.cli import options, output
from syncer.errors import SyncError
from syncer.project.root import find_root
from syncer.recall import search
from syncer.recall.hits import Hit
from syncer.recall.pages import TemplatePages, page_command


@options.command(
    'wf-sync recall "two machines keep losing messages"\nwf-sync recall 换行符 --limit 10\n'
    "wf-sync recall --page lessons/proxy.md"
)
@click.argument("query", nargs=-1)
@click.option(
    "--limit", type=click.IntRange(1, 100), default=5, metavar="N", help="How many passages to show; 5 by default."
)
@click.option("--page", metavar="PATH", help="Print this page of the template instead.")
def recall(query: tuple[str, ...], limit: int, page: str | None) -> int:
    """Search for what was solved before."""
    if page:
        text = TemplatePages(find_root(Path.cwd())).whole(page)
        output.say(text)
        return output.finish({"path": page, "text": text}, "Build on it.")
    question = " ".join(query)
    if not question.strip():
        raise SyncError("The query is empty.", "Describe the problem in plain words, in English or Chinese.")
    with output.progress("Searching"):
        answer = search.recall(Path.cwd(), question, limit)
    if not output.wants_json():
        for hit in answer.hits:
            _show_hit(hit)
    if not answer.hits:
        output.say("Nothing found.")
    for reason in answer.unread:
        output.note(f"Not searched: {reason}")
    result = {"hits": list(map(asdict, answer.hits)), "unread": answer.unread}
    return output.finish(result, _next_step(answer.hits))


recall.context_settings["ignore_unknown_options"] = True  # a question may be about `--force`


def _show_hit(hit: Hit) -> None:
    note = f"  [{hit.note}]" if hit.note else ""
    output.say((f"{hit.path}:{hit.line}", "bold"), (f"  {hit.heading}".rstrip(), "cyan"), (note, "yellow"))
    output.say("\n".join(f"  {line}".rstrip() for line in hit.text.split("\n")), "\n")


def _next_step(hits: list[Hit]) -> str:
    if not hits:
        return "Try other words. If it is new, write down what you learn."
    if any(hit.origin == "upstream" for hit in hits):
        return "`wf-sync pull` brings in the rules that are still upstream."
    if hits[0].origin == "page":
        return f"`{page_command(hits[0].path)}` prints the whole page."
    if hits[0].origin == "history":
        return "`git log -p context.md` shows what was overwritten, and by what."
    return f"Read {hits[0].path} around line {hits[0].line}, and build on it."
