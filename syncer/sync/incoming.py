"""The version that a project is about to take, rendered so that it can be compared with the base."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from syncer.changes.change import Change
from syncer.changes.renames import match_renames
from syncer.disk import File
from syncer.errors import SyncError
from syncer.project.draft import is_one_file
from syncer.proposals.evidence import Merge, merges_in
from syncer.sync.baseline import Baseline, filled
from syncer.sync.carried_values import carried_values
from syncer.sync.moved_rules import moved_by_template
from syncer.sync.options import Options
from syncer.text import decode, text_of
from syncer.upstream.holes import values_from
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import render, render_asking, render_real
from syncer.upstream.versions import Version, describe, is_older, refuse_stale_branch, version_at

if TYPE_CHECKING:
    from syncer.changes.comparison import Comparison


def target_version(baseline: Baseline, options: Options) -> Version:
    """What Copier would take, or what the project follows. Never a downgrade."""
    mirror, base = baseline.mirror, baseline.version
    current = describe(mirror, base.commit) if baseline.recovered else base
    if options.vcs_ref == ":current:":
        return current
    followed = baseline.project.ledger.followed(baseline.answers.file)
    target = version_at(mirror, options.vcs_ref or followed, options.prereleases)
    if followed and not options.vcs_ref:
        refuse_stale_branch(mirror, target, current, followed)
    if (options.vcs_ref or followed) in ("HEAD", *mirror.refs.branches) or not is_older(mirror, target, current):
        return target
    if options.vcs_ref:
        raise SyncError(
            f"{options.vcs_ref} is older than {current.name}, which this project has.",
            "Name a later version. `wf-sync undo` takes back the last pull.",
        )
    return current


@dataclass(frozen=True, eq=False)
class Incoming:
    baseline: Baseline
    version: Version
    recipe: Recipe
    render: Render
    merges: Mapping[str, Merge] = field(default_factory=dict)  # by change: the proposals known to be merged in it

    @classmethod
    def of(cls, baseline: Baseline, version: Version, options: Options, recipe: Recipe | None = None) -> "Incoming":
        recipe = replace(recipe or baseline.recipe, data=options.data)
        is_current = not baseline.recovered and not baseline.render.has_earlier_data and not baseline.render.lagging
        if (version, recipe) == (baseline.version, baseline.recipe) and is_current:
            return cls(baseline, version, recipe, baseline.render)
        recipe, rendered = render_asking(baseline.mirror, version, recipe, baseline.render.variables, ask=options.ask)
        if baseline.render.has_settings and not rendered.has_settings:
            raise SyncError(
                f"Template version {version.name} has no copier.yml, or an empty one: its sources would replace "
                "the project's files.",
                "Restore copier.yml in the template, under exactly that name.",
            )
        merges = merges_in(baseline.mirror, baseline.proposals, baseline.version.commit, version.commit)
        return cls(baseline, version, recipe, rendered, merges)

    def comparison(self, path: str) -> "Comparison | None":
        """What this version changes in one of its files; None if nothing, or if that is not text."""
        name = self.old_name(path)
        is_changed = path in self.render.files and self.render.files[path] != self.baseline.render.files.get(name)
        text = text_of(self.render.files[path], path) if is_changed else None
        return None if text is None else self.baseline.comparison(name, text)

    def taken(self, changes: Iterable[Change]) -> set[str]:
        """Those of the changes that this version is known to have merged, or has word for word in the same scope."""
        by_id = {change.id: change for change in changes}
        same = set()
        for name in {change.path for change in by_id.values()}:
            path = self.new_name(name)
            if self.render.files.get(path) != self.baseline.render.files.get(name):
                same |= {change.id for change in self.baseline.changes_in(name, self.render.files.get(path))}
        return by_id.keys() & {*same, *self.merges}

    @cached_property
    def moved_rules(self) -> dict[str, str]:
        """Those of the `renames` that leave an import or a link behind, or take one's place."""
        return moved_by_template(self.baseline.render.files, self.render.files)

    @cached_property
    def renames(self) -> dict[str, str]:
        """The base's name for each file that this version has under another."""
        old, new = self.baseline.render, self.render
        gone = {p: file.data for p, file in old.files.items() if p not in new.files and p not in old.owned}
        appeared = {p: file.data for p, file in new.files.items() if p not in old.files and p not in new.owned}
        by_source = {new.sources.get(path): path for path in appeared}
        # An answer in a file's name changed. One source can also yield many files, which its name cannot tell apart.
        counts = [Counter(side.sources.values()) for side in (old, new)]
        found = {
            by_source[source]: path
            for path in gone
            if (source := old.sources.get(path)) and source in by_source and all(c[source] == 1 for c in counts)
        }
        rest = {path: gone[path] for path in gone.keys() - found.values()}
        by_content = match_renames(rest, (entry for entry in appeared.items() if entry[0] not in found))
        found |= {new_name: path for path, new_name in by_content.items()}
        return {path: name for path, name in found.items() if self._is_free(path, name)} | self.moved_rules

    def _is_free(self, path: str, old_name: str) -> bool:
        """If the project has another file under the new name, both stay: one as dropped, one as added on both sides."""
        draft = self.baseline.draft
        place = draft.locate(path)
        return not place or not draft.read(place) or is_one_file(draft.root, place, self.baseline.places.get(old_name))

    @cached_property
    def excluded(self) -> frozenset[str]:
        """What the version itself leaves out, rather than a changed answer. As in Copier, that is not deleted."""
        answered = self.baseline.render.answers
        if answered.keys().isdisjoint(self.recipe.data):
            return self.render.excluded
        data = {name: value for name, value in self.recipe.data.items() if name not in answered}
        return render(self.baseline.mirror, self.version, replace(self.recipe, data=data, skip_tasks=True)).excluded

    def old_name(self, path: str) -> str:
        return self.renames.get(path, path)

    @cached_property
    def new_names(self) -> dict[str, str]:
        """The `renames`, by the base's name."""
        return {old: new for new, old in self.renames.items()}

    def new_name(self, path: str) -> str:
        return self.new_names.get(path, path)

    def file(self, path: str) -> File:
        """The file, with the project's values in the holes that it has had before, and real ones in the new."""
        file, holes = self.render.files[path], self.render.holes.get(path)
        if not holes:
            return file
        secrets = {name: str(one.value) for name, one in self.render.variables.items() if one.secret}
        replaced = {stand_in for name, stand_in in secrets.items() if name in self.recipe.data}
        values = carried_values(self.baseline, self.old_name(path), self.render, path, replaced)
        if holes.keys() - values.keys() and (real := self._real.files.get(path)):
            values = values_from(decode(file.data, path).body, holes, decode(real.data, path).body) | values
        return filled(path, file, holes, values)

    @cached_property
    def _real(self) -> Render:
        variables, found = self.render.variables, self.baseline.secrets
        known = {
            name: found[str(one.value)] for name, one in variables.items() if one.secret and str(one.value) in found
        }
        recipe = replace(self.recipe, answers=self.render.answers | known)
        return render_real(self.baseline.mirror, self.version, recipe, variables)

    def defaulted_secrets(self) -> list[str]:
        """The secrets that this version uses anew, with their defaults, since no file of the project shows them."""
        variables, mirror = self.render.variables, self.baseline.mirror
        secrets = [name for name, one in variables.items() if one.secret and not one.computed]
        unknown = [
            n for n in secrets if n not in self.recipe.data and str(variables[n].value) not in self.baseline.secrets
        ]
        versions = (self.baseline.version, self.version)
        return [name for name in unknown if len({mirror.mentions(version.commit, name) for version in versions}) > 1]
