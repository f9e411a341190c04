"""What taking a version would do to each file. Status, the dry run, pull and adopt share this.

Planning changes only the draft that it is given: it calls no forge, and leaves the ledger and the baseline alone.
"""

import os
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from syncer.disk import File
from syncer.formats.registry import is_markdown
from syncer.project.draft import Draft, is_one_file, walk
from syncer.sync.file_merge import merge_file, same_content
from syncer.sync.incoming import Incoming
from syncer.sync.outcome import Outcome
from syncer.sync.required import required_again


class Plan(NamedTuple):
    incoming: Incoming
    files: list[Outcome]
    waiting: set[str]  # the template's names for the files whose update waits


def make_plans(incoming: list[Incoming], draft: Draft, taken: Collection[str] = ()) -> list[Plan]:
    """Put the versions into the draft. Removals come first, since a file may pass between templates.

    The files that are `taken` become the template's, whatever the project has.
    """
    planners = [_Planner(one, draft, taken) for one in incoming]
    dropped = [list(planner.dropped()) for planner in planners]
    return [
        Plan(one, sorted([*gone, *planner.rest()], key=lambda outcome: outcome.path), planner.waiting)
        for one, planner, gone in zip(incoming, planners, dropped, strict=True)
    ]


def would_change_a_file(incoming: Incoming) -> bool:
    """The same plan, only as far as its first write."""
    planner = _Planner(incoming, incoming.baseline.draft.copy(), ())
    return any(outcome.writes for outcome in chain(planner.dropped(), planner.rest()))


