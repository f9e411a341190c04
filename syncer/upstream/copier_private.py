"""Copier's own renderer, aimed at memory. The only module that imports Copier, and it uses Copier's internals.

The public API clones for every render, has no migrations, and always reports the operation as `copy`.
tests/upstream/test_copier_contract.py fails when what we rely on changes.
"""

import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, Literal

import yaml
from copier._jinja_ext import SandboxedEnvironment, get_yield_context
from copier._main import Worker, _operation
from copier._settings import SettingsModel, is_trusted_repository
from copier._template import DEFAULT_EXCLUDE, Template
from copier._types import AnyByStrDict, AnyByStrMutableMapping, LazyDict, Phase
from copier._user_data import Question

from syncer.disk import File, digest, read_file, write_file
from syncer.errors import SyncError, without_credentials
from syncer.formats.yaml_files import refuse_oversized
from syncer.git import Git
from syncer.upstream.foreign_code import refuse_unattended, reporting, stdout_to_stderr
from syncer.upstream.holes import stand_in
from syncer.upstream.jinja_hooks import (
    Marker,
    mark_sources,
    name_unreadable_sources,
    quicken_lexer,
    share_compiled_code,
    watch_reads,
    watch_volatile,
    watched,
)
from syncer.upstream.mirror import Checkout
from syncer.upstream.recipe import MissingAnswers, Recipe, Render, Syntax, Variable
from syncer.upstream.task_output import read_task_output
from syncer.upstream.versions import Version

EXCLUDED_BY_DEFAULT = DEFAULT_EXCLUDE
_PLAIN_NAME = re.compile(r"[\w. -]*")
_REQUIRED_QUESTION = re.compile(r'Question "(.+)" is required')  # Copier raises a plain ValueError
# Two versions share most sources. This has what those that read only answers gave, under the last render's `inputs`.
_last_output: dict[str, dict[object, File]] = {}


def settings_file() -> Path:
    return Path(os.environ.get("COPIER_SETTINGS_PATH") or SettingsModel._default_settings_path())


def require_trust(recipe: Recipe, features: Collection[str]) -> None:
    if not features or recipe.trust:
        return
    with reporting("Copier's settings could not be read"):
        trusted = is_trusted_repository(SettingsModel.from_file().trust, recipe.address)
    if not trusted:
        raise SyncError(
            f"The template {recipe.address} runs code on this machine ({', '.join(features)}).",
            f"If you trust it, add --trust, or list it under `trust:` in {settings_file()}.",
        )


def _template(checkout: Checkout, version: Version, address: str) -> Template:
    """A template that is already checked out. Presetting its cached properties keeps Copier from cloning."""
    template = Template(url=without_credentials(address), ref=version.name)
    vars(template).update(
        vcs="git",
        local_abspath=checkout.folder,
        commit=version.name,
        commit_hash=version.commit,
        git_index_modes={PurePosixPath(path): mode for path, mode in checkout.modes.items()},
    )
    if version.number:  # Copier would number the commit by its newest tag, which may be a floating one
        vars(template)["version"] = version.number
    if checkout.config is not None:
        vars(template)["_raw_config"] = deepcopy(checkout.config)
    refuse_oversized(template._raw_config, "The template's copier.yml")
    return template


def with_config(checkout: Checkout) -> Checkout:
    return replace(checkout, config=_template(checkout, Version("", ""), "")._raw_config)


def _refuse_wrong_root(recipe: Recipe, answers_file: Path) -> None:
    """An answers file in a subfolder makes that folder look like the project."""
    depth = len(answers_file.parts) - len(Path(recipe.answers_file or answers_file).parts)
    if (
        depth > 0
        and (recipe.project / str(recipe.answers_file)).parts[-len(answers_file.parts) :] == answers_file.parts
    ):
        raise SyncError(
            f"{recipe.project} only holds the answers of the project in {recipe.project.parents[depth - 1]}.",
            f"Run the command there, with --answers-file {answers_file.as_posix()}.",
        )


