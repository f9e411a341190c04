"""A project beside the base of one of its templates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from syncer.changes.change import Change
from syncer.changes.renames import distinct_lines
from syncer.disk import File
from syncer.project.answers import Answers, read_answers
from syncer.project.draft import Draft
from syncer.project.ledger import Proposal
from syncer.project.project import Project
from syncer.project.root import answers_files
from syncer.sync.base_render import base_render
from syncer.sync.base_version import base_version
from syncer.sync.known_changes import KnownChanges
from syncer.sync.lagging import with_lagging_files
from syncer.sync.options import Options
from syncer.sync.places import find_places
from syncer.text import decode, decode_text, text_of
from syncer.upstream.history import distance
from syncer.upstream.holes import Holes, fill, is_secret, values_from
from syncer.upstream.mirror import Contact, Mirror
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import load_renderer
from syncer.upstream.versions import Version

if TYPE_CHECKING:
    from syncer.changes.comparison import Comparison

Values = dict[int, tuple[str, ...]]  # what stands in the holes of each line


def filled(path: str, file: File, holes: Holes, values: Values) -> File:
    text = decode(file.data, path)
    return replace(file, data=text.encode(fill(text.body, holes, values)))


@dataclass(frozen=True, eq=False)
class Baseline:
    """Nothing edits its `draft`: a plan is made in a copy."""

    project: Project
    answers: Answers
    mirror: Mirror
    recipe: Recipe
    version: Version
    recovered: bool  # the recorded commit is gone, and this is the nearest one
    render: Render
    draft: Draft

    @classmethod
    def of(cls, project: Project, answers: Answers, options: Options, draft: Draft) -> "Baseline":
        address = options.template or answers.address
        mirror = Mirror(address, project.root, options.contact, meanwhile=load_renderer)
        recipe = Recipe(
            address, project.root, answers.file, answers.values, trust=options.trust, skip_tasks=options.skip_tasks
        )
        version, recovered = base_version(project, answers, mirror, recipe)
        recipe, rendered = base_render(mirror, version, recipe)
        baseline = cls(project, answers, mirror, recipe, version, recovered, rendered, draft)
        baseline = baseline._with_unset_secrets()
        lagging = with_lagging_files(baseline.render, mirror, version.commit, baseline.recipe, project.ledger)
        baseline = baseline if lagging is baseline.render else replace(baseline, render=lagging)
        if recovered:
            from syncer.sync.unseen import without_unseen

            seen = without_unseen(baseline.render, mirror, version.commit, baseline.recipe)
            baseline = replace(baseline, render=seen)
        return baseline

    def _with_unset_secrets(self) -> "Baseline":
        """No file says which secrets the project left at their defaults, so see whether its files fit that better."""
        best = self
        for name, variable in self.render.variables.items():
            if variable.secret and not self.secrets.get(str(variable.value)):
                recipe = replace(best.recipe, unset_secrets=(*best.recipe.unset_secrets, name))
                other = replace(self, recipe=recipe, render=base_render(self.mirror, self.version, recipe)[1])
                found_empty = str(variable.value) in self.secrets
                is_unused = other.render.files == best.render.files
                if is_unused or other._distance() < best._distance() + found_empty / 100:
                    best = other
        return best

    def _distance(self) -> float:
        files = ((self.files[path], self.ours(path) or File(b"")) for path in self.places)
        return sum(distance(distinct_lines(base.data), distinct_lines(ours.data)) for base, ours in files)

    @cached_property
    def recovery_note(self) -> str:
        differing = [place for path, place in self.places.items() if self.changes_in(path, self.ours(path))]
        note = (
            f"The version that {self.answers.file} records ({self.answers.commit or 'none'}) is gone from the template "
            f"or has moved. The nearest one, {self.version.commit[:7]}, stands in as the base."
        )
        edits = f" What differs from it counts as your edit: see `wf-sync diff` for {', '.join(differing[:10])}."
        return note + edits if differing else note

    @cached_property
    def kept(self) -> frozenset[str]:
        """The files that the project has said are its own."""
        return self.project.ledger.kept()

    @cached_property
    def places(self) -> dict[str, str]:
        owned = self.render.owned | self.kept
        return find_places({path: file for path, file in self.render.files.items() if path not in owned}, self.draft)

    def ours(self, path: str) -> File | None:
        """The project's version of one of the base's files."""
        return self.draft.read(self.places[path]) if path in self.places else None

    def ours_or_new(self, path: str) -> File | None:
        """As `ours`, also for a file that only the project has."""
        return self.ours(path) if path in self.files else self.draft.read(path)

    @cached_property
    def values(self) -> dict[str, Values]:
        """The project's own secrets, random values and dates."""
        found = {}
        for path, holes in self.render.holes.items():
            is_own = path in self.render.owned and self.draft.locate(path) == path
            if (ours := self.draft.read(path) if is_own else self.ours(path)) and (
                text := decode_text(ours.data, path)
            ):
                found[path] = values_from(decode(self.render.files[path].data, path).body, holes, text.body)
        return found

    @cached_property
    def secrets(self) -> dict[str, str]:
        """The project's value for each stand-in, and for each generated key."""
        return {
            rendered: actual
            for path, values in self.values.items()
            for index, actuals in values.items()
            for rendered, actual in zip(self.render.holes[path][index].values, actuals, strict=True)
            if is_secret(rendered)
        }

    @cached_property
    def files(self) -> dict[str, File]:
        """The base: the render, with the project's values in its holes."""
        files, holes = self.render.files, self.render.holes
        return files | {path: filled(path, files[path], holes[path], values) for path, values in self.values.items()}

    def changes_in(self, path: str, ours: File | None) -> list[Change]:
        base = self.files.get(path)
        if (base and base.data) == (ours and ours.data):
            return []
        return self.known_changes.find(path, base, ours, self.project.ledger.first_name(path), self._others_texts(path))

    def comparison(self, path: str, ours: str) -> "Comparison":
        """A text beside the base's, rule by rule, also where the file as a whole is the change."""
        from syncer.changes.comparison import Comparison

        base, id_name = text_of(self.files.get(path), path), self.project.ledger.first_name(path)
        return Comparison(path, base or "", ours, id_name=id_name, others=self._others_texts(path))

    def compared(self, path: str) -> "Comparison":
        """The `comparison` of the project's own file."""
        if path not in self._comparisons:
            self._comparisons[path] = self.comparison(path, text_of(self.ours_or_new(path), path) or "")
        return self._comparisons[path]

    @cached_property
    def _comparisons(self) -> "dict[str, Comparison]":
        return {}

    @property
    def proposals(self) -> list[Proposal]:
        """Those that were sent to this template."""
        return [one for one in self.project.ledger.proposals() if one.template in ("", self.answers.file)]

    @cached_property
    def known_changes(self) -> KnownChanges:
        return KnownChanges(self.project.root / self.answers.file)

    @cached_property
    def others(self) -> list["Baseline"]:
        """The project's other templates, also when the command is about one only."""
        root, ledger = self.project.root, self.project.ledger
        remembered = (name for name in ledger.answers_files() if (root / name).is_file())
        names = {*answers_files(root), *remembered, *(answers.file for answers in self.project.templates)}
        contact: Contact = "never" if self.mirror.contact == "never" else "if-needed"
        options = Options(contact, trust=self.recipe.trust, skip_tasks=True)
        others = (read_answers(root, name) for name in sorted(names - {self.answers.file}))
        return [Baseline.of(self.project, answers, options, self.draft) for answers in others]

    def _others_texts(self, path: str) -> list[str]:
        place = self.places.get(path, path)
        files = (other.files[name] for other in self.others if (name := other._path_at.get(place)))
        return [text for file in files if (text := text_of(file, path)) is not None]

    @cached_property
    def _path_at(self) -> dict[str, str]:
        return {place: path for path, place in self.places.items()}
