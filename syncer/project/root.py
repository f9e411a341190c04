"""Find the project that a folder belongs to."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from syncer.agents import NOT_SEARCHED

LEDGER_FILE = ".wf-sync.yml"
_USUAL_NAME = ".copier-answers.yml"
_YAML_NAME = re.compile(r"(?i)(?!copier\.ya?ml$).*\.ya?ml$")
_NOT_THE_FILE_ITSELF = re.compile(r"(?i)\.(bak|old|orig|rej|tmp|swp|example|sample|jinja2?|j2|tmpl|md)$|~$|[{}]")
_SETTINGS_FOLDER = re.compile(r"\..+|conf|configs?|copier|etc|meta|settings")
_COPIERS_FOLDER = re.compile(r"\.config|\.copier.*")
_SOURCE_KEY = re.compile(rb"""(?:^|[\r\n{,])(?:\xef\xbb\xbf)?(?:_src_path|\s*["']_src_path["'])\s*:""")
_COPIERS_KEY_FIRST = re.compile(rb"(?:#[^\r\n]*[\r\n]|[^\w#])*_(?:commit|src_path)\W")
_HEAD_BYTES = 65_536


def upwards(start: Path) -> Iterator[Path]:
    """The folder and its parents, as far as the top of its git repository."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            return


def answers_files(folder: Path) -> list[str]:
    """The Copier answers files in the folder and in its folders of settings, the default one first."""
    entries = _entries(folder)
    is_top = any(entry.name in (".git", LEDGER_FILE) for entry in entries)
    for entry in list(entries):
        if entry.is_dir(follow_symlinks=False) and _holds_settings(Path(entry), is_top):
            entries += _entries(Path(entry))
    names = [Path(entry).relative_to(folder).as_posix() for entry in entries if _is_answers_file(entry, is_top)]
    return sorted(names, key=lambda name: (name != _USUAL_NAME, name))


def _entries(folder: Path, most: int | None = None) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(islice(entries, most))
    except (FileNotFoundError, PermissionError):
        return []


def _holds_settings(folder: Path, is_under_top: bool) -> bool:
    """Whether an answers file in the folder belongs to the folder above."""
    if _COPIERS_FOLDER.fullmatch(folder.name):
        return True
    is_named_so = _SETTINGS_FOLDER.fullmatch(folder.name)
    if folder.name in NOT_SEARCHED or not (is_named_so or is_under_top):
        return False
    names = [entry.name for entry in _entries(folder, None if is_named_so else 2)]
    is_own_project = any(name in (".git", LEDGER_FILE) or name.startswith(".copier-answers") for name in names)
    return not is_own_project and bool(is_named_so or len(names) == 1)


def _is_answers_file(entry: os.DirEntry[str], is_top: bool) -> bool:
    """Files that are not named like YAML are opened only at a project's top: a fleet's search passes thousands."""
    # One with Copier's own name counts even when damaged, so that the user hears what is wrong with it.
    if entry.name == _USUAL_NAME:
        return entry.is_file()
    is_yaml = _YAML_NAME.match(entry.name)
    may_be = is_yaml or is_top or entry.name.startswith(".")
    if not may_be or _NOT_THE_FILE_ITSELF.search(entry.name) or not entry.is_file() or not os.access(entry, os.R_OK):
        return False
    with open(entry, "rb") as stream:
        head = stream.read(_HEAD_BYTES)
    return b"_src_path" in head and bool(_SOURCE_KEY.search(head) and (is_yaml or _COPIERS_KEY_FIRST.match(head)))


def is_project(folder: Path) -> bool:
    if not (folder / LEDGER_FILE).is_file() and not answers_files(folder):
        return False
    return not _holds_settings(folder, (folder.parent / ".git").exists() or (folder.parent / LEDGER_FILE).exists())


def find_root(start: Path) -> Path:
    """The nearest project, else the nearest folder with a context.md, else the repository's top, else `start`."""
    folders = list(upwards(start.resolve()))
    for marks_root in (is_project, lambda f: (f / "context.md").is_file(), lambda f: (f / ".git").exists()):
        if root := next(filter(marks_root, folders), None):
            return root
    return folders[0]