class _MemoryWorker(Worker):
    """Collects the files in memory instead of writing them."""

    recipe: Recipe
    only: Collection[str] | None
    marker: Marker | None
    context: AnyByStrMutableMapping
    files: dict[str, File]
    sources: dict[str, str]
    excluded: set[str]
    volatile: bool
    uses_location: bool
    external_files: set[str]
    recorded: dict[str, Any]
    modes: Mapping[str, int]
    earlier: dict[object, File]
    reads_more: bool  # than answers, in the source that is being rendered

    @classmethod
    def of(cls, checkout: Checkout, version: Version, recipe: Recipe, destination: Path) -> "_MemoryWorker":
        worker = cls(
            dst_path=destination,
            answers_file=Path(recipe.answers_file) if recipe.answers_file else None,
            vcs_ref=version.name,
            data=dict(recipe.data),
            defaults=True,
            overwrite=True,
            quiet=True,
            unsafe=recipe.trust,
            skip_answered=True,
            skip_tasks=recipe.skip_tasks,
        )
        worker.recipe, worker.only, worker.marker = recipe, None, None
        worker.files, worker.sources, worker.excluded, worker.context = {}, {}, set(), {}
        worker.volatile, worker.external_files, worker.recorded = False, set(), dict(recipe.answers)
        worker.modes, worker.reads_more = checkout.modes, False
        vars(worker)["template"] = _template(checkout, version, recipe.address)
        worker.uses_location = bool(worker.template.jinja_extensions)  # they can read anything, unseen
        _refuse_wrong_root(recipe, worker.template.answers_relpath)
        refuse_unattended(worker.unsafe_features)
        require_trust(recipe, worker.unsafe_features)
        return worker

    @property
    def unsafe_features(self) -> tuple[str, ...]:
        used = {"extensions": self.template.jinja_extensions, "tasks": not self.skip_tasks and self.template.tasks}
        return tuple(name for name, found in used.items() if found)

    @cached_property
    def jinja_env(self) -> SandboxedEnvironment:
        env = super().jinja_env
        watch_volatile(env, self.note_volatile)
        if not self.template.jinja_extensions:
            quicken_lexer(env)
            name_unreadable_sources(env)
            watch_reads(env, self.note_variable, self.note_more_than_answers)
            share_compiled_code(env, repr(self.template.envops), self.reset_yield)
        return env

    def reset_yield(self) -> None:
        """Copier does this whenever it compiles a source, so we must wherever we spare it that."""
        yielded = get_yield_context(self.jinja_env)
        yielded.yield_name = yielded.yield_iterable = None

    def _render_string(self, string: str, extra_context: AnyByStrDict | None = None) -> str:
        if isinstance(string, str) and _PLAIN_NAME.fullmatch(string) and not self.template.jinja_extensions:
            self.reset_yield()
            return string
        return super()._render_string(string, extra_context)

    def note_more_than_answers(self) -> None:
        self.reads_more = True

    def note_variable(self, name: str) -> None:
        self.reads_more |= name.startswith("_")  # such as the version
        self.uses_location |= name == "_folder_name"

    def note_volatile(self) -> None:
        self.volatile = self.reads_more = True

    def note_location(self) -> None:
        self.uses_location = True

    def destination_as_typed(self) -> PurePath:
        self.note_location()
        return PurePath(self.recipe.dst_path)

    @property
    def answers_relpath(self) -> Path:
        self.reset_yield()
        return self.answers_file or super().answers_relpath

    def _render_context(self) -> AnyByStrMutableMapping:
        if self.context and Phase.current() == Phase.RENDER:
            return self.context
        context = super()._render_context()
        context.update({name: watched(context[name], self.note_volatile) for name in ("now", "make_secret")})
        context["_folder_name"] = self.recipe.folder
        if Phase.current() not in (Phase.TASKS, Phase.MIGRATE):
            context["_copier_conf"]._pending["dst_path"] = self.destination_as_typed
        return context

    def _external_data(self) -> LazyDict[str, Any]:
        """Read from the project, not from the scratch folder."""

        def load(name: str) -> Any:
            reader = Worker(dst_path=self.recipe.project, unsafe=self.unsafe, settings=self.settings)
            vars(reader).update(template=self.template, _render_string=self._render_string)
            with Phase.use(Phase.UNDEFINED):
                path = Path(self._render_string(self.template.external_data[name])).as_posix()
            self.external_files.add(path)
            if path in self.recipe.external:
                return yaml.safe_load(self.recipe.external[path]) or {}
            return reader._external_data()[name]

        return LazyDict({name: lambda name=name: load(name) for name in self.template.external_data})

    @cached_property
    def match_exclude(self) -> Callable[[Path], bool]:
        matches = super().match_exclude

        def match(path: Path) -> bool:
            if matches(path):
                self.excluded.add(path.as_posix())
            return path.as_posix() in self.excluded

        return match

    def _render_file(self, src_relpath: Path, dst_relpath: Path, extra_context: AnyByStrDict | None = None) -> None:
        self.sources[dst_relpath.as_posix()] = src_relpath.as_posix()
        key = None if extra_context or not self.context else self.key_of(src_relpath.as_posix())
        if key and (file := self.earlier.get(key)):
            self.files[dst_relpath.as_posix()] = file
            return
        self.reads_more = False
        with reporting(f"{src_relpath.as_posix()} of template version {self.template.commit} does not render"):
            super()._render_file(src_relpath, dst_relpath, extra_context)
        if key and not self.reads_more:
            self.earlier[key] = self.files[dst_relpath.as_posix()]

    def key_of(self, source: str) -> object:
        file = read_file(os.path.join(self.template.local_abspath, source))
        if self.marker or not file or file.link:
            return None
        return source, hashlib.sha256(file.data).digest(), file.executable, self.modes.get(source)

    def _render_path(self, relpath: Path) -> Iterable[tuple[Path, AnyByStrDict | None]]:
        wanted = self.only is None or (self.subdirectory + relpath.as_posix()) in self.only
        return super()._render_path(relpath) if wanted else ()

    @cached_property
    def subdirectory(self) -> str:
        return "".join(f"{part}/" for part in self.template_copy_root.relative_to(self.template.local_abspath).parts)

    def render(self) -> None:
        if self.marker:  # only now, so that no mark gets into an answer
            mark_sources(self.jinja_env, self.marker)
        with Phase.use(Phase.RENDER):
            if not self.template.jinja_extensions:  # then nothing changes these between files
                self.answers_file = self.answers_relpath
                self.context = self._render_context()
            inputs = self.inputs()
            self.earlier = _last_output.pop(inputs, {})
            _last_output.clear()
            self._render_template()
            if inputs == self.inputs():  # a source can append to an answer
                _last_output[inputs] = self.earlier

    def inputs(self) -> str:
        """All that a source which reads only answers depends on, besides its own text."""
        answers = {name: value for name, value in self.answers.combined.items() if not name.startswith("_")}
        return digest(sorted(answers.items()), self.template.envops, self.template.templates_suffix)

    def _render_allowed(
        self,
        dst_relpath: Path,
        is_dir: bool = False,
        is_symlink: bool = False,
        expected_contents: bytes | Path = b"",
        expected_mode: int | None = None,
    ) -> bool:
        if not is_dir:
            executable = bool((expected_mode or 0) & 0o111)
            self.files[dst_relpath.as_posix()] = File(os.fsencode(expected_contents), executable, is_symlink)
        return False

    def answer(self) -> None:
        """Settle every question, and name all those that cannot be settled."""
        questions, missing = self.template.questions_data, []
        try:
            while name := self.first_unanswered():
                missing.append(name)
                vars(self.template)["questions_data"] = {n: q for n, q in questions.items() if n not in missing}
        except Exception:
            if not missing:  # otherwise it failed for want of an earlier answer
                raise
        finally:
            vars(self.template)["questions_data"] = questions
        if missing:
            raise MissingAnswers(
                f"Template version {self.template.commit} has questions with no default: {', '.join(missing)}.",
                f"Run `wf-sync pull` on a terminal, or add {' '.join(f'--data {name}=...' for name in missing)}.",
            )

    def first_unanswered(self) -> str | None:
        while True:
            vars(self.subproject)["last_answers"] = dict(self.recorded)
            try:
                with Phase.use(Phase.PROMPT):
                    self._ask()
            except ValueError as error:
                if self.drop_withdrawn_choices():
                    continue
                if required := _REQUIRED_QUESTION.fullmatch(str(error)):
                    return required[1]
                raise
            if not self.drop_withdrawn_choices():
                return None

    def drop_withdrawn_choices(self) -> bool:
        """Copier discards a whole multi-select for one value that is no longer offered. Keep the others."""
        for name, details in self.template.questions_data.items():
            chosen = self.recorded.get(name)
            was_discarded = name not in self.answers.last and name not in self.answers.hidden
            if details.get("multiselect") and isinstance(chosen, list) and was_discarded:
                offered = self.choices(name)
                self.recorded[name] = [value for value in chosen if value in offered]
                if self.recorded[name] != chosen:
                    return True  # later questions may depend on this one
        return False

    def choices(self, name: str) -> tuple[Any, ...]:
        details = self.template.questions_data[name]
        context = self._render_context()
        question = Question(answers=self.answers, context=context, jinja_env=self.jinja_env, var_name=name, **details)
        return tuple(
            question.cast_answer(choice.value) for choice in question._formatted_choices if not choice.disabled
        )

    def use_stand_ins(self, probe: int, real: Collection[str]) -> None:
        for name, details in self.template.questions_data.items():
            kind = details.get("type") or type(details.get("default")).__name__
            if details.get("secret") and name not in real and kind != "bool" and not details.get("choices"):
                details.pop("validator", None)
                self.data[name] = stand_in(name, kind, probe)
                self.volatile = True

    def variables(self) -> dict[str, Variable]:
        values = self.answers.combined
        found = {}
        for name, details in self.template.questions_data.items():
            choices = self.choices(name) if details.get("choices") and name not in self.answers.hidden else ()
            secret, multiline = bool(details.get("secret")), bool(details.get("multiline"))
            found[name] = Variable(values.get(name), secret, multiline, choices, name in self.answers.hidden)
        return found

    def run_tasks(self) -> None:
        for path, file in self.files.items():
            write_file(self.dst_path / path, file)
        self.dst_path.mkdir(exist_ok=True)
        Git(self.dst_path).must("init", "--quiet")  # a task may expect the repository that a project has
        with Phase.use(Phase.TASKS), stdout_to_stderr(), reporting("A task of the template failed"):
            self._execute_tasks(self.template.tasks)
        self.files = read_task_output(self.dst_path, self.files.keys(), self.recipe.project)

    def result(self) -> Render:
        answers_file = self.answers_relpath.as_posix()
        remembered = dict(self._answers_to_remember())
        rendered = self.files.pop(answers_file, None)
        template = self.template
        updating = self.recipe.operation == "update"
        texts = (
            (template.message_before_update, template.message_after_update)
            if updating
            else (template.message_after_copy,)
        )
        return Render(
            files=self.files,
            sources=self.sources,
            owned=frozenset(path for path in self.files if self.all_skip_if_exists and self.match_skip(Path(path))),
            owned_patterns=tuple(map(self._render_string, self.all_skip_if_exists)),
            excluded=frozenset(self.excluded),
            answers_file=answers_file,
            answers_text=rendered.data.decode() if rendered else self.jinja_env.filters["to_nice_yaml"](remembered),
            answers={name: value for name, value in remembered.items() if not name.startswith("_")},
            variables=self.variables(),
            syntax=Syntax(
                dict(self.template.envops),
                self.template.templates_suffix,
                self.subdirectory,
            ),
            unsafe=self.unsafe_features,
            skipped_tasks=bool(self.skip_tasks and self.template.tasks),
            message="\n".join(self._render_string(text).strip() for text in texts).strip(),
            volatile=self.volatile or bool(self.unsafe_features),
            cacheable=not self.external_files and not any(file.is_lfs_pointer for file in self.files.values()),
            has_settings=bool(template._raw_config),
            uses_location=self.uses_location,
            external_files=tuple(sorted(self.external_files)),
            has_earlier_data=bool(self.recipe.external),
        )


