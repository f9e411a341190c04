"""Adopt: attach a folder whose rule files were copied or written by hand. It is a pull from a base made to fit."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import cast

from syncer.agents import CODEX, MAIN_FILES, is_about_the_project
from syncer.changes.renames import distinct_lines, match_renames
from syncer.disk import File
from syncer.errors import SyncError
from syncer.formats.data import read_data
from syncer.formats.data_items import entry_places
from syncer.formats.registry import DATA_FORMATS, format_of
from syncer.git import Git
from syncer.project.answers import Answers
from syncer.project.draft import Draft, walk
from syncer.project.folder import Folder
from syncer.project.ledger import Ledger
from syncer.project.project import Project
from syncer.project.root import LEDGER_FILE, is_project, upwards
from syncer.project.transaction import Transaction
from syncer.sync.baseline import Baseline
from syncer.sync.candidates import renders_of
from syncer.sync.codex_room import room_for_codex
from syncer.sync.evident import AGENTS_MD, evident_answers, further_homes
from syncer.sync.guards import refuse_misfit_main_files
from syncer.sync.hand_written import HandWritten
from syncer.sync.incoming import Incoming
from syncer.sync.options import Options
from syncer.sync.pull import Pulled, Settle, take, transact
from syncer.text import readable
from syncer.upstream.history import SourceHistory, distance
from syncer.upstream.mirror import Mirror, absolute_address
from syncer.upstream.recipe import MissingAnswers, Recipe, Render
from syncer.upstream.render import load_renderer, render, render_asking
from syncer.upstream.versions import Version, version_at

_RULE_FILES = (*MAIN_FILES, "WORKFLOW.md", "context.md")
_CANDIDATES = 4
_MOST_CHOICES = 4


@dataclass(frozen=True)
class Adopted(Pulled):
    baseline: Baseline = field(kw_only=True)  # the project as the adoption leaves it, also in a dry run
    warnings: list[str] = field(kw_only=True)  # those of the notes that are about this project


@dataclass(frozen=True)
class TemplateVersion:
    """The version to adopt."""

    mirror: Mirror
    version: Version

    @cached_property
    def history(self) -> SourceHistory:
        return SourceHistory(self.mirror, self.version.commit, only=True)

    @property
    def is_first(self) -> bool:
        return self.mirror.remembered("rev-list", "--max-count=2", self.version.commit, "--") == self.version.commit

    def render(self, recipe: Recipe) -> Render:
        """Without its tasks."""
        return render(self.mirror, self.version, replace(recipe, skip_tasks=True))


def adopt(
    start: Path, address: str, options: Options, *, dry_run: bool = False, settle: Settle | None = None
) -> Pulled:
    address = absolute_address(address, start)
    mirror = Mirror(address, start, meanwhile=load_renderer)
    template = TemplateVersion(mirror, version_at(mirror, options.vcs_ref, options.prereleases))
    if mirror.unreachable:
        raise mirror.unreachable
    root = _root(start.resolve(), template.history.file_names())
    recipe = Recipe(address, root, options.answers_file, {}, options.data, options.trust, options.skip_tasks, "copy")
    recipe = _with_evident_choices(template, recipe, Folder(root))
    return adopt_with(template, recipe, options, dry_run=dry_run, settle=settle)


def adopt_with(
    template: TemplateVersion, recipe: Recipe, options: Options, *, dry_run: bool, settle: Settle | None = None
) -> Adopted:
    """Adopt the recipe's project, with its answers."""
    return cast(Adopted, transact(recipe.project, partial(_adopt, template, recipe, options, settle), dry_run=dry_run))


def _root(start: Path, names: set[str]) -> Path:
    """The nearest folder with a file of the template's, else the repository's top. With no repository, `start`."""
    folders = list(upwards(start))
    if not (folders[-1] / ".git").exists():
        return start
    own = {name for name in (*names, *_RULE_FILES) if not is_about_the_project(name) and not name.startswith(".git")}
    marked = (folder for folder in folders if is_project(folder) or not own.isdisjoint(os.listdir(folder)))
    return next(marked, folders[-1])


