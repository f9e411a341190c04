"""What taking a version would do to each file. Status, the dry run, pull and adopt share this; it writes nothing."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from syncer.disk import File
from syncer.project.draft import Draft, walk
from syncer.sync.baseline import files_of_other_templates
from syncer.sync.deleted_rules import required_again
from syncer.sync.file_merge import merge_file, same_content
from syncer.sync.incoming import Incoming
from syncer.sync.outcome import Outcome
from syncer.sync.way_back import come_back


@dataclass(frozen=True)
class Plan:
    incoming: Incoming
    files: list[Outcome]
    places: dict[str, str]  # where the project will have each of the new version's files


def make_plans(incoming: list[Incoming]) -> list[Plan]:
    """Put the versions into their one draft. Removals come first, since a file may pass between templates."""
    planners = [_Planner(one) for one in incoming]
    dropped = [list(planner.dropped()) for planner in planners]
    return [
        Plan(one, sorted([*gone, *planner.rest()], key=lambda outcome: outcome.path), planner.places)
        for one, planner, gone in zip(incoming, planners, dropped, strict=True)
    ]


def would_change_a_file(incoming: Incoming) -> bool:
    """The same plan, only as far as its first write."""
    planner = _Planner(incoming)
    return any(outcome.writes for outcome in chain(planner.dropped(), planner.rest()))


class _Planner:
    def __init__(self, incoming: Incoming) -> None:
        self._incoming = incoming
        self._baseline = incoming.baseline
        self._draft = incoming.baseline.draft
        self.places: dict[str, str] = {}
        baseline = incoming.baseline
        _ = baseline.files, baseline.places, incoming.renames  # read from the draft before it changes
        _ = baseline.recovered and baseline.recovery_note
        self._returned = come_back(incoming)

    def rest(self) -> Iterator[Outcome]:
        yield from self._present()
        yield from self._own_files_given_up()

    @cached_property
    def _shared(self) -> set[str]:
        """The files that the project's other templates have too."""
        return files_of_other_templates(self._baseline)

    @cached_property
    def _links(self) -> dict[str | None, str]:
        links = (path for path in walk(self._draft.root) if os.path.islink(os.path.join(self._draft.root, path)))
        return {Draft(self._draft.root).locate(path): path for path in links}

    def _done(self, outcome: Outcome) -> Outcome:
        if outcome.old_path and outcome.old_path not in self._shared:
            self._draft.put(outcome.old_path, None)
        if outcome.writes:
            self._draft.put(outcome.path, outcome.after)
        left = outcome.old_path or (outcome.path if outcome.action == "removed" else None)
        if left and left in self._links and self._links[left] not in self._baseline.files:
            return _noting(outcome, f"your link {self._links[left]} still points to {left}")
        return outcome

    def dropped(self) -> Iterator[Outcome]:
        new = self._incoming.render
        moved = set(self._incoming.renames.values())
        for path, place in self._baseline.places.items():
            ours = self._draft.read(place)
            if path in new.files or path in moved or ours is None or path in self._shared:
                continue
            if new.owns(path) or (path in new.excluded and path in self._incoming.excluded):
                yield Outcome(place, "kept", note="the template no longer updates it")
            elif self._is_at_home(path) and same_content(self._baseline.files[path], ours, path):
                yield self._done(Outcome(place, "removed", ours, None))
            else:
                yield Outcome(place, "kept", note="the template dropped it, but it has your edits")

    def _is_at_home(self, path: str) -> bool:
        """Whether the project has neither renamed the file nor put a link in its place."""
        return self._draft.locate(path, follow=False) == self._baseline.places.get(path)

    def _present(self) -> Iterator[Outcome]:
        files = self._incoming.render.files

        def order(path: str) -> tuple[bool, bool]:
            """New files last, since a rename may clear their way. Merges late, since `status` may not need them."""
            base, ours = (
                find(self._incoming.old_name(path)) for find in (self._baseline.files.get, self._baseline.ours)
            )
            return base is None, base != ours

        for path in sorted(files, key=order):
            old_name = self._incoming.old_name(path)
            if path in self._incoming.render.owned and old_name in self._baseline.files:
                continue
            known = old_name in self._baseline.files and old_name not in self._baseline.render.owned
            outcome = self._updated(path, old_name) if known else self._added(path)
            if outcome:
                yield self._done(outcome)

    def _updated(self, path: str, old_name: str) -> Outcome | None:
        base, ours = self._baseline.files[old_name], self._baseline.ours(old_name)
        if ours is None:
            return required_again(self._incoming, path) or self._absent(path, old_name)
        place = self.places[path] = self._baseline.places[old_name]
        theirs = self._incoming.file(path)
        outcome = merge_file(place, base, ours, theirs, self._returned.ours.get(old_name))
        if path == old_name or place == path:
            return outcome
        new_place = self._draft.locate(path, follow=False)
        if not self._is_at_home(old_name):
            return _noting(outcome or Outcome(place, "kept"), f"the template now calls it {path}")
        if new_place is None or self._draft.read(new_place) or self._draft.obstacle(new_place, moving=place):
            return _noting(outcome or Outcome(place, "kept"), f"the template now calls it {path}, but that is taken")
        self.places[path] = new_place
        outcome = outcome or Outcome(place, "updated", ours, ours)
        action = outcome.action if outcome.action in ("conflict", "blended") else "renamed"
        return replace(outcome, path=new_place, action=action, old_path=place)

    def _absent(self, path: str, old_name: str) -> Outcome | None:
        """The project has no file of its own to merge into. Say so if the template changed the file."""
        old, new = self._baseline.render, self._incoming.render
        shapes = [
            {at: line.literals for at, line in r.holes.get(p, {}).items()} for r, p in ((old, old_name), (new, path))
        ]
        volatile_only = shapes[0] and shapes[0] == shapes[1] and self._incoming.file(path) == old.files[old_name]
        if old.files[old_name] == new.files[path] or volatile_only:
            return None
        target = self._draft.locate(old_name)
        if old_name in self._baseline.places:
            why = "you deleted it"
        elif target is None:
            why = "a link takes it out of the project"
        else:
            owner = next((name for name, place in self._baseline.places.items() if place == target), target)
            if new.files.get(owner) == new.files[path]:
                return None
            why = f"a link makes it one file with {owner}"
        return Outcome(path, "kept", note=f"{why}, so the template's change is not applied")

    def _added(self, path: str) -> Outcome | None:
        owned = path in self._incoming.render.owned
        place = self._draft.locate(path, follow=not self._incoming.render.files[path].link)
        if place is None:
            return Outcome(path, "kept", note="not added: it would be written outside the project, or into .git")
        ours = self._draft.read(place)
        base = self._baseline.files.get(path)  # if it used to be created once, and is now kept up to date
        if (owned and ours) or (base and not ours):
            return None
        theirs = self._incoming.file(path)
        if place != path and place in self._incoming.render.files:
            same = self._incoming.render.files[place] == self._incoming.render.files[path]
            return None if same else Outcome(path, "kept", note=f"not added: it is a link to {place}")
        if obstacle := self._draft.obstacle(place):
            return Outcome(path, "kept", note=f"not added: your {obstacle} is in its way")
        self.places[path] = place
        if path in self._returned.new_files:
            return self._new_file_came_back(path, place, theirs)
        return merge_file(place, base, ours, theirs) if ours else Outcome(place, "added", None, theirs)

    def _new_file_came_back(self, path: str, place: str, theirs: File) -> Outcome | None:
        sent_as, common = self._returned.new_files[path]
        ours, instead = self._draft.read(sent_as), self._returned.ours.pop(sent_as)
        assert ours
        base = File(common.encode("utf-8", "surrogateescape"), theirs.executable)
        outcome = merge_file(place, base, ours, theirs, instead)
        if sent_as == place:
            return outcome
        return replace(outcome or Outcome(place, "renamed", ours, ours), old_path=sent_as)

    def _own_files_given_up(self) -> Iterator[Outcome]:
        """New files whose rules the template took into files of its own."""
        for path, instead in self._returned.ours.items():
            if path not in self._baseline.files and (ours := self._draft.read(path)):
                if not instead.text.strip():
                    yield self._done(Outcome(path, "removed", ours, None, "the template took its rules elsewhere"))
                elif outcome := merge_file(path, ours, ours, ours, instead):
                    yield self._done(outcome)


def _noting(outcome: Outcome, note: str) -> Outcome:
    return replace(outcome, note="; ".join(filter(None, [outcome.note, note])))