@contextmanager
def _working(
    checkout: Checkout, version: Version, recipe: Recipe, destination: Path | None = None
) -> Iterator[_MemoryWorker]:
    token = _operation.set(recipe.operation)
    try:
        with (
            TemporaryDirectory(prefix="wf-sync-", ignore_cleanup_errors=True) as scratch,
            reporting(f"Template version {version.name} does not render"),
        ):
            yield _MemoryWorker.of(checkout, version, recipe, destination or Path(scratch, recipe.folder).resolve())
    finally:
        _operation.reset(token)


def render_checkout(
    checkout: Checkout,
    version: Version,
    recipe: Recipe,
    *,
    only: Collection[str] | None = None,
    marker: Marker | None = None,
    probe: int = 0,
    real_secrets: Collection[str] = (),
) -> Render:
    """Render the files as they are in the folder now. With `only`, just those sources, and no tasks."""
    with _working(checkout, version, recipe) as worker:
        worker.only, worker.marker = only, marker
        worker.use_stand_ins(probe, {*real_secrets, *recipe.unset_secrets})
        worker.answer()
        worker.render()
        if "tasks" in worker.unsafe_features and only is None:
            worker.run_tasks()
        return worker.result()


def ask_questions(checkout: Checkout, version: Version, recipe: Recipe, known: Collection[str]) -> Mapping[str, Any]:
    """Let Copier ask the person the questions that have no answer, except the `known` secret ones."""
    with _working(checkout, version, recipe) as worker, stdout_to_stderr():
        worker.use_stand_ins(0, real=worker.template.secret_questions - set(known))
        settled = set(worker.data) | worker.answers.hidden
        with suppress(MissingAnswers):  # so that a multi-select is not asked anew for one withdrawn choice
            worker.answer()
        worker.defaults = False
        worker.answer()
        return {
            name: value for name, value in worker.answers.user.items() if name not in settled | worker.answers.hidden
        }


def migration(
    stage: Literal["before", "after"], old: tuple[Checkout, Version], new: tuple[Checkout, Version], recipe: Recipe
) -> Callable[[Recipe], None] | None:
    """What runs the stage's migrations in the project, or None if there are none. Both checkouts need their git."""
    with _working(*new, recipe) as worker:
        tasks = worker.template.migration_tasks(stage, _template(*old, recipe.address))
    if not tasks:
        return None

    def run(recipe: Recipe) -> None:
        require_trust(recipe, ["migrations"])
        with _working(*new, recipe, destination=recipe.project) as worker:
            with suppress(MissingAnswers):  # a migration may be what supplies them
                worker.answer()
            with Phase.use(Phase.MIGRATE), stdout_to_stderr(), reporting("A migration of the template failed"):
                worker._execute_tasks(tasks)

    return run
