"""A template repository of the user's own: from the bundled template, or from a project's rule files."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from syncer.authoring.rule_files import STATE_FILES, read_rule_files
from syncer.backflow.generalise import Dialect, Expression, Vocabulary
from syncer.changes.names import is_distinctive
from syncer.disk import File, read_file, write_file
from syncer.errors import SyncError
from syncer.git import Git
from syncer.project.answers import read_answers
from syncer.project.root import answers_files
from syncer.sync.evident import language_of
from syncer.sync.options import Options
from syncer.upstream.bundled import bundled_template, render_bundled
from syncer.upstream.recipe import Recipe

_NAME = "project_name"
_STAND_IN = "wfsyncprojectname"
_ATTRIBUTES = ".gitattributes"
_LINKING = re.compile(r"[^.。\n]*\[([\w.-]+)\]\([^()]*\)[^.。\n]*[.。]")
_CONFIG = f"""\
_subdirectory: template

# These belong to the project from the moment they are created.
_skip_if_exists: [{", ".join(STATE_FILES)}]

_message_before_copy: |
  Does this project already have its own CLAUDE.md, AGENTS.md or other rule files?
  Copier would overwrite or skip them. Stop here and run `wf-sync adopt TEMPLATE`, which keeps every line.

{_NAME}:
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
    source = bundled_template()
    paths = [source / "copier.yml", *(source / "template").rglob("*")]
    _create(folder, {path.relative_to(source).as_posix(): file for path in paths if (file := read_file(path))})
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
    bundled = _bundled_files(root, rules.files)
    blanks = {path: _blank(bundled[path], rules.files) for path in STATE_FILES if path in rules.left_out}
    own = rules.files.get(_ATTRIBUTES, File(b"")).data
    attributes = File(own if b"eol=lf" in own else bundled[_ATTRIBUTES].data + own)
    answers = File((bundled_template() / "template/common/answers.yml.jinja").read_bytes())
    sources = _as_sources(rules.files | {_ATTRIBUTES: attributes}, name if is_replaced else None)
    sources |= _as_sources(blanks, _STAND_IN)
    sources |= {"copier.yml": File(_CONFIG.encode()), "template/{{ _copier_conf.answers_file }}.jinja": answers}
    _create(folder, sources)
    if is_replaced:
        note = f"The name {name} became {{{{ {_NAME} }}}}."
    else:
        note = f"The name {name} is a common word, so it stays as it is. With --name, it is replaced all the same."
    return NewTemplate(folder, sorted(rules.files), rules.left_out, [note])


def _name_of(root: Path) -> str:
    answers = (read_answers(root, file).values.get(_NAME) for file in answers_files(root))
    return next((answer for answer in answers if answer and isinstance(answer, str)), root.name)


def _bundled_files(root: Path, rules: Mapping[str, File]) -> dict[str, File]:
    """What the bundled template gives a new project, in the language of these rules."""
    language = language_of(file.data.decode() for file in rules.values())
    return render_bundled(Recipe("bundled", root, data={_NAME: _STAND_IN, "language": language, "gates": True})).files


def _blank(bundled: File, taken: Mapping[str, File]) -> File:
    """Without the sentences that link to a document which this template will not have."""
    return File(_LINKING.sub(lambda found: found[0] if found[1] in taken else "", bundled.data.decode()).encode())


def _as_sources(files: Mapping[str, File], name: str | None) -> dict[str, File]:
    """All end in `.jinja`, so that git and agents in the template's repository do not obey them."""
    dialect, exact = Dialect({}), [Expression(_NAME, name)] if name else []
    in_text = Vocabulary([*exact, *Vocabulary.of({_NAME: name}).expressions.values()])
    # A variant of the name needs a filter, and Windows has no `|` in file names.
    in_paths = Vocabulary(exact)
    return {
        f"template/{dialect.source(in_paths.split(path))}.jinja": replace(
            file, data=dialect.source(in_text.split(file.data.decode())).encode()
        )
        for path, file in files.items()
    }


def refuse_if_used(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SyncError(f"{folder} is not an empty folder.", "Name a new folder for the template.")


def _create(folder: Path, sources: dict[str, File]) -> None:
    existed = folder.exists()
    housekeeping = {"README.md": File(_README.encode()), _ATTRIBUTES: File(b"* text=auto eol=lf\n")}
    try:
        for path, file in (sources | housekeeping).items():
            write_file(folder / path, file)
        git = Git(folder.resolve())
        git.must("init", "--quiet")
        git.must("add", "--all", "--force")  # many people's global ignore file lists .claude
        git.with_identity().must("commit", "--quiet", "--message", "Start the template")
    except BaseException:
        for made in list(folder.iterdir()) if existed else [folder]:
            if made.is_file():
                made.unlink()
            shutil.rmtree(made, ignore_errors=True)
        raise
