"""A checkout of the template in which patches are traced, applied and rendered."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from syncer.backflow.generalise import Dialect, Expression, Vocabulary
from syncer.backflow.jobs import Patch
from syncer.backflow.refusal import Refused
from syncer.backflow.trace import Trace, Tracer
from syncer.changes.names import is_distinctive, is_name
from syncer.disk import File, digest, read_file, remove_file, write_file
from syncer.errors import SyncError
from syncer.sync.incoming import Incoming
from syncer.text import decode, lines, readable
from syncer.upstream.copier_private import render_checkout, with_config
from syncer.upstream.jinja_hooks import Marker
from syncer.upstream.mirror import Checkout
from syncer.upstream.recipe import Render

_QUOTED_OR_FILTER = re.compile(r"""'[^']*'|"[^"]*"|[|.]\s*\w+""")
_RENDERS_KEPT = 3  # the proof of a change, and the checks before it is published, ask for the same ones

Sources = dict[str, File | None]  # the template's files that change; None for one that goes


@contextmanager
def workbench(incoming: Incoming, commit: str | None = None) -> Iterator["Workbench"]:
    """At the version, or at another commit with the version's answers."""
    with incoming.baseline.mirror.checkout(commit or incoming.version.commit) as checkout:
        yield Workbench(incoming, checkout if commit else with_config(checkout))


