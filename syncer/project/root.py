"""Find the project that a folder belongs to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

LEDGER_FILE = ".wf-sync.yml"
_ANSWERS_NAME = re.compile(r"(?i)(?!copier\.ya?ml$).*(copier|answers).*\.ya?ml$")
_SETTINGS_FOLDER = re.compile(r"\.config$|\.copier.*")
_SOURCE_KEY = re.compile(rb"(?m)^\W*_src_path\W*:")


def upwards(start: Path) -> Iterator[Path]:
    """The folder and its parents, as far as the top of its git repository."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def answers_files(folder: Path) -> list[str]:
    """The Copier answers files that stand where templates usually put them, the default one first."""
    found: list[Path] = []
    for name in os.listdir(folder) if os.access(folder, os.R_OK) else []:
        if _ANSWERS_NAME.match(name):
            found.append(folder / name)
        elif _SETTINGS_FOLDER.match(name):
            found += (folder / name).glob("*.y*ml")
    names = [path.relative_to(folder).as_posix() for path in found if _is_answers_file(path)]
    return sorted(names, key=lambda name: (name != ".copier-answers.yml", name))


def _is_answers_file(path: Path) -> bool:
    # One with Copier's own name counts even when damaged, so that the user hears what is wrong with it.
    return path.is_file() and (path.name == ".copier-answers.yml" or bool(_SOURCE_KEY.search(path.read_bytes())))


def is_project(folder: Path) -> bool:
    return not _SETTINGS_FOLDER.match(folder.name) and ((folder / LEDGER_FILE).is_file() or bool(answers_files(folder)))


def find_root(start: Path) -> Path:
    """The nearest project, else the nearest folder with a context.md, else the repository's top, else `start`."""
    folders = list(upwards(start.resolve()))
    for marks_root in (is_project, lambda f: (f / "context.md").is_file(), lambda f: (f / ".git").exists()):
        if root := next(filter(marks_root, folders), None):
            return root
    return folders[0]
