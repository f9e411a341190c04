"""What install last wrote. A later run merges against it, and removes no more than it lists."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from syncer.disk import save, state_folder
from syncer.errors import SyncError, refuse_other_format

FORMAT = 1


@dataclass
class InstallRecord:
    """Every path is absolute."""

    template: str = ""  # its address, if it was named; with no project either, the bundled one
    ref: str = ""
    project: str = ""  # the folder whose templates were taken
    data: dict[str, str] = field(default_factory=dict)  # the answers given, without secret ones
    blocks: dict[str, str] = field(default_factory=dict)  # the template's text in each global file
    gaps: dict[str, int] = field(default_factory=dict)  # how many line ends were put before each block
    files: dict[str, str] = field(default_factory=dict)  # the template's text of each skill's file
    links: dict[str, str] = field(default_factory=dict)  # where each leads; empty for a copy
    created: list[str] = field(default_factory=list)  # global files and folders that were not there before

    def will_write(self, path: Path) -> None:
        """Note the folders that writing the path is about to create."""
        self.created += [str(folder) for folder in path.parents if not folder.exists()]

    def save(self) -> None:
        """An empty record is no file, and takes the empty folders that install made with it."""
        path, is_empty = _path(), not (self.blocks or self.files or self.links)
        if is_empty:
            path.unlink(missing_ok=True)
        for folder in sorted(map(Path, set(self.created)), reverse=True):
            if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
                folder.rmdir()
        if not is_empty:
            self.created = sorted(filter(os.path.exists, set(self.created)))
            self.will_write(path)
            save(path, json.dumps({"format": FORMAT, **asdict(self)}, indent=1).encode())


def _path() -> Path:
    return state_folder(Path.home()) / "installed.json"


def load_record() -> InstallRecord:
    if not _path().exists():
        return InstallRecord()
    try:
        stored = dict(json.loads(_path().read_bytes()))
        refuse_other_format(str(_path()), stored.pop("format"), FORMAT)
        return InstallRecord(**stored)
    except (ValueError, TypeError, KeyError) as error:
        raise SyncError(
            f"{_path()}, the record of what was installed, is damaged.",
            "Delete it and run again. Without it, your edits are reported instead of merged.",
        ) from error
