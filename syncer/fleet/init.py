"""Init: make the person's template, adopt their projects, and find the rules that those share."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer import likeness
from syncer.agents import MAIN_FILES
from syncer.authoring.new import from_bundled, refuse_if_used
from syncer.errors import SyncError
from syncer.fleet.contact import answers_files_for, for_pulling
from syncer.fleet.groups import Group, Member
from syncer.fleet.harvest import Gathered, Harvest, members_of
from syncer.fleet.listing import identity_of
from syncer.fleet.rows import Row, look_at, row_of
from syncer.fleet.workers import Parallelism
from syncer.formats.blocks import required_blocks
from syncer.formats.registry import is_markdown
from syncer.formats.yaml_files import load_yaml
from syncer.project.folder import Folder
from syncer.project.project import open_project
from syncer.project.root import answers_files
from syncer.sync.adopt import TemplateVersion, adopt_with
from syncer.sync.automatic import set_automatic
from syncer.sync.baseline import Baseline
from syncer.sync.evident import agents_in_use, evident_answers, further_homes
from syncer.sync.guards import refuse_misfit_main_files
from syncer.sync.opening import baselines
from syncer.sync.options import Options
from syncer.sync.survey import survey
from syncer.text import ends_in_colon, readable
from syncer.upstream.bundled import render_bundled
from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe
from syncer.upstream.versions import version_at

_SECOND_ANSWERS_FILE = ".copier-answers.rules.yml"
_FEWEST_WORDS_TO_BE_ALIKE = 5
_NEEDING_ROLES = ("cross_machine", "parallel_work")


def is_new_template(folder: Path) -> bool:
    return not ((folder / ".git").exists() and any(folder.glob("copier.y*ml")))


def init(
    folder: Path, projects: Sequence[Path], options: Options, parallelism: Parallelism, *, dry_run: bool
) -> Harvest:
    """`folder` is a real path."""
    with _template(folder, options.data, dry_run=dry_run) as address:
        found = Harvest.of(partial(_attach, address=address, options=options, dry_run=dry_run), projects, parallelism)
    return replace(found, groups=list(filter(_is_worth_offering, found.groups)))


def _is_worth_offering(group: Group) -> bool:
    """Whole documents that nobody wrote for sharing have labels, lead-ins and imports in common, which are no rules."""
    if ends_in_colon(group.wording.added) or group.wording.added.startswith("@"):
        return False
    is_repeated = len({member.project for member in group.same}) > 1
    return is_repeated or all(len(likeness.words(one.added)) >= _FEWEST_WORDS_TO_BE_ALIKE for one in group.variants)


def _refuse_wrong_answers(data: Mapping[str, str], folder: Path) -> None:
    questions = render_bundled(Recipe("bundled", folder, data=data)).variables
    if unknown := data.keys() - questions.keys():
        raise SyncError(
            f"The template has no question {', '.join(sorted(unknown))}.", f"It asks: {', '.join(questions)}."
        )


@contextmanager
def _template(folder: Path, data: Mapping[str, str], *, dry_run: bool) -> Iterator[str]:
    """The template's address. A dry run makes a new one in a temporary folder."""
    if not is_new_template(folder):
        yield str(folder)
        return
    if data:
        _refuse_wrong_answers(data, folder)
    if dry_run:
        refuse_if_used(folder)
        with TemporaryDirectory(prefix="wf-sync-", ignore_cleanup_errors=True) as scratch:
            yield str(from_bundled(Path(scratch, folder.name).resolve()).folder)
    else:
        from_bundled(folder)
        set_automatic(str(folder), True)
        yield str(folder)


def _attach(root: Path, run: Path, *, address: str, options: Options, dry_run: bool) -> Gathered:
    options = for_pulling([Mirror(address, root)], options, run)
    template = identity_of(address)
    if files := answers_files_for(root, template):
        (baseline,) = baselines(open_project(root, files[0]), options)
        row, _ = look_at(root, run, replace(options, answers_file=files[0]))
        return Gathered(row, [template], _rules_added(baseline), baseline.render.answers)
    folder, others = Folder(root), answers_files(root)
    if others and any(required_blocks(readable(folder.data(name))) for name in MAIN_FILES):
        return Gathered(Row(str(root), "skipped", notes=["Its rules come from another template already."]))
    if not any(map(folder.data, MAIN_FILES)):  # the answers would pass over one that is only spelled otherwise
        refuse_misfit_main_files(folder.draft, MAIN_FILES)
    evident = {**_methodology(options.data), **evident_answers(folder), **further_homes(folder)}
    answers = {**evident, "agents": agents_in_use(folder)}
    file = _SECOND_ANSWERS_FILE if others else None
    recipe = Recipe(address, root, file, answers, options.data, options.trust, options.skip_tasks, "copy")
    mirror = Mirror(address, root, options.contact)
    adopted = adopt_with(TemplateVersion(mirror, version_at(mirror, None, False)), recipe, options, dry_run=dry_run)
    notes = [f"{one.path}: {one.note}." for one in adopted.files if one.note and one.action == "added"]
    row = replace(row_of(adopted, dry_run=dry_run, all_diffs=dry_run), notes=adopted.warnings + notes, behind=False)
    taken = adopted.steps[0].answers
    if row.conflicts:
        return Gathered(row, [template], [], taken)
    return Gathered(replace(row, result="adopted"), [template], _rules_added(adopted.baseline), taken)


def _methodology(data: Mapping[str, str]) -> dict[str, bool]:
    """Off, but for the roles that a protocol which was asked for builds on."""
    is_needed = any(load_yaml(data[name], "--data") for name in _NEEDING_ROLES if name in data)
    return dict.fromkeys(_NEEDING_ROLES, False) | {"roles": is_needed}


def _rules_added(baseline: Baseline) -> list[Member]:
    """What the project wrote. That it lacks a part of the template is nothing to offer."""
    changes = (one for one in survey([baseline]) if one.tag != "project" and is_markdown(one.change.path))
    return list(members_of(baseline, [one for one in changes if one.change.added and not one.change.removed]))
