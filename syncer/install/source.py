"""What there is to install: a template's required blocks and skills."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from syncer.address import local_path
from syncer.agents import CLAUDE, skill_file
from syncer.disk import File
from syncer.errors import SyncError, without_credentials
from syncer.formats.blocks import required_blocks
from syncer.formats.registry import is_markdown
from syncer.install.record import InstallRecord
from syncer.install.skills import Skills, as_global
from syncer.project.project import open_project, project_root
from syncer.project.root import is_project
from syncer.sync.guards import refuse_hidden_text
from syncer.sync.opening import baselines
from syncer.sync.options import Options
from syncer.sync.outcome import Outcome
from syncer.text import lines, text_of
from syncer.upstream.bundled import render_bundled
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render
from syncer.upstream.versions import version_at

_BUNDLED = "the template that comes with wf-sync"


@dataclass(frozen=True)
class GlobalContent:
    """`template`, `ref`, `project` and `data` go into the record, so that the next run can read the same again."""

    name: str = ""
    rules: str = ""
    skills: Skills = field(default_factory=dict)
    template: str = ""
    ref: str = ""
    project: str = ""
    data: dict[str, str] = field(default_factory=dict)


def read_source(start: Path, options: Options, record: InstallRecord) -> GlobalContent:
    """The named template, else the current project's if it has rules, else the last run's, else the bundled one."""
    if not options.template and (options.answers_file or is_project(project_root(start))):
        source = _from_project(start, options, record)
        if source.rules or source.skills:
            return source
    if not options.template and record.project:
        if not os.path.isdir(record.project) or not is_project(Path(record.project)):
            raise SyncError(
                f"The installed rules came from the project {record.project}, which is gone.",
                "Run this in another project, or with --template URL.",
            )
        source = _from_project(Path(record.project), options, record)
    elif options.template:
        source = _from_template(start, options, record)
    else:
        source = _from_template(start, replace(options, template=record.template, vcs_ref=record.ref or None), record)
    if not source.rules and not source.skills:
        raise SyncError(
            f"{source.name} has no required block and no skill to install.", "Name another with --template."
        )
    return source


def _from_project(start: Path, options: Options, record: InstallRecord) -> GlobalContent:
    """At the versions that the project has."""
    project = open_project(start, options.answers_file)
    given = (record.data if record.project == str(project.root) else {}) | dict(options.data)
    found = baselines(project, options)
    renders = [render(one.mirror, one.version, replace(one.recipe, data=given)) for one in found]
    name = ", ".join(without_credentials(one.answers.address) for one in found)
    return replace(_content(name, renders, given, options), project=str(project.root))


def _from_template(start: Path, options: Options, record: InstallRecord) -> GlobalContent:
    address = _name(options.template, start) if options.template else ""
    given = (record.data if (record.template, record.project) == (address, "") else {}) | dict(options.data)
    source = _content(address or _BUNDLED, [_standalone(start, replace(options, data=given))], given, options)
    return replace(source, template=address, ref=options.vcs_ref or "")


def _content(name: str, renders: list[Render], given: dict[str, str], options: Options) -> GlobalContent:
    """Each required block once, with CLAUDE.md's first, and each skill. Of several templates, the first one's count."""
    rules: dict[str, str] = {}
    skills: Skills = {}
    taken = []
    for path, file in (entry for one in renders for entry in sorted(one.files.items(), key=_main_file_first)):
        if (parts := skill_file(path)) and not file.link:
            skills.setdefault(parts[0], {}).setdefault(parts[1], file)
        elif blocks := _blocks_in(path, file):
            for block, text in blocks:
                rules.setdefault(block, text)
        else:
            continue
        taken.append(Outcome(path, "added", None, file))
    if not options.allow_hidden_text:
        refuse_hidden_text(taken)
    whole = {skill: as_global(skill, files) for skill, files in skills.items() if "SKILL.md" in files}
    data = {key: value for key, value in given.items() if any(key in one.answers for one in renders)}
    return GlobalContent(name, "\n".join(rules.values()), whole, data=data)


def _main_file_first(entry: tuple[str, File]) -> tuple[bool, str]:
    return entry[0] != CLAUDE.instructions[0], entry[0]


def _blocks_in(path: str, file: File) -> list[tuple[str, str]]:
    """The name and text of each required block."""
    text = (b"required" in file.data.lower() and is_markdown(path) and text_of(file, path)) or ""
    return [(block.name, "".join(lines(text)[block.start : block.end])) for block in required_blocks(text)]


def _name(address: str, start: Path) -> str:
    path = local_path(address)
    return str((start / path).resolve()) if path else without_credentials(address)


def _standalone(start: Path, options: Options) -> Render:
    address, home = options.template or _BUNDLED, Path.home()
    recipe = Recipe(address, home, data=options.data, trust=options.trust, skip_tasks=True, operation="copy")
    if not options.template:
        return render_bundled(recipe)
    mirror = Mirror(_name(address, start) if local_path(address) else address, home)
    return render(mirror, version_at(mirror, options.vcs_ref), recipe)
