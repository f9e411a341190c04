"""Required blocks that were dropped, or altered with no tag that excuses it."""

import hashlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from syncer.check.finding import Finding, Fixable, editing
from syncer.disk import File
from syncer.formats.blocks import required_blocks
from syncer.git import Git
from syncer.project.folder import Folder
from syncer.sync.baseline import Baseline
from syncer.sync.required import dropped_blocks, restore_blocks
from syncer.text import decode_text

if TYPE_CHECKING:
    from syncer.sync.survey import Tracked

_RULE = "required-block"


def against_template(folder: Folder, baselines: list[Baseline]) -> Iterator[Finding]:
    """Only where a block is touched does it take the tags, and so a survey of all files."""
    touched = [
        (place, baseline.files[path], baseline.ours(path))
        for baseline in baselines
        for path, place in baseline.places.items()
        if _touches_a_block(folder, path, baseline.files[path], baseline.ours(path))
    ]
    dropped = set()
    for place, base, ours in touched:
        for name, finding in _dropped(place, base.data, ours.data) if ours else ():
            dropped.add((place, name))
            yield finding
    if touched:
        from syncer.sync.survey import survey

        for one in survey(baselines):
            is_excused = one.tag == "shared" or one.is_waiver
            if one.change.required and not is_excused and (one.place, one.change.required) not in dropped:
                yield Finding(_RULE, one.place, one.change.line, _altered(one))


def _touches_a_block(folder: Folder, path: str, base: File, ours: File | None) -> bool:
    if (ours and ours.data == base.data) or not _may_have_blocks(base.data):
        return False
    if not ours:
        return True

    def compare() -> bool:
        from syncer.changes.find import find_changes

        is_dropped = any(_dropped(path, base.data, ours.data))
        return is_dropped or any(change.required for change in find_changes(path, base, ours))

    sides = ((hashlib.sha256(file.data).digest(), file.link) for file in (base, ours))
    return folder.facts.remember(("touched", path, *sides), compare)


def _may_have_blocks(data: bytes) -> bool:
    return b"wf:" in data.lower()


def _altered(one: "Tracked") -> str:
    name, change_id = one.change.required, one.change.id
    waive = f"`wf-sync tag project {change_id} --why REASON`"
    if one.change.kind == "deleted":
        return f"The file with the required block {name} is gone. Restore it from git, or waive it: {waive}."
    return (
        f"The required block {name} is altered. Offer the wording with `wf-sync tag shared {change_id}`, "
        f"or waive the rule with {waive}."
    )


def against_last_pull(folder: Folder, answers_file: str, documents: list[str]) -> Iterator[Finding]:
    """With no template to ask: the blocks that the project had in the commit which recorded its version."""
    git = Git(folder.root)
    commit = git.maybe("log", "-1", "--format=%H", "--", answers_file)
    if not commit:
        return
    paths = [path for path in documents if "\n" not in path]
    answers, *recorded = git.blobs([f"{commit}:./{path}" for path in (answers_file, *paths)])
    if (answers or b"").split() == folder.data(answers_file).split():  # else a later pull may have retired a block
        for path, data in zip(paths, recorded, strict=True):
            yield from (finding for _, finding in _dropped(path, data or b"", folder.data(path)))


def _dropped(path: str, base: bytes, ours: bytes) -> Iterator[tuple[str, Finding]]:
    if not _may_have_blocks(base) or not (old := decode_text(base, path)) or not (new := decode_text(ours, path)):
        return
    emptied = {block.name: block.start for block in required_blocks(new.body)}
    for block in dropped_blocks(old.body, new.body):
        line = min(emptied.get(block.name, block.start) + 1, new.body.count("\n") or 1)
        message = f"The required block {block.name} is missing. `wf-sync pull` restores it."
        mend = editing(path, partial(restore_blocks, path, old.body, names={block.name}))
        yield block.name, Fixable(_RULE, path, line, message, mend)
