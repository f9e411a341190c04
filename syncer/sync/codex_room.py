"""Codex cuts its instructions off at a size. The template's rules come last, so bringing them in may raise it."""

import tomllib
from contextlib import suppress
from dataclasses import replace

from syncer.disk import File
from syncer.project.draft import Draft, parents, walk
from syncer.sync.evident import AGENTS_MD
from syncer.sync.outcome import Outcome
from syncer.text import decode_text
from syncer.upstream.recipe import Render

CODEX_CONFIG = ".codex/config.toml"
_KEY = "project_doc_max_bytes"
_USUAL_CAP = 32 * 1024


def codex_cap(config: bytes) -> int:
    with suppress(ValueError, KeyError, TypeError):
        return int(tomllib.loads(config.decode("utf-8-sig"))[_KEY])
    return _USUAL_CAP


def room_for_codex(before: Draft, after: Draft, template: Render) -> Outcome | None:
    """The project's settings with a higher cap, if AGENTS.md has grown past the usual one. A cap of its own stays."""
    if _size(after, AGENTS_MD) <= _size(before, AGENTS_MD) or CODEX_CONFIG in template.files:
        return None
    # In a subfolder, Codex reads each AGENTS.md on the way there.
    nested = (path for path in walk(after.root) if path.endswith(f"/{AGENTS_MD}"))
    below = (sum(_size(after, f"{folder}/{AGENTS_MD}") for folder in parents(path)) for path in nested)
    needed = _size(after, AGENTS_MD) + max(below, default=0)
    place = after.locate(CODEX_CONFIG)
    if needed <= _USUAL_CAP or not place or after.obstacle(place):
        return None
    saved = after.read(place)
    text = decode_text(saved.data if saved else b"", place)
    if text is None or _KEY in text.body:
        return None
    cap = (needed // _USUAL_CAP + 1) * _USUAL_CAP
    raised = replace(saved or File(b""), data=text.encode(f"{_KEY} = {cap}\n{text.body}"))
    note = f"{_KEY} is now {cap}, or Codex would stop reading {AGENTS_MD} at {_USUAL_CAP:,} bytes"
    return Outcome(place, "merged" if saved else "added", saved, raised, note)


def _size(draft: Draft, path: str) -> int:
    file = draft.read_through(path)
    return len(file.data) if file else 0
