"""A project: its folder, the answers of each of its templates, and its ledger."""

from dataclasses import dataclass
from pathlib import Path

from syncer.errors import SyncError
from syncer.project.answers import Answers, read_answers
from syncer.project.ledger import Ledger
from syncer.project.root import answers_files, find_root, upwards


@dataclass(frozen=True)
class Project:
    root: Path
    templates: list[Answers]
    ledger: Ledger


def project_root(start: Path, answers_file: str | None = None) -> Path:
    """The root of the project that holds `start`, found by the answers file if one is named."""
    if answers_file is None:
        return find_root(start)
    for folder in upwards(start.resolve()):
        if (folder / answers_file).is_file() and (folder / answers_file).resolve().is_relative_to(folder):
            return folder
    raise SyncError(f"There is no {answers_file} in this project.", "Give its path from the project's root.")


def open_project(start: Path, answers_file: str | None = None) -> Project:
    """The project that holds `start`, with all its templates or only the one named."""
    root = project_root(start, answers_file)
    ledger = Ledger(root)
    if answers_file:
        files = [(root / answers_file).relative_to(root).as_posix()]
    else:
        remembered = [name for name in ledger.answers_files() if (root / name).is_file()]
        files = list(dict.fromkeys(answers_files(root) + remembered))
    if not files:
        raise SyncError(
            f"{start} is not in a project made from a Copier template: there is no .copier-answers.yml.",
            "Start one with `copier copy TEMPLATE FOLDER`, attach this one with `wf-sync adopt TEMPLATE`, "
            "or name its answers file with --answers-file.",
        )
    return Project(root, [read_answers(root, name) for name in files], ledger)