class Workbench:
    def __init__(self, incoming: Incoming, checkout: Checkout) -> None:
        self.incoming, self.checkout, self.head = incoming, checkout, incoming.render
        self.tracer = Tracer(Dialect(self.head.syntax.envops))
        self._originals: Sources = {}
        self._held: Sources = {}
        self._renders: dict[str, Render] = {}

    def original(self, source: str) -> File | None:
        if source not in self._originals:
            self._originals[source] = read_file(self.checkout.folder / source)
        return self._originals[source]

    def _real(self, source: str) -> str:
        """Copier reads through a link, so the edit belongs to its target."""
        real = (self.checkout.folder / source).resolve().relative_to(self.checkout.folder).as_posix()
        if real not in self.checkout.modes:
            raise Refused(f"its source, {source}, is in a submodule of the template; propose it there")
        return real

    def render(
        self,
        only: Collection[str] | None = None,
        marker: Marker | None = None,
        answers: Mapping[str, Any] | None = None,
    ) -> Render:
        """The checkout as it is now: all of it, or only these sources. `answers` replace some of the project's."""
        answers = {**self.head.answers, **(answers or {})}
        if only is not None:
            return self._render(answers, only, marker)
        key = digest(sorted(answers.items()), sorted(self._held.items()))
        if key not in self._renders:
            self._renders = dict(list(self._renders.items())[-_RENDERS_KEPT:]) | {key: self._render(answers)}
        return self._renders[key]

    def _render(
        self, answers: dict[str, Any], only: Collection[str] | None = None, marker: Marker | None = None
    ) -> Render:
        recipe = replace(self.incoming.recipe, answers=answers, data={}, skip_tasks=True)
        may_be_configuration = any(source.endswith((".yml", ".yaml")) for source in self._held)
        checkout = replace(self.checkout, config=None) if may_be_configuration else self.checkout
        try:
            return render_checkout(checkout, self.incoming.version, recipe, only=only, marker=marker)
        except SyncError as error:
            raise Refused(f"the template would no longer render ({error.cause})") from error

    def for_answers(self, answers: Mapping[str, Any]) -> "Workbench":
        """The checkout as it is now, for a project with these other answers."""
        render = replace(self.render(answers=answers), holes=self.head.holes)
        return Workbench(replace(self.incoming, render=render), self.checkout)

    def same(self, path: str, one: bytes | None, other: bytes | None) -> bool:
        """Whether two renders differ at most in line ends, random values and dates."""
        if one is None or other is None or one == other:
            return one == other
        first, second = (lines(readable(data)) for data in (one, other))
        shapes = self.head.holes.get(path, {}).values()
        return len(first) == len(second) and all(
            a == b or any(s.values_in(a) is not None and s.values_in(b) is not None for s in shapes)
            for a, b in zip(first, second, strict=True)
        )

    def traces(self, paths: Collection[str]) -> dict[str, Trace]:
        """Of those files that can be traced: with the marks taken out, each equals the plain render."""
        sources = {path: self.head.sources[path] for path in paths if path in self.head.sources}
        templated = {path: source for path, source in sources.items() if source.endswith(self.head.syntax.suffix)}
        found = {
            path: self.tracer.of_plain_file(
                source, (self.checkout.folder / source).read_text("utf-8", "surrogateescape")
            )
            for path, source in sources.items()
            if path not in templated
        }
        plain = self.render(set(templated.values())).files if "tasks" in self.head.unsafe else self.head.files

        def mark_top_level(name: str, text: str) -> str:  # for a fragment whose output is worked on further
            return self.tracer.mark(name, text) if name in templated.values() else text

        for marker in (self.tracer.mark, mark_top_level):
            with suppress(Refused):
                waiting = {path: source for path, source in templated.items() if path not in found}
                marked = self.render(set(waiting.values()), marker).files if waiting else {}
                for path in waiting.keys() & marked.keys():
                    trace = self.tracer.read(marked[path].data.decode("utf-8", "surrogateescape"))
                    if self.same(path, trace.text.encode("utf-8", "surrogateescape"), plain[path].data):
                        found[path] = trace
        return found

    @cached_property
    def _all_sources(self) -> str:
        files = (self.original(source) for source in {*self.head.sources.values(), *self.tracer.sources})
        return "\n".join(file.data.decode("utf-8", "replace") for file in files if file).lower()

    def in_sources(self, text: str) -> bool:
        """Whether the template itself has the text, as a whole word."""
        wanted = text.lower()
        whole = rf"{re.escape(wanted)}(?<![a-z0-9_]{re.escape(wanted)})(?![a-z0-9_])"
        return wanted in self._all_sources and bool(re.search(whole, self._all_sources))

    def vocabulary(self, traces: Mapping[str, Trace]) -> Vocabulary:
        """The answers, and the expressions that the traced files print; those used most come first."""
        variables = self.head.variables
        free = {n: v.value for n, v in variables.items() if not v.secret and not v.choices and is_name(n, v.value)}
        used: Counter[Expression] = Counter()
        for trace in traces.values():
            for span in (span for span in trace.spans if span.kind == "expression"):
                code, value = self.tracer.sources[span.source].code(span.index), trace.text[span.start : span.end]
                names = set(re.findall(r"[^\W\d]\w*", _QUOTED_OR_FILTER.sub("", code)))
                if names and names <= free.keys() and is_distinctive(value) and "\n" not in value:
                    used[Expression(code, value)] += 1
        known = [*(expression for expression, _ in used.most_common()), *Vocabulary.of(free).expressions.values()]
        # What the template spells out itself is its own word or constant, not this project's.
        return Vocabulary(expression for expression in known if not self.in_sources(expression.value))

    def sources_with(self, patch: Patch) -> Sources:
        files = dict(patch.files)
        by_source = defaultdict(list)
        for edit, _ in patch.edits:
            by_source[edit.source].append(edit)
        for name, edits in by_source.items():
            source, real = self.tracer.sources[name], self._real(name)
            text, needs_rendering = source.edited(edits)
            original = self.original(real)
            assert original
            style = replace(decode(original.data, real), bom=False, final_newline=True)
            edited = replace(original, data=style.encode(text))
            gains_suffix = source.plain and needs_rendering
            files |= {name: None, name + self.head.syntax.suffix: edited} if gains_suffix else {real: edited}
        return files

    @contextmanager
    def holding(self, files: Mapping[str, File | None]) -> Iterator[None]:
        """The checkout with these files in it."""
        before = {source: self.original(source) for source in files}
        try:
            self._put(files)
            self._held = dict(files)
            yield
        finally:
            self._held = {}
            self._put(before)

    def _put(self, files: Mapping[str, File | None]) -> None:
        for source, file in sorted(files.items(), key=lambda entry: entry[1] is not None):
            target = self.checkout.folder / source
            if not target.parent.resolve().is_relative_to(self.checkout.folder):
                raise Refused(f"{source} leads out of the template")
            if file and any(path.is_file() for path in target.parents):
                raise Refused(f"a file of the template's is where {source} needs a folder; change that by hand")
            if file:
                write_file(target, file)
            else:
                remove_file(self.checkout.folder, source)