class _Planner:
    def __init__(self, incoming: Incoming, draft: Draft, taken: Collection[str]) -> None:
        self._incoming, self._baseline, self._draft, self._taken = incoming, incoming.baseline, draft, taken
        self._vacated = set(incoming.renames.values())
        self.waiting: set[str] = set()
        self._way_back = None
        if incoming.merges:
            from syncer.sync.way_back import WayBack

            self._way_back = WayBack(incoming)

    def rest(self) -> Iterator[Outcome]:
        for path in sorted(self._incoming.render.files, key=self._order):
            if outcome := self._present(path):
                self.waiting.update({path, self._incoming.old_name(path)} if outcome.waits else ())
                yield self._done(outcome)
        yield from self._own_files_given_up()

    @cached_property
    def _shared(self) -> set[str]:
        """The files that the project's other templates have too."""
        return {path for other in self._baseline.others for path in other.render.files}

    @cached_property
    def _links(self) -> dict[str | None, str]:
        links = (path for path in walk(self._draft.root) if os.path.islink(os.path.join(self._draft.root, path)))
        return {self._baseline.draft.locate(path): path for path in links}

    def _done(self, outcome: Outcome) -> Outcome:
        if outcome.old_path and outcome.old_path not in self._shared:
            self._draft.put(outcome.old_path, None)
        if outcome.writes:
            self._draft.put(outcome.path, outcome.after)
        left = outcome.old_path or (outcome.path if outcome.action == "removed" else None)
        if left and left in self._links and self._links[left] not in self._baseline.files:
            return _noting(outcome, f"your link {self._links[left]} still points to {left}")
        return outcome

    def _returned(self, path: str, ours: File) -> str | None:
        return self._way_back.project_text(path, ours) if self._way_back else None

    def dropped(self) -> Iterator[Outcome]:
        new = self._incoming.render
        for path, place in self._baseline.places.items():
            ours = self._draft.read(place)
            if path in new.files or path in self._vacated or ours is None:
                continue
            if path in self._shared:
                nothing = replace(self._baseline.files[path], data=b"")
                if is_markdown(path) and (outcome := merge_file(place, self._base(path, nothing), ours, nothing)):
                    yield self._done(outcome)
            elif new.owns(path) or (path in new.excluded and path in self._incoming.excluded):
                yield Outcome(place, "kept", note="the template no longer updates it")
            elif self._is_at_home(path) and same_content(self._baseline.files[path], ours, path):
                yield self._done(Outcome(place, "removed", ours, None))
            else:
                yield Outcome(place, "kept", note="the template dropped it, but it has your edits")

    def _is_at_home(self, path: str) -> bool:
        """Whether the project has neither renamed the file nor put a link in its place."""
        return self._baseline.draft.locate(path, follow=False) == self._baseline.places.get(path)

    def _base_name(self, path: str) -> str | None:
        """The base's file that the new version's file continues."""
        name = self._incoming.old_name(path)
        is_continued = name in self._baseline.files and (name != path or path not in self._vacated)
        return name if is_continued else None

    def _order(self, path: str) -> tuple[bool, bool]:
        """New files last, since a rename may clear their way. Merges late, since `status` may not need them."""
        name = self._base_name(path)
        return name is None, name is not None and self._baseline.files[name] != self._baseline.ours(name)

    def _present(self, path: str) -> Outcome | None:
        name = self._base_name(path)
        if path in self._taken:
            return self._replaced(path, name)
        if name and (path in self._incoming.render.owned or name in self._baseline.kept):
            if self._is_changed(path, name) and self._draft.read(path):
                return Outcome(
                    path, "kept", note=f"it is yours, and the template's has changed: `--take {path}` takes that"
                )
            return None
        return (
            self._updated(path, name) if name and name not in self._baseline.render.owned else self._added(path, name)
        )

    def _replaced(self, path: str, name: str | None) -> Outcome | None:
        theirs = self._incoming.file(path)
        place = self._baseline.places.get(name or path) or self._draft.locate(path, follow=not theirs.link)
        if place is None or self._draft.obstacle(place):
            return self._added(path, None)
        ours = self._draft.read(place)
        if ours and name:
            from syncer.sync.shared_files import base_for_taking

            if base := base_for_taking(self._baseline, name, ours):
                return merge_file(place, base, ours, theirs)
        return None if ours == theirs else Outcome(place, "updated" if ours else "restored", ours, theirs)

    def _updated(self, path: str, name: str) -> Outcome | None:
        place = self._baseline.places.get(name)
        ours = self._draft.read(place) if place else None
        if not place or ours is None:
            return required_again(self._incoming, path) or self._absent(path, name)
        theirs = self._incoming.file(path)
        outcome = merge_file(place, self._base(name, theirs), ours, theirs, self._returned(name, ours))
        if path in (name, place) or (outcome and outcome.waits):
            return outcome
        new_place = self._draft.locate(path, follow=False)
        if not self._is_at_home(name):
            return _noting(outcome or Outcome(place, "kept"), f"the template now calls it {path}")
        outcome = outcome or Outcome(place, "updated", ours, ours)
        if new_place and path in self._incoming.moved_rules and (there := self._draft.read(new_place)):
            return self._moved_into(new_place, there, outcome)
        if new_place is None or not self._is_free(new_place, moving=place):
            outcome = outcome if outcome.writes else replace(outcome, action="kept")
            return _noting(outcome, f"the template now calls it {path}, but that is taken")
        action = outcome.action if outcome.action in ("conflict", "blended") else "renamed"
        return replace(outcome, path=new_place, action=action, old_path=place)

    def _is_free(self, place: str, moving: str) -> bool:
        draft = self._draft
        return is_one_file(draft.root, place, moving) or not (draft.read(place) or draft.obstacle(place, moving))

    def _base(self, name: str, theirs: File) -> File:
        base = self._baseline.files[name]
        if base == theirs:
            return base
        if name not in self._shared:
            return self._way_back.base(name, base) if self._way_back else base
        from syncer.sync.shared_files import base_for_update

        return base_for_update(self._baseline, name, theirs)

    def _moved_into(self, place: str, there: File, moved: Outcome) -> Outcome:
        """The rules go to a file that the project has already. What it wrote there stays."""
        assert moved.after
        was = File(b"") if place in self._baseline.kept else self._baseline.files.get(place, File(b""))
        joined = merge_file(place, was, there, moved.after) or Outcome(place, "updated", there, there)
        has_conflict = "conflict" in (joined.action, moved.action)
        conflict = joined.conflict or (moved.conflict if joined.after == moved.after else None)
        return replace(joined, action="conflict" if has_conflict else "renamed", old_path=moved.path, conflict=conflict)

    def _is_changed(self, path: str, name: str) -> bool:
        """Whether the template has changed the file in more than its dates and random values."""
        old, new = self._baseline.render, self._incoming.render
        shapes = [{at: line.literals for at, line in r.holes.get(p, {}).items()} for r, p in ((old, name), (new, path))]
        if old.files[name] == new.files[path]:
            return False
        return not (
            shapes[0]
            and shapes[0] == shapes[1]
            and self._incoming.file(path) in (old.files[name], self._baseline.files[name])
        )

    def _absent(self, path: str, name: str) -> Outcome | None:
        """The project has no file of its own to merge into. Say so if the template changed the file."""
        if not self._is_changed(path, name):
            return None
        new, target = self._incoming.render, self._draft.locate(name)
        if name in self._baseline.places:
            return Outcome(
                path, "kept", note=f"you deleted it, and the template has changed it: `--take {path}` takes that"
            )
        if target is None:
            why = "a link takes it out of the project"
        else:
            owner = next((other for other, place in self._baseline.places.items() if place == target), target)
            if new.files.get(owner) == new.files[path]:
                return None
            why = f"it is one file with {owner}"
        return Outcome(path, "kept", note=f"{why}, so the template's change is not applied")

    def _added(self, path: str, name: str | None) -> Outcome | None:
        """With a `name`, the file used to be created once, and is now kept up to date."""
        new = self._incoming.render
        place = self._draft.locate(path, follow=not new.files[path].link)
        if place is None:
            return Outcome(path, "kept", note="not added: it would be written outside the project, or into .git")
        ours, base = self._draft.read(place), self._baseline.files[name] if name else None
        if (path in new.owned and ours) or (base and not ours) or path in self._baseline.kept:
            return None
        if place != path and place in new.files:
            same = new.files[place] == new.files[path]
            return None if same else Outcome(path, "kept", note=f"not added: it is a link to {place}")
        if obstacle := self._draft.obstacle(place):
            return Outcome(path, "kept", note=f"not added: your {obstacle} is in its way", waits=True)
        if (twin := self._draft.other_spelling(place)) and twin not in new.files:
            return Outcome(path, "kept", note=f"not added: rename your {twin}, which differs in case alone", waits=True)
        theirs = self._incoming.file(path)
        if not ours:
            return Outcome(place, "added", None, theirs)
        if self._way_back and path in self._way_back.paths:
            return self._way_back.new_file(path, ours, theirs)
        return merge_file(place, base, ours, theirs)

    def _own_files_given_up(self) -> Iterator[Outcome]:
        """New files whose rules the template took into files of other names."""
        for path in self._way_back.paths if self._way_back else ():
            is_own = path not in self._baseline.files and path not in self._incoming.render.files
            if is_own and (ours := self._draft.read(path)) and (text := self._returned(path, ours)) is not None:
                if not text.strip():
                    yield self._done(Outcome(path, "removed", ours, None, "the template took its rules elsewhere"))
                elif outcome := merge_file(path, ours, ours, ours, text):
                    yield self._done(outcome)


def _noting(outcome: Outcome, note: str) -> Outcome:
    return replace(outcome, note="; ".join(filter(None, [outcome.note, note])))
