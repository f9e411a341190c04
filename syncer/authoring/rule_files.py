"""The part of a project that can become a template: its rule files, less all that is its own."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from syncer.agents import AGENT_FOLDERS, INSTRUCTION_FILES, RULE_FOLDERS, is_personal
from syncer.changes.selection import with_only
from syncer.check.links import Links, local_links
from syncer.disk import File
from syncer.errors import SyncError
from syncer.formats.blocks import project_lines
from syncer.formats.document import ScopeError
from syncer.formats.markdown import rules
from syncer.formats.registry import is_markdown
from syncer.git import Git
from syncer.hazards import scan as hazards
from syncer.project.draft import inside, walk
from syncer.project.folder import CheckedDocument, Folder
from syncer.project.imports import with_imports
from syncer.project.ledger import Ledger
from syncer.project.listing import WELL_KNOWN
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
_ABOUT_THE_PROJECT = re.compile(r"(?i)(.*/)?(readme|changelog|history|licen[cs]e|authors|code.of.conduct|security)\b")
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
    ignored = _ignored(root, [path for path in paths if path not in _NAMED])
    for path in paths:
        place = folder.draft.locate(path)
        file = folder.draft.read(place) if place else None
        if not place or not file:
            found.left_out[path] = "it is a link that leads to no file of the project"
        elif reason := _why_not(path, place, file) or ("git ignores it" if path in ignored else None):
            found.left_out[path] = reason
        else:
            _take(found, path, file, changes[place], secrets)
    found.left_out = dict(_only_linked(folder, found.files)) | found.left_out
    return found


def _only_linked(folder: Folder, taken: dict[str, File]) -> Iterator[tuple[str, str]]:
    """A link may lead to anything of the project's, so it is not followed. But it would fail the first release."""
    links = Links(folder)
    for path in filter(is_markdown, taken):
        body = taken[path].data.decode()
        document = CheckedDocument(path, body, rules(body, path))
        for _, target in local_links(document):
            linked = links.linked_file(document, target)
            if os.path.isfile(linked) and (name := inside(folder.root, linked)) and name not in taken:
                yield name, f"{path} only links to it; before a release, copy it into template/ or remove the link"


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
    return sorted(paths | {path for path in documents if not _ABOUT_THE_PROJECT.match(path)})


def _ignored(root: Path, paths: list[str]) -> set[str]:
    git = Git(root).with_env(GIT_LITERAL_PATHSPECS="0")
    return set(git.run("check-ignore", "-z", "--stdin", stdin=os.fsencode("\0".join(paths))).text.split("\0"))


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
    body = "".join(ln for at, ln in enumerate(lines(general)) if at not in private or _MARKER_LINE.fullmatch(ln))
    if hazard := next(iter(hazards.secrets(body) + hazards.home_paths(body) + hazards.hidden_text(body)), None):
        found.left_out[path] = f"line {lines(general).index(lines(body)[hazard.line - 1]) + 1} holds {hazard.what}"
    elif any(secret in body for secret in secrets):
        found.left_out[path] = "it holds a secret answer"
    else:
        found.files[path] = File((body if saved.final_newline else body.removesuffix("\n")).encode(), file.executable)
        if body != saved.body:
            found.left_out[path] = "only its project blocks and the changes tagged project"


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
