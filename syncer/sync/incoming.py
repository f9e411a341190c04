"""The version that a project is about to take, rendered so that it can be compared with the base."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from syncer.changes.renames import match_renames
from syncer.disk import File
from syncer.documents.diff import hunks
from syncer.documents.text import decode, lines
from syncer.errors import SyncError
from syncer.sync.baseline import Baseline, Values, filled
from syncer.sync.options import Options
from syncer.upstream.holes import Holes, is_secret, values_from
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render_asking, render_real
from syncer.upstream.versions import Version, describe, is_older, version_at


def target_version(baseline: Baseline, options: Options) -> Version:
    """What Copier would take, or what the project follows. Never a downgrade."""
    mirror, base = baseline.mirror, baseline.version
    current = describe(mirror, base.commit) if baseline.recovered else base
    if options.vcs_ref == ":current:":
        return current
    followed = baseline.project.ledger.followed(baseline.answers.file)
    target = version_at(mirror, options.vcs_ref or followed, options.prereleases)
    if (options.vcs_ref or followed) in ("HEAD", *mirror.refs.branches) or not is_older(mirror, target, current):
        return target
    if options.vcs_ref:
        raise SyncError(
            f"{options.vcs_ref} is older than {current.name}, which this project has.",
            "Name a later version. `wf-sync undo` takes back the last pull.",
        )
    return current


@dataclass
class Incoming:
    baseline: Baseline
    version: Version
    recipe: Recipe
    render: Render

    @classmethod
    def of(cls, baseline: Baseline, version: Version, options: Options, recipe: Recipe | None = None) -> "Incoming":
        recipe = replace(recipe or baseline.recipe, data=options.data)
        if (version, recipe) == (baseline.version, baseline.recipe):
            return cls(baseline, version, recipe, baseline.render)
        recipe, rendered = render_asking(baseline.mirror, version, recipe, baseline.render.variables, ask=options.ask)
        return cls(baseline, version, recipe, rendered)

    @cached_property
    def renames(self) -> dict[str, str]:
        """The base's name for each file that this version has under another."""
        old, new = self.baseline.render, self.render
        gone = {p: file.data for p, file in old.files.items() if p not in new.files and p not in old.owned}
        appeared = {p: file.data for p, file in new.files.items() if p not in old.files and p not in new.owned}
        by_source = {new.sources.get(path): path for path in appeared}
        # An answer in a file's name changed. One source can also yield many files, which its name cannot tell apart.
        counts = [list(side.sources.values()) for side in (old, new)] if gone else []
        same_source = {
            by_source[source]: path
            for path in gone
            if (source := old.sources.get(path)) and source in by_source and all(c.count(source) == 1 for c in counts)
        }
        rest = {path: data for path, data in gone.items() if path not in same_source.values()}
        by_content = match_renames(rest, (entry for entry in appeared.items() if entry[0] not in same_source))
        return {**{new_name: path for path, new_name in by_content.items()}, **same_source}

    def old_name(self, path: str) -> str:
        return self.renames.get(path, path)

    def file(self, path: str) -> File:
        """The file, with the project's values in the holes that it has had before, and real ones in the new."""
        file, holes = self.render.files[path], self.render.holes.get(path)
        if not holes:
            return file
        values = self._carried(path, holes)
        if holes.keys() - values.keys() and (real := self._real.files.get(path)):
            values = values_from(decode(file.data, path).body, holes, decode(real.data, path).body) | values
        return filled(path, file, holes, values)

    @cached_property
    def _real(self) -> Render:
        return render_real(
            self.baseline.mirror, self.version, replace(self.recipe, answers=self.render.answers), self.render.variables
        )

    def _carried(self, path: str, holes: Holes) -> Values:
        baseline, old_name = self.baseline, self.old_name(path)
        old_holes = baseline.render.holes.get(old_name, {})
        old_values = {index: line.values for index, line in old_holes.items()} | baseline.values.get(old_name, {})
        given = [
            str(variable.value)
            for name, variable in self.render.variables.items()
            if name in self.recipe.data and variable.secret
        ]
        carried = {}
        for index, line in holes.items():
            if any(value in given for value in line.values):
                continue
            if all(is_secret(value) and value in baseline.secrets for value in line.values):
                carried[index] = tuple(baseline.secrets[value] for value in line.values)
        for index, old_index in self._counterparts(path, holes, old_holes).items():
            own = baseline.values.get(old_name, {}).get(old_index) if index in carried else old_values[old_index]
            if own and not any(value in given for value in holes[index].values):
                carried[index] = own
        return carried

    def _counterparts(self, path: str, holes: Holes, old_holes: Holes) -> dict[int, int]:
        """For a line with holes, the base's line that it is: the same around the holes, or edited in its place."""
        if not old_holes:
            return {}

        def shapes(file: File, own: Holes) -> list[str]:
            rendered = lines(decode(file.data, path).body)
            return ["\0".join(own[at].literals) if at in own else line for at, line in enumerate(rendered)]

        old = shapes(self.baseline.render.files[self.old_name(path)], old_holes)
        new = shapes(self.render.files[path], holes)
        waiting = defaultdict(list)
        for index in sorted(old_holes, reverse=True):
            waiting[old[index]].append(index)
        found = {index: waiting[new[index]].pop() for index in sorted(holes) if waiting[new[index]]}
        for hunk in hunks(old, new):
            were = [at for at in range(hunk.start, hunk.end) if at in old_holes and at in waiting[old[at]]]
            are = [at for at in range(hunk.new_start, hunk.new_end) if at in holes and at not in found]
            for index, old_index in zip(are, were, strict=False):
                kinds = [[is_secret(value) for value in line.values] for line in (holes[index], old_holes[old_index])]
                if kinds[0] == kinds[1]:
                    found[index] = old_index
        return found
