"""Install and uninstall: one plan, shown or applied."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from syncer.agents import CLIS, GEMINI
from syncer.disk import cache_folder
from syncer.install.block import GlobalFile
from syncer.install.record import InstallRecord, load_record
from syncer.install.skills import SkillFolders
from syncer.install.source import GlobalContent, read_source
from syncer.install.step import InstallStep
from syncer.project.lock import holding
from syncer.sync.options import Options


@dataclass(frozen=True)
class Installation:
    template: str
    steps: list[InstallStep]


def install(start: Path, options: Options, *, dry_run: bool) -> Installation:
    source = read_source(start, options, load_record())
    return Installation(source.name, _plan_and_apply(source, dry_run))


def uninstall(*, dry_run: bool) -> Installation:
    return Installation("", [step for step in _plan_and_apply(GlobalContent(), dry_run) if step.action != "unchanged"])


def _plan_and_apply(source: GlobalContent, dry_run: bool) -> list[InstallStep]:
    with holding(cache_folder() / "install.lock", "the global files", patience=15):
        record = replace(load_record(), template=source.template, ref=source.ref, project=source.project)
        record.data = source.data
        steps = [*_blocks(source.rules, record), *SkillFolders(record).steps(source.skills, _skill_folders(record))]
        if dry_run:
            return steps
        try:
            return list(map(_applied, steps))
        finally:
            record.save()


def _applied(step: InstallStep) -> InstallStep:
    """One CLI's read-only folder does not keep the rules from the others."""
    try:
        step.apply()
    except OSError as error:
        return InstallStep(step.path, "kept", f"cannot be written: {error.strerror}")
    return step


def _blocks(rules: str, record: InstallRecord) -> Iterator[InstallStep]:
    """Files of an earlier run, under another CLAUDE_CONFIG_DIR say, stay up to date while they keep their block."""
    current = _distinct(_instruction_files())
    for path in _distinct([*current, *map(Path, record.blocks)]):
        try:
            file = GlobalFile(path, record)
        except OSError as error:
            yield InstallStep(path, "kept", f"cannot be read: {error.strerror}")
            continue
        yield file.install(rules) if rules and (path in current or file.has_block) else file.uninstall()


def _instruction_files() -> Iterator[Path]:
    for cli in CLIS:
        yield cli.home / cli.instructions[0]
        if cli.override and (override := cli.home / cli.override).is_file() and override.stat().st_size:
            yield override


def _skill_folders(record: InstallRecord) -> list[Path]:
    """Those of an earlier run stay up to date, except Gemini's second one, where a skill would stand twice."""
    earlier = [place.parent for place in map(Path, record.links) if os.path.lexists(place)]
    (second,) = _distinct([GEMINI.home / "skills"])
    return _distinct([*(cli.global_skills for cli in CLIS), *(folder for folder in earlier if folder != second)])


def _distinct(paths: Iterable[Path]) -> list[Path]:
    """Where they lead, each place once: a link into the user's dotfiles stays a link."""
    return list(dict.fromkeys(Path(os.path.realpath(path)) for path in paths))