def _adopt(
    template: TemplateVersion, recipe: Recipe, options: Options, settle: Settle | None, transaction: Transaction | None
) -> Adopted:
    mirror, version, root = template.mirror, template.version, recipe.project
    folder = Folder(root)
    draft = folder.draft
    recipe, latest = render_asking(mirror, version, recipe, (), ask=options.ask)
    if draft.read(latest.answers_file):
        raise SyncError(
            f"{root} already has a template, recorded in {latest.answers_file}.",
            "Update it with `wf-sync pull`. To add a second template, give it an --answers-file of its own.",
        )
    refuse_misfit_main_files(draft, latest.files)
    answers = Answers(latest.answers_file, recipe.address, None, {})
    project = Project(root, [answers], Ledger(root))
    answered = replace(recipe, answers_file=answers.file, answers=latest.answers, data={}, skip_tasks=True)
    origins = _origins(template, answered, latest, draft)
    base = _base(latest, origins, draft)
    baseline = Baseline(project, answers, mirror, recipe, version, False, base, draft)
    written = HandWritten(Incoming(baseline, version, recipe, latest), origins, folder)
    outcomes, merged = dict(written.outcomes()), draft.copy()
    done = list(filter(None, outcomes.values()))
    for outcome in done:
        merged.put(outcome.path, outcome.after)
    for path in written.own:
        project.ledger.keep(path, is_own=True)
    if room := room_for_codex(draft, merged, latest):
        merged.put(room.path, room.after)
        done.append(room)
    incoming = Incoming(replace(baseline, render=_with_files(base, latest, outcomes)), version, recipe, latest)
    pulled = take(project, [incoming], options, transaction, settle, merged, done)
    warnings = _ignored(root, {answers.file, LEDGER_FILE, *filter(None, map(merged.locate, latest.files))})
    if folder.data(CODEX.override).strip():
        warnings.append(f"Codex reads {CODEX.override} in place of {AGENTS_MD}, and misses the rules until it is gone.")
    after = replace(baseline, render=latest, draft=merged)
    return Adopted(root, pulled.steps, pulled.files, [], pulled.notes + warnings, baseline=after, warnings=warnings)


def _ignored(root: Path, paths: set[str]) -> list[str]:
    names = ", ".join(sorted(Git(root).ignored(paths)))
    return [f"Git ignores {names}. For other clones to get them, use `git add --force`."] if names else []


def _lines(file: File | None) -> set[bytes]:
    return distinct_lines(file.data) if file else set()


def _has_same_lines(own: File, given: File | None) -> bool:
    return given is not None and (own == given or _lines(own) == _lines(given))


def _with_evident_choices(template: TemplateVersion, recipe: Recipe, folder: Folder) -> Recipe:
    """Where the project's files clearly came from one choice, such as a language, take that as the answer."""
    draft = folder.draft

    def likeness(tried: Recipe) -> int:
        files = template.render(tried).files
        return sum(len(_lines(file) & _lines(draft.read_through(path))) for path, file in files.items())

    with suppress(MissingAnswers):  # they are asked for, or named, next
        first = template.render(recipe)
        offered = {name: variable.choices for name, variable in first.variables.items()}
        evident = evident_answers(folder) if any(offered.values()) else {}
        fitting = {name: one for name, one in evident.items() if one in offered.get(name, ())}
        further = further_homes(folder) if "rules_also_in" in offered else {}
        recipe = replace(recipe, answers={**fitting, **further})
        for name, variable in first.variables.items() if any(draft.read_through(path) for path in first.files) else ():
            if (
                name not in recipe.data
                and 1 < len(variable.choices) <= _MOST_CHOICES
                and variable.value in variable.choices
            ):
                others = [replace(recipe, answers={**recipe.answers, name: choice}) for choice in variable.choices]
                best = max(others, key=likeness)
                recipe = best if likeness(best) > 1.5 * likeness(recipe) + 2 else recipe
    return recipe


