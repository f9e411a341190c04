"""A template repository of the user's own: from the bundled template, or from a project's rule files."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from syncer.authoring.bundled_part import (
    NAME,
    RECORD_ATTRIBUTES,
    RECORD_FILE,
    BundledPart,
    as_sources,
    loop_part,
    rendered,
    whole_template,
)
from syncer.authoring.loop import add_loop, pin_line_endings
from syncer.authoring.releasable import make_releasable
from syncer.authoring.rule_files import STATE_FILES, read_rule_files
from syncer.changes.names import is_distinctive
from syncer.disk import File, write_file
from syncer.errors import SyncError
from syncer.git import Git
from syncer.project.answers import read_answers
from syncer.project.root import answers_files
from syncer.sync.options import Options
from syncer.upstream.bundled import bundled_template

FIRST_COMMIT = "Start the template"
_ATTRIBUTES = ".gitattributes"
_LINKING = re.compile(r"[^.。\n]*\[([\w.-]+)\]\([^()]*\)[^.。\n]*[.。]")
_CONFIG = f"""\
_subdirectory: template
_preserve_symlinks: true

# These belong to the project from the moment they are created.
_skip_if_exists: [{", ".join(STATE_FILES)}]

_message_before_copy: |
  Does this project already have its own CLAUDE.md, AGENTS.md or other rule files?
  Copier would overwrite or skip them. Stop here and run `wf-sync adopt TEMPLATE`, which keeps every line.

{NAME}:
  type: str
  help: Project name
  default: "{{{{ _folder_name }}}}"
"""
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
class NewTemplate:
    folder: Path
    taken: list[str] = field(default_factory=list)  # the project's files
    left_out: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def from_bundled(folder: Path) -> NewTemplate:
    refuse_if_used(folder)
    part = whole_template()
    _create(folder, {path: File(text.encode()) for path, text in part.sources.items()}, part)
    return NewTemplate(folder)


def from_project(folder: Path, project: Path, name: str | None, options: Options) -> NewTemplate:
    refuse_if_used(folder)
    root = project.resolve()
    rules = read_rule_files(root, options)
    if not rules.files.keys() - {_ATTRIBUTES}:
        why = "".join(f" {path} is left out: {reason}." for path, reason in rules.left_out.items())
        raise SyncError(
            f"{project} has no rule file to take, such as CLAUDE.md, AGENTS.md or one under .claude/.{why}",
            "Name the project's top folder, or leave out --from to start from the bundled template.",
        )
    is_replaced = bool(name) or is_distinctive(_name_of(root))
    name = name or _name_of(root)
    taken = sorted(rules.files)
    answers, home = add_loop(rules.files)
    if own_state := [path for path in STATE_FILES if path in rules.left_out]:
        bundled = rendered({**answers, "gates": True})
        rules.files.update({path: _blank(bundled[path], rules.files) for path in own_state})
    pin_line_endings(rules.files, answers)
    notes = make_releasable(rules)
    answers_source = File((bundled_template() / "template/common/answers.yml.jinja").read_bytes())
    sources = as_sources(rules.files, name if is_replaced else None)
    sources |= {"copier.yml": File(_CONFIG.encode()), "template/{{ _copier_conf.answers_file }}.jinja": answers_source}
    _create(folder, sources, loop_part(answers, home))
    notes.append(f"It has the hooks, the record-lesson skill, and the memory-first block in {home}.")
    if is_replaced:
        note = f"The name {name} became {{{{ {NAME} }}}}."
    else:
        note = f"The name {name} is a common word, so it stays as it is. With --name, it is replaced all the same."
    return NewTemplate(folder, [path for path in taken if path in rules.files], rules.left_out, [*notes, note])


def _name_of(root: Path) -> str:
    answers = (read_answers(root, file).values.get(NAME) for file in answers_files(root))
    return next((answer for answer in answers if answer and isinstance(answer, str)), root.name)


def _blank(bundled: File, taken: Mapping[str, File]) -> File:
    """Without the sentences that link to a document which this template will not have."""
    return File(_LINKING.sub(lambda found: found[0] if found[1] in taken else "", bundled.data.decode()).encode())


def refuse_if_used(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SyncError(f"{folder} is not an empty folder.", "Name a new folder for the template.")


def _create(folder: Path, sources: dict[str, File], part: BundledPart) -> None:
    existed = folder.exists()
    housekeeping = {
        "README.md": File(_README.encode()),
        _ATTRIBUTES: File(b"* text=auto eol=lf\n" + RECORD_ATTRIBUTES),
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
