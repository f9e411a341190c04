"""A template repository of the user's own, and the record of the part that came from wf-sync, for an upgrade."""

import json
import shutil
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

from syncer.disk import File, write_file
from syncer.errors import SyncError
from syncer.git import Git
from syncer.upstream.bundled import bundled_files

RECORD_FILE = ".wf-sync-bundled.json"
RECORD_ATTRIBUTES = f"{RECORD_FILE} -diff linguist-generated\n".encode()
ATTRIBUTES = ".gitattributes"
FIRST_COMMIT = "Start the template"
_README = """\
# Workflow template

The rules that our projects share, as a Copier template. What projects receive is under `template/`.

| To | Run |
|---|---|
| Start a project | `copier copy ADDRESS FOLDER` |
| Attach a project that has rule files | `wf-sync adopt ADDRESS` |
| Take what a newer wf-sync ships | `wf-sync template upgrade` |
| Release what is committed here | `wf-sync template release` |
"""


@dataclass(frozen=True)
class BundledPart:
    sources: dict[str, str]  # by their paths in the template
    answers: dict[str, Any] | None = None  # for a template made from a project: those that its loop was rendered with
    home: str = ""  # and the file that holds its rules
    made_by: str = version("wf-sync")

    def record(self) -> File:
        return File(f"{json.dumps(asdict(self), ensure_ascii=False, indent=1, sort_keys=True)}\n".encode())


def whole_template() -> BundledPart:
    return BundledPart({path: data.decode().replace("\r\n", "\n") for path, data in bundled_files().items()})


@dataclass(frozen=True)
class NewTemplate:
    folder: Path
    taken: list[str] = field(default_factory=list)  # the project's files
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def from_bundled(folder: Path) -> NewTemplate:
    refuse_if_used(folder)
    part = whole_template()
    create(folder, {path: File(text.encode()) for path, text in part.sources.items()}, part)
    return NewTemplate(folder)


def refuse_if_used(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SyncError(f"{folder} is not an empty folder.", "Name a new folder for the template.")


def create(folder: Path, sources: dict[str, File], part: BundledPart) -> None:
    existed = folder.exists()
    housekeeping = {
        "README.md": File(_README.encode()),
        ATTRIBUTES: File(b"* text=auto eol=lf\n" + RECORD_ATTRIBUTES),
        RECORD_FILE: part.record(),
    }
    try:
        for path, file in (sources | housekeeping).items():
            write_file(folder / path, file)
        git = Git(folder.resolve())
        git.must("init", "--quiet")
        git.must("add", "--all", "--force")  # many people's global ignore file lists .claude
        git.with_identity().must("commit", "--quiet", "--message", FIRST_COMMIT)
    except BaseException:
        for made in list(folder.iterdir()) if existed else [folder]:
            if made.is_file():
                made.unlink()
            shutil.rmtree(made, ignore_errors=True)
        raise
