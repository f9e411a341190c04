"""Propose a page for the template's `lessons/` folder."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from syncer.backflow.candidates import Candidate, edit_wordings
from syncer.backflow.explanation import source_diff
from syncer.backflow.generalise import Vocabulary
from syncer.backflow.guard import Guard
from syncer.backflow.message import Explanation, compose
from syncer.backflow.prepare import BackflowOptions, Prepared, credit_of, head_of, title_of, trial_renders
from syncer.backflow.refusal import HAS_IT, AlreadyUpstream, Refused
from syncer.backflow.screening import refuse_unreadable_markers
from syncer.backflow.workbench import Sources, Workbench, workbench
from syncer.changes.change import ID_LENGTH, Change
from syncer.changes.find import without_blocks
from syncer.disk import File, digest
from syncer.errors import SyncError
from syncer.formats.markdown import read_markdown
from syncer.formats.registry import is_markdown
from syncer.project.draft import inside
from syncer.recall.pages import PAGES_FOLDER
from syncer.share.request import Sharing
from syncer.sync.options import Options
from syncer.sync.survey import Tracked
from syncer.sync.tagging import choose
from syncer.text import decode, readable, why_not_text

_EXCLUDE = re.compile(r"(?m)^_exclude:[ \t]*(?:(?P<flow>\[)|(?:#.*)?\n(?:[ \t]*(?:#.*)?\n)*(?=(?P<item>[ \t]*- )))")


def prepare_page(start: Path, options: Options, sharing: Sharing, wanted: BackflowOptions) -> Prepared:
    file = start / Path(sharing.page).expanduser()
    text = _read(file)
    baseline = choose(start, options, ()).baselines[0]
    _refuse_if_private(file, baseline.project.root, options)
    head, base = head_of(baseline, options, publishing=sharing.publish)
    with workbench(head) as bench:
        source = _source_for(file.stem, _title(text), bench)
        change = Change(digest(source, text)[:ID_LENGTH], "", source, "new", added=text)
        one = Candidate(Tracked(change, baseline, source, "shared", sharing.why, False, False, None, None), change)
        if wanted.edit:
            edit_wordings([one], wanted.edit)
        guard = Guard(baseline, Vocabulary([]), bench.in_sources, wanted.allowing)  # a page is never rendered
        files: Sources = {}
        entries = []
        try:
            guard.check_change(one.change)
            reason = guard.public_text(sharing.why, "its reason", credit=wanted.credit)
            files = _sources(one, bench)
            deed = "Rewrite" if bench.original(source) else "Add"
            said = f"{deed} the page: {_title(one.change.added) or source}"
            entries = [Explanation(said, reason, sorted(files), source_diff(files, bench.original))]
        except Refused as refusal:
            one.refuse(refusal)
        message = compose(title_of(wanted, guard), 1, entries, [], False, credit_of(wanted, baseline))
        renders = trial_renders(bench, files, []) if sharing.publish and files else []
        return Prepared(head, base, [one], files, source_diff(files, bench.original), message, renders)


def _read(file: Path) -> str:
    if not file.is_file() or not is_markdown(file.name):
        raise SyncError(f"{file} is not a Markdown file.", "Give --page a file whose name ends in .md.")
    data = file.read_bytes()
    if reason := why_not_text(data):
        raise SyncError(f"{file} is {reason}.", "Give --page a Markdown file in UTF-8.")
    text = decode(data, file.name).body
    refuse_unreadable_markers(str(file), text)
    if not (text := without_blocks(file.name, text)).strip():
        raise SyncError(f"{file} has no text outside project blocks.", "Write the lesson there, then run again.")
    return text


def _refuse_if_private(file: Path, root: Path, options: Options) -> None:
    if place := inside(root, file.resolve()):
        changes = choose(root, replace(options, contact="if-needed"), [place]).by_path
        if any(one.tag == "project" and not one.change.private for one in changes):
            raise SyncError(
                f"{place} has text that is tagged project, which never leaves.", "Copy the rest to a new file."
            )


def _title(text: str) -> str:
    return read_markdown(text, "The page").root.name


def _source_for(stem: str, title: str, bench: Workbench) -> str:
    """A page of the same name is replaced only if it has the same title: another is somebody else's lesson."""
    name = re.sub(r"[^\w.-]+", "-", stem.lower()).strip("-.") or "page"
    for number in count(1):
        source = f"{PAGES_FOLDER}/{name}{f'-{number}' if number > 1 else ''}.md"
        there = bench.original(source)
        if there is None or (title and _title(readable(there.data)) == title):
            break
    return source


def _sources(one: Candidate, bench: Workbench) -> Sources:
    source, page = one.change.path, File(one.change.added.encode())
    if (there := bench.original(source)) and readable(there.data) == one.change.added:
        raise AlreadyUpstream(HAS_IT)
    if there:
        one.notes.append("it replaces the template's page of that name and title")
    files: Sources = {source: page}
    before = bench.render().files.keys()
    with suppress(Refused), bench.holding(files):  # where every file is rendered, the page may not
        if bench.render().files.keys() == before and source not in bench.head.sources.values():
            return files
    files |= _excluding_pages(bench)
    with bench.holding(files):
        if bench.render().files.keys() != before:
            raise Refused(f"projects would receive it; add /{PAGES_FOLDER} to `_exclude` in the template's copier.yml")
    one.notes.append(f"the template has no `_subdirectory`, so /{PAGES_FOLDER} is added to its `_exclude`")
    return files


def _excluding_pages(bench: Workbench) -> Sources:
    """An `_exclude` replaces Copier's own list, so a new one repeats that."""
    from syncer.upstream.copier_private import EXCLUDED_BY_DEFAULT

    name = next((name for name in ("copier.yml", "copier.yaml") if bench.original(name)), "copier.yml")
    file, pattern = bench.original(name) or File(b""), f'"/{PAGES_FOLDER}"'
    saved = decode(file.data, name)
    if found := _EXCLUDE.search(saved.body):
        entry = f"{pattern}, " if found["flow"] else f"{found['item']}{pattern}\n"
        body = saved.body[: found.end()] + entry + saved.body[found.end() :]
    else:
        entries = "".join(f"  - {entry}\n" for entry in (*(f'"{one}"' for one in EXCLUDED_BY_DEFAULT), pattern))
        body = f"{saved.body}\n_exclude:\n{entries}"
    return {name: replace(file, data=saved.encode(body))}
