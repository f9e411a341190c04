"""The project's own files that count as changes: those beside the template's agent files, and tagged ones."""

from collections.abc import Iterable

from syncer.agents import AGENT_FOLDERS, RULE_FOLDERS, agent_folder, is_personal
from syncer.git import Git
from syncer.project.draft import walk
from syncer.sync.baseline import Baseline


def new_files(baselines: list[Baseline], named: Iterable[str] = ()) -> list[tuple[Baseline, str]]:
    """Each with the template that it would go to. `named` adds files that a user has just asked for."""
    project, draft = baselines[0].project, baselines[0].draft
    everyone = (*baselines, *baselines[0].others)
    known = {path for one in everyone for path in (*one.render.files, *one.places.values(), one.answers.file)}
    meant_for = {tagged.path: tagged.answers_file for tagged in project.ledger.tags()}
    offered = sorted({path for one in baselines for path in _beside_agent_files(one)} - known - meant_for.keys())
    offered = sorted(set(offered) - Git(project.root).ignored(offered)) if offered else []
    found = []
    for path in sorted({*offered, *meant_for, *named} - known):
        if draft.locate(path) == path and draft.read(path):
            chosen = [one for one in baselines if meant_for.get(path) in (None, "", one.answers.file)]
            found += [(_nearest(chosen, path), path)] if chosen else []
    return found


def _nearest(baselines: list[Baseline], path: str) -> Baseline:
    """The template with a file in the closest folder."""
    folder = path
    while len(baselines) > 1 and (folder := folder.rpartition("/")[0]):
        for baseline in baselines:
            if any(own.startswith(f"{folder}/") for own in baseline.render.files):
                return baseline
    return baselines[0]


def _beside_agent_files(baseline: Baseline) -> set[str]:
    root = baseline.project.root
    own = [path for path in baseline.render.files if path.startswith(AGENT_FOLDERS)]
    tops = set(filter(None, map(agent_folder, own)))
    folders = {top + name for top in tops for name in ([""] if top.startswith(".github") else RULE_FOLDERS)}
    folders |= {"/".join(path.split("/")[:2]) for path in own}
    inside = (folder for folder in folders if baseline.draft.locate(folder.rstrip("/")) == folder.rstrip("/"))
    paths = {path for folder in inside for path in walk(root, folder)}
    paths |= {top + path.name for top in tops for path in (root / top).glob("*.md")}
    return {path for path in paths if not is_personal(path)}
