"""One copy of each skill, and a link to it in each CLI's skills folder."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from syncer.disk import File, config_folder, read_file, write_file
from syncer.install.merging import update
from syncer.install.record import InstallRecord
from syncer.install.step import InstallStep
from syncer.text import decode_text

Skills = dict[str, dict[str, File]]  # for each name, the files by their paths in its folder


def _stored(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _body(data: bytes, path: Path) -> str:
    text = decode_text(data, str(path))
    return text.body if text else _stored(data)


class SkillFolders:
    def __init__(self, record: InstallRecord) -> None:
        self._record = record
        self._store = Path(os.path.realpath(config_folder() / "skills"))

    def steps(self, skills: Skills, folders: list[Path]) -> Iterator[InstallStep]:
        """What makes the folders hold these skills, and none that an earlier run left."""
        places = [folder / name for folder in folders for name in skills]
        copies = [place for place in places if self._record.links.get(str(place)) == "" and not place.is_symlink()]
        homes = [*(self._store / name for name in skills), *copies]
        wanted = {home / path: file for home in homes for path, file in skills[home.name].items()}
        for path, file in wanted.items():
            yield self._file(path, file)
        for place in places:
            if place not in copies:
                yield self._link(place, skills[place.name])
        found = (place for folder in folders for place in folder.glob("*") if self._is_our_link(place))
        for place in sorted({*map(Path, self._record.links), *found} - set(places)):
            yield self._unlink(place)
        for path in [path for path in map(Path, self._record.files) if path not in wanted]:
            yield self._remove(path)

    def _base(self, path: Path) -> str | None:
        stored = self._record.files.get(str(path))
        return None if stored is None else _body(stored.encode("utf-8", "surrogateescape"), path)

    def _file(self, path: Path, theirs: File) -> InstallStep:
        ours = read_file(path)
        if ours is None:
            return InstallStep(path, "added", apply=partial(self._write, path, theirs, theirs))
        if ours.link:
            return InstallStep(path, "kept", "you replaced it with a link")
        base, style = self._base(path), decode_text(ours.data, str(path))
        if not (style and decode_text(theirs.data, str(path))) and base != _stored(ours.data) != _stored(theirs.data):
            return InstallStep(path, "kept", "you replaced it, and it is not text")
        new = update(path.name, base, _body(ours.data, path), _body(theirs.data, path))
        if new.action == "conflict":
            return InstallStep(path, new.action, new.note, diff=new.diff)
        merged = replace(ours, data=style.encode(new.text)) if style and new.action != "updated" else theirs
        result = None if new.action == "unchanged" else merged
        return InstallStep(path, new.action, new.note, partial(self._write, path, result, theirs), new.diff)

    def _write(self, path: Path, file: File | None, theirs: File) -> None:
        if file:
            self._record.will_write(path)
            write_file(path, file)
        self._record.files[str(path)] = _stored(theirs.data)

    def _remove(self, path: Path) -> InstallStep:
        ours = read_file(path)
        if ours and _body(ours.data, path) != self._base(path):
            return InstallStep(path, "kept", "it has your edit: delete it if you no longer want it")

        def apply() -> None:
            path.unlink(missing_ok=True)
            del self._record.files[str(path)]

        return InstallStep(path, "removed" if ours else "unchanged", apply=apply)

    def _is_our_link(self, place: Path) -> bool:
        return place.is_symlink() and os.path.realpath(place) == os.path.realpath(self._store / place.name)

    def _link(self, place: Path, files: dict[str, File]) -> InstallStep:
        target = self._store / place.name
        if self._is_our_link(place):
            return InstallStep(place, "unchanged", apply=lambda: self._record.links.update({str(place): str(target)}))
        if os.path.lexists(place):
            return InstallStep(place, "kept", "you have a skill of this name: rename it to get the template's too")
        return InstallStep(place, "linked", apply=partial(self._link_or_copy, place, target, files))

    def _link_or_copy(self, place: Path, target: Path, files: dict[str, File]) -> None:
        self._record.will_write(place)
        place.parent.mkdir(parents=True, exist_ok=True)
        try:
            place.symlink_to(target, target_is_directory=True)
            self._record.links[str(place)] = str(target)
        except OSError:  # Windows without the privilege, or a disk that has no links
            self._record.links[str(place)] = ""
            for path, file in files.items():
                self._write(place / path, file, file)

    def _unlink(self, place: Path) -> InstallStep:
        is_ours = self._is_our_link(place)

        def apply() -> None:
            if is_ours:
                place.unlink()
            self._record.links.pop(str(place), None)

        return InstallStep(place, "removed" if is_ours else "unchanged", apply=apply)