def _origins(template: TemplateVersion, recipe: Recipe, latest: Render, draft: Draft) -> dict[str, Render]:
    """For each of the project's files that the template has or once had, the version that it is nearest to."""
    if template.is_first:
        return {path: latest for path in latest.files.keys() - latest.owned if draft.read_through(path)}
    history = template.history
    ours = _known_files(history, latest, draft)
    origins = {path: latest for path, file in ours.items() if _has_same_lines(file, latest.files.get(path))}
    actual = {path: _lines(file) for path, file in ours.items() if path not in origins}
    history.read_sources({line for own in actual.values() for line in own})
    candidates = {path: history.likely(own, _CANDIDATES) for path, own in actual.items()}
    older = (commit for found in candidates.values() for commit in found if commit != template.version.commit)
    renders = renders_of(template.mirror, older, recipe)
    for path, commits in candidates.items():
        having = [renders[commit] for commit in commits if commit in renders] + [latest]
        if having := [one for one in having if path in one.files]:
            origins[path] = _nearest(having, path, actual[path])
    return origins


def _nearest(renders: list[Render], path: str, own: set[bytes]) -> Render:
    """The oldest of those whose file is most like the project's."""
    if len({one.files[path] for one in renders}) == 1:
        return renders[0]
    return min(renders, key=lambda one: distance(_lines(one.files[path]), own))


def _known_files(history: SourceHistory, latest: Render, draft: Draft) -> dict[str, File]:
    """The project's files that have a name which the template has or once had."""
    names = history.file_names()
    paths = {*latest.files, *(path for path in walk(draft.root) if path.rpartition("/")[2] in names)} - latest.owned
    return {path: ours for path in sorted(paths) if (ours := draft.read_through(path))}


def _is_copy(path: str, given: File, own: File | None) -> bool:
    """Settings and ignore files all look alike, so there a missing entry means that the project never had it."""
    if own == given:
        return True
    form = format_of(path)
    if form in DATA_FORMATS and own:
        new, mine = (read_data(readable(file.data) + "\n", form, path) for file in (given, own))
        if new and mine:
            return entry_places(new) <= entry_places(mine)
    rendered = {line.rstrip(b",") for line in _lines(given) if re.search(rb"[\w\x80-\xff]", line)}
    ours = {line.rstrip(b",") for line in _lines(own)}
    if form in (*DATA_FORMATS, "ignore", "attributes", "requirements"):
        return rendered <= ours
    return 2 * len(rendered & ours) > len(rendered)


def _base(latest: Render, origins: dict[str, Render], draft: Draft) -> Render:
    """A base in which each hand-copied file is the version that it was copied from."""
    copied = {p: r for p, r in origins.items() if _is_copy(p, r.files[p], draft.read_through(p))}
    gone = {path: origin.files[path].data for path, origin in copied.items() if path not in latest.files}
    renamed = match_renames(gone, ((p, file.data) for p, file in latest.files.items() if not draft.read_through(p)))
    copied = {path: origin for path, origin in copied.items() if path not in gone or path in renamed}
    files = {path: origin.files[path] for path, origin in copied.items()}
    holes = {path: origin.holes[path] for path, origin in copied.items() if path in origin.holes}
    return replace(latest, files=files, holes=holes, sources={}, answers={})


def _with_files(base: Render, latest: Render, paths: Collection[str]) -> Render:
    """The base, with these files as the latest version has them: nothing is left to merge there."""
    holes = {path: latest.holes[path] for path in paths if path in latest.holes}
    return replace(base, files=base.files | {path: latest.files[path] for path in paths}, holes=base.holes | holes)
