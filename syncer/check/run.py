"""Check: all that keeps a rule from reaching an agent, or a document from travelling, found without the network."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from syncer.check import required
from syncer.check.endings import ATTRIBUTES_FILE
from syncer.check.files import check_files, workflow_documents
from syncer.check.finding import Finding, Fixable
from syncer.disk import save
from syncer.errors import SyncError
from syncer.git import Git
from syncer.limits import LimitError
from syncer.merge.result import OURS_MARKER
from syncer.merge.text import marker_lines
from syncer.project.file_list import current_markdown_files
from syncer.project.folder import Folder
from syncer.project.ledger import Ledger
from syncer.project.lock import locked
from syncer.project.project import open_project, project_root
from syncer.project.root import LEDGER_FILE, answers_files
from syncer.sync.baseline import Baseline
from syncer.sync.offline import offline_baseline
from syncer.sync.options import Options
from syncer.text import decode

_UPDATE_MARKERS = (OURS_MARKER.strip(), "<<<<<<< before updating")  # ours, and Copier's


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    unchecked: list[str]  # why the wording of required blocks could not be compared
    fixed: list[Finding] = field(default_factory=list)


def check_folder(root: Path, files: Collection[str]) -> list[Finding]:
    """The findings in a freshly rendered folder, which need not be a repository. `files` are the template's."""
    folder = Folder(root)
    shipped = _shipped({path: folder.data(path) for path in files})
    found = check_files(folder, workflow_documents(folder, files, files), files, shipped)
    return [Finding(one.rule, one.path, one.line, one.message) for one in _in_order(found)]


def check(start: Path, options: Options) -> Report:
    folder = Folder(project_root(start, options.answers_file))
    records = [options.answers_file] if options.answers_file else answers_files(folder.root)
    baselines, unread = _read_templates(folder, records, options)
    managed = {*records, LEDGER_FILE, *(_conflicted_by_an_update(folder.root) if unread else ())}
    for baseline in baselines:
        managed |= {*baseline.places.values(), *baseline.render.owned}
    shipped = _shipped({path: file.data for baseline in baselines for path, file in baseline.files.items()})
    documents = workflow_documents(folder, managed, current_markdown_files(folder.root))
    found = list(check_files(folder, documents, managed, shipped))
    try:
        found += required.against_template(folder, baselines)
        found += (one for file in unread for one in required.against_last_pull(folder, file, documents))
    except LimitError as error:
        unread[""] = error.cause
    folder.facts.save()
    return Report(_in_order(found), list(unread.values()))


def fix(start: Path, options: Options) -> Report:
    """Mend what has one right answer, and report what is left."""
    root = project_root(start, options.answers_file)
    with locked(root):
        before = check(root, options)
        folder = Folder(root)
        fixable = [one for one in before.findings if isinstance(one, Fixable) and folder.draft.locate(one.path)]
        for path in dict.fromkeys(one.path for one in fixable):
            data = saved = Folder(root).data(path)
            # Line endings go first, since the other mends read lines.
            for mend in dict.fromkeys(o.mend for o in sorted(fixable, key=_is_not_about_endings) if o.path == path):
                data = mend(data)
            if data != saved:
                save(root / path, data)
        after = check(root, options) if fixable else before
    left = {(one.rule, one.path, one.line) for one in after.findings}
    return replace(after, fixed=[one for one in fixable if (one.rule, one.path, one.line) not in left])


def _is_not_about_endings(finding: Finding) -> bool:
    return finding.rule != "crlf"


def _read_templates(folder: Folder, records: list[str], options: Options) -> tuple[list[Baseline], dict[str, str]]:
    """The templates that can be read, and for each other one's answers file the reason why not."""
    conflicted = [file for file in records if marker_lines(decode(folder.data(file), file).body)]
    if conflicted or not (records or Ledger(folder.root).answers_files()):
        return [], {file: f"{file} has conflict markers." for file in conflicted}
    project = open_project(folder.root, options.answers_file)
    baselines, unread = [], {}
    for answers in project.templates:
        try:
            baselines.append(offline_baseline(project, answers, folder.draft, options))
        except SyncError as error:
            unread[answers.file] = error.cause
    return baselines, unread


def _conflicted_by_an_update(root: Path) -> list[str]:
    """With no list of the template's files, any file may be one."""
    patterns = [part for marker in _UPDATE_MARKERS for part in ("-e", f"^{marker}")]
    return list(filter(None, (Git(root).maybe("grep", "-Ilz", "--untracked", *patterns) or "").split("\0")))


def _shipped(files: dict[str, bytes]) -> dict[str, str]:
    wanted = (path for path in files if path.endswith((ATTRIBUTES_FILE, "AGENTS.md")))
    return {path: decode(files[path], path).body for path in wanted}


def _in_order(findings: Iterable[Finding]) -> list[Finding]:
    distinct = {(one.path, one.line, one.rule, one.message): one for one in findings}
    return [distinct[key] for key in sorted(distinct)]
