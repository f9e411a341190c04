"""The part of a project that can become a template: its rule files, less all that is its own."""

import os
import posixpath
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from syncer.agents import (
    AGENT_FOLDERS,
    INSTRUCTION_FILES,
    MAIN_FILES,
    NOT_SEARCHED,
    RULE_FOLDERS,
    WORKTREES,
    is_about_the_project,
    is_personal,
)
from syncer.authoring.holding_back import hazardous_lines, without_lines
from syncer.changes.selection import with_only
from syncer.disk import File
from syncer.errors import SyncError
from syncer.formats.blocks import project_lines
from syncer.formats.document import ScopeError
from syncer.git import Git
from syncer.project.draft import parents, walk
from syncer.project.folder import Folder
from syncer.project.imports import with_imports
from syncer.project.ledger import Ledger
from syncer.project.listing import WELL_KNOWN, markdown_files
from syncer.project.project import open_project
from syncer.project.root import answers_files
from syncer.sync.baseline import Baseline
from syncer.sync.opening import baselines
from syncer.sync.options import Options
from syncer.sync.survey import Tracked, survey
from syncer.text import decode, lines, why_not_text

STATE_FILES = ("context.md", ".workflow/REPO.md")  # each project writes its own
_NAMED = (*WELL_KNOWN, *INSTRUCTION_FILES, ".gitattributes")
_IN_AGENT_FOLDER = re.compile(rf"\.github/|\.\w+/(({'|'.join(RULE_FOLDERS)})/|[^/]*\.md$|(settings|hooks)[^/]*\.json$)")
_MARKER_LINE = re.compile(r"(?i)\W*wf:\s*project\W*")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


@dataclass
class RuleFiles:
    """`files` are UTF-8 with LF. `left_out` says what was not taken, and why."""

    files: dict[str, File] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)


def read_rule_files(root: Path, options: Options) -> RuleFiles:
    known = _baselines(root, options)
    changes: dict[str, list[Tracked]] = defaultdict(list)
    for one in survey(known) if known else ():
        changes[one.place].append(one)
    secrets = [value for baseline in known for value in baseline.secrets.values() if value]
    folder, found = Folder(root), RuleFiles()
    paths = _candidates(folder, known)
    ignored = Git(root).ignored(path for path in paths if path not in _NAMED and folder.place(path) == path)
    for path in paths:
        place = folder.place(path)
        file = folder.draft.read(place) if place else None
        if not place or not file:
            found.left_out[path] = "it is a link that leads to no file of the project"
        elif reason := _why_not(path, place, file) or ("git ignores it" if path in ignored else None):
            found.left_out[path] = reason
        elif place == path:
            _take(found, path, file, changes[place], secrets)
    _take_links(found, folder)
    for path in _nested(root) - found.files.keys() - found.left_out.keys():
        found.left_out[path] = "it is about its own folder; copy it into template/ if every project has that folder"
    return found


def _links(folder: Folder) -> dict[str, str | None]:
    """The links among the rule files and the agents' folders, each with where it leads."""
    tops = [top.rstrip("/") for top in AGENT_FOLDERS]
    names = {*_NAMED, *tops}
    for top in (top for top in tops if not (folder.root / top).is_symlink()):
        for parent, folders, files in os.walk(folder.root / top):
            folders[:] = [name for name in folders if name not in (*NOT_SEARCHED, WORKTREES[1])]
            names.update(Path(parent, name).relative_to(folder.root).as_posix() for name in (*folders, *files))
    return {name: folder.draft.locate(name) for name in sorted(names) if (folder.root / name).is_symlink()}


def _take_links(found: RuleFiles, folder: Folder) -> None:
    """Each becomes a relative one, if what it leads to was taken."""
    taken = {step for path in found.files for step in (*parents(path), path)}
    for name, place in _links(folder).items():
        if place in taken and name not in found.left_out:
            found.files[name] = File(posixpath.relpath(place, posixpath.dirname(name) or ".").encode(), link=True)
        else:
            found.left_out.setdefault(name, "it is a link to something that is not taken")


def _nested(root: Path) -> set[str]:
    return {path for path in markdown_files(root) if posixpath.basename(path) in MAIN_FILES and (root / path).exists()}


def _baselines(root: Path, options: Options) -> list[Baseline]:
    """The project's templates tell which text is tagged. With nothing tagged `project`, one that is gone is no loss."""
    if not answers_files(root):
        return []
    ledger = Ledger(root)
    try:
        return baselines(open_project(root), options)
    except SyncError:
        if ledger.standing_rules() or any(tagged.tag == "project" for tagged in ledger.tags()):
            raise
        return []


def _candidates(folder: Folder, known: list[Baseline]) -> list[str]:
    paths = {path for top in AGENT_FOLDERS for path in walk(folder.root, top) if _IN_AGENT_FOLDER.match(path)}
    paths |= {path for path in _NAMED if os.path.lexists(folder.root / path)}
    readers = [path for path in paths if path.endswith(".md") and path not in STATE_FILES and not is_personal(path)]
    documents = {document.path for document in with_imports(folder, readers)}
    documents |= {p for one in known for p in one.places.values() if re.fullmatch(r"[^/]+\.md", p) and folder.place(p)}
    paths |= {place for path in paths if not is_personal(path) and (place := folder.place(path))}
    return sorted(paths | {path for path in documents if not is_about_the_project(path)})


def _why_not(path: str, place: str, file: File) -> str | None:
    if {path, place} & set(STATE_FILES):
        return "its content is the project's own"
    if is_personal(path) or is_personal(place):
        return "it is local to one machine"
    if why_not_text(file.data) or _NOT_UTF8.search(decode(file.data, path).body):
        return "it is not UTF-8 text"
    return None


def _take(found: RuleFiles, path: str, file: File, changes: list[Tracked], secrets: list[str]) -> None:
    saved = decode(file.data, path)
    general = _without_tagged(saved.body, changes)
    if general is None:
        found.left_out[path] = "it is tagged project"
        return
    private = project_lines(general)
    kept = [
        (at + 1, line) for at, line in enumerate(lines(general)) if at not in private or _MARKER_LINE.fullmatch(line)
    ]
    public = "".join(line for _, line in kept)
    hazards = hazardous_lines(public, secrets)
    body = without_lines(path, public, hazards)
    reasons = [] if public == saved.body else ["its project blocks and the changes tagged project"]
    reasons += [f"line {kept[line - 1][0]}, which holds {what}" for line, what in sorted(hazards.items())]
    if body is None or (hazards and not body.strip()):
        found.left_out[path] = f"it cannot do without {reasons[-1]}"
        return
    found.files[path] = File((body if saved.final_newline else body.removesuffix("\n")).encode(), file.executable)
    if reasons:
        found.left_out[path] = f"only {'; '.join(reasons)}"


def _without_tagged(body: str, changes: list[Tracked]) -> str | None:
    """The text with its `project` changes taken back; None if the whole file is one."""
    own = [one for one in changes if one.tag == "project" and not one.change.private]
    if not own:
        return body
    if any(one.change.kind != "edit" for one in own):
        return None
    comparison = own[0].baseline.comparison(own[0].change.path, body)
    private = {comparison.differences[one.change.id].rule for one in own}
    general = [
        name for name, one in comparison.differences.items() if private.isdisjoint([one.rule, *one.rule.ancestors()])
    ]
    with suppress(ScopeError):
        return with_only(comparison, general)
    return None
