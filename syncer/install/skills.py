"""One copy of each skill, and a link to it in each CLI's skills folder."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from syncer.disk import File, config_folder, read_file, write_file
from syncer.formats.markdown import front_matter_end
from syncer.install.record import InstallRecord
from syncer.install.step import InstallStep, is_unedited, update
from syncer.text import decode_text, lines

Skills = dict[str, dict[str, File]]  # for each name, the files by their paths in its folder


def global_name(name: str) -> str:
    """Under its own name, a skill would hide a project's copy from Claude Code, and clash with it in Gemini CLI."""
    return f"{name}-global"


def as_global(name: str, files: dict[str, File]) -> dict[str, File]:
    """The skill with its global name, and giving way to a project's own copy."""
    skill = files["SKILL.md"]
    if not (text := decode_text(skill.data, name)):
        return files
    saved, end = lines(text.body), front_matter_end(text.body)
    front = [f"name: {global_name(name)}\n" if line.startswith("name:") else line for line in saved[:end]]
    advice = f"If this project has a skill called `{name}`, follow that one instead.\n"
    body = "".join(saved[end:]).lstrip("\n")
    renamed = "\n".join(filter(None, ["".join(front), advice, body]))
    return files | {"SKILL.md": replace(skill, data=text.encode(renamed))}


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
        places = {folder / global_name(name): name for folder in folders for name in skills}
        copies = {place: name for place, name in places.items() if self._is_our_copy(place)}
        homes = {self._store / name: name for name in skills} | copies
        wanted = {home / path: file for home, name in homes.items() for path, file in skills[name].items()}
        for path, file in wanted.items():
            yield self._file(path, file)
        for place, name in places.items():
            if place not in copies:
                yield self._link(place, self._store / name, skills[name])
        yield from map(self._unlink, sorted(self._earlier_places(folders) - places.keys()))
        yield from (self._remove(path) for path in list(map(Path, self._record.files)) if path not in wanted)

    def _is_our_copy(self, place: Path) -> bool:
        return self._record.links.get(str(place)) == "" and not place.is_symlink()

    def _earlier_places(self, folders: list[Path]) -> set[Path]:
        linked = (place for folder in folders for place in folder.glob("*") if self._is_our_link(place))
        return {*map(Path, self._record.links), *linked}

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
        step, text = update(path, base, _body(ours.data, path), _body(theirs.data, path))
        if step.action == "conflict":
            return step
        merged = replace(ours, data=style.encode(text)) if style and step.action != "updated" else theirs
        return replace(step, apply=partial(self._write, path, None if step.action == "unchanged" else merged, theirs))

    def _write(self, path: Path, file: File | None, theirs: File) -> None:
        if file:
            self._record.will_write(path)
            write_file(path, file)
        self._record.files[str(path)] = _stored(theirs.data)

    def _remove(self, path: Path) -> InstallStep:
        ours = read_file(path)
        if ours and not is_unedited(path.name, self._base(path), _body(ours.data, path)):
            return InstallStep(path, "kept", "it has your edit: delete it if you no longer want it")

        def apply() -> None:
            path.unlink(missing_ok=True)
            del self._record.files[str(path)]

        return InstallStep(path, "removed" if ours else "unchanged", apply=apply)

    def _is_our_link(self, place: Path) -> bool:
        return place.is_symlink() and Path(os.path.realpath(place)).parent == self._store

    def _link(self, place: Path, target: Path, files: dict[str, File]) -> InstallStep:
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
