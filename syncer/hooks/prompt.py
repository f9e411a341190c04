"""What the prompt hook adds to a prompt."""

import os
from pathlib import Path

from syncer.hooks import news
from syncer.hooks.corrections import is_correction
from syncer.hooks.session import SessionNotes
from syncer.recall.hits import Hit
from syncer.recall.pages import page_command
from syncer.recall.prompts import bearing_on

_PATIENCE_SECONDS = 2  # for work on this machine
_RECORD_IT = "wf-sync: if this corrects you or sets a standing rule, do as asked, then use the `record-lesson` skill."


def context_for(root: Path, prompt: str, session_id: object) -> list[str]:
    notes = SessionNotes(root, session_id)
    if news.take_due(root):
        news.await_work(news.start_work(root, online=False), _PATIENCE_SECONDS, lambda: news.is_waiting(root))
    said = news.for_session(root, notes)
    hits = [hit for hit in bearing_on(root, prompt) if notes.first_quotation(hit.text)]
    if _minds_corrections() and is_correction(prompt) and notes.first_correction():
        said.append(_RECORD_IT)
    if hits:
        said += ["wf-sync: this has been written about before. Read it first.", *map(_quoted, hits)]
    return said


def _minds_corrections() -> bool:
    return os.environ.get("WF_SYNC_CORRECTIONS", "").lower() not in ("off", "0", "false", "no")


def _quoted(hit: Hit) -> str:
    quoted = f"\n{hit.path}:{hit.line}  {hit.heading or hit.note}\n{hit.text}"
    if hit.origin == "page":
        return f"{quoted}\n(This page is in the template. `{page_command(hit.path)}` prints all of it.)"
    return quoted
