"""Render a template under combinations of its answers, and check what projects would get."""

import itertools
import math
import random
import re
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from syncer.check.finding import Finding
from syncer.check.run import check_folder
from syncer.disk import File, digest, read_file, write_file
from syncer.errors import SyncError
from syncer.formats.yaml_files import load_yaml
from syncer.project.folder import Folder
from syncer.text import decode, readable
from syncer.upstream.holes import STAND_IN
from syncer.upstream.mirror import Checkout
from syncer.upstream.recipe import MissingAnswers, Recipe, Render, RenderError, Variable
from syncer.upstream.versions import Version

Answers = dict[str, Any]
_SAMPLES = {"bool": True, "int": 1, "float": 1.0}
_INCLUDE = re.compile(r"""%[-+]?\s*include\s+["']([^"'\n]+)["']""")


@dataclass(frozen=True)
class Fault:
    """`finding` is about the rendered file; `answers` are the first that showed it."""

    finding: Finding
    source: str | None
    answers: Answers


@dataclass
class Trial:
    tried: int = 0
    faults: dict[Finding, Fault] = field(default_factory=dict)
    rendered_sources: set[str] = field(default_factory=set)
    options: dict[str, list[Any]] = field(default_factory=dict)  # of each yes/no or choice question; default first

    @property
    def possible(self) -> int:
        return math.prod(map(len, self.options.values()))


def try_template(checkout: Checkout, version: Version, recipe: Recipe, most: int) -> Trial:
    """The defaults, then each other answer once, then the remaining combinations or a fixed sample of them."""
    from syncer.upstream.copier_private import render_checkout, with_config

    trial, samples = Trial(), _samples(checkout.folder)
    includes = _includes(checkout)
    trial.faults = {finding: Fault(finding, None, {}) for finding in _miscased(includes, checkout)}
    waiting: deque[Answers] = deque([{}])
    tried: list[Answers] = []
    checked = set()
    for answers in itertools.chain(_draining(waiting), _combinations(trial, most)):
        defaults = {name: values[0] for name, values in trial.options.items()}
        if len(tried) == most:
            break
        if any(defaults | answers == defaults | earlier for earlier in tried):
            continue
        tried.append(answers)
        try:
            render = render_checkout(checkout, version, replace(recipe, answers=samples | answers))
        except MissingAnswers as error:
            raise SyncError(error.cause, "Give each a sample answer with --data NAME=VALUE.") from error
        except RenderError as error:
            finding = Finding("render", "copier.yml", 1, error.cause)
            trial.faults.setdefault(finding, Fault(finding, None, answers))
            continue
        checkout = with_config(checkout) if checkout.config is None else checkout  # now known to be readable
        waiting.extend(answers | other for other in _new_options(trial, render, recipe.data))
        trial.rendered_sources.update(render.sources.values())
        if (content := digest(render.files)) not in checked:
            checked.add(content)
            for finding in findings_in(render):
                source = render.sources.get(finding.path)
                for own in _marked_includes(finding, source, includes, checkout) or [finding]:
                    trial.faults.setdefault(own, Fault(own, source if own is finding else None, answers))
    trial.tried = len(tried)
    return trial


def _includes(checkout: Checkout) -> dict[str, list[str]]:
    """For each source, the names that it includes."""
    files = {source: read_file(checkout.folder / source) for source in checkout.modes}
    return {source: _INCLUDE.findall(readable(file.data)) for source, file in files.items() if file}


def _miscased(includes: Mapping[str, list[str]], checkout: Checkout) -> Iterator[Finding]:
    """Only some machines would find these, and with `ignore missing` the others would say nothing."""
    spelled = {source.casefold(): source for source in checkout.modes}
    for name in sorted({name for names in includes.values() for name in names} - checkout.modes.keys()):
        if source := spelled.get(name.casefold()):
            yield Finding("render", source, 1, f"It is included as {name}, in other letter case. Rename it to that.")


def _marked_includes(
    finding: Finding, source: str | None, includes: Mapping[str, list[str]], checkout: Checkout
) -> list[Finding]:
    """Where a finding is the BOM of a file that its source includes, that file's."""
    names = includes.get(source or "", []) if "U+FEFF" in finding.message else []
    marked = (name for name in names if name in includes and (checkout.folder / name).read_bytes().startswith(BOM_UTF8))
    message = f"It starts with a BOM, which would stand hidden inside {finding.path}. Save it without one."
    return [Finding(finding.rule, name, 1, message) for name in marked]


def _draining(waiting: deque[Answers]) -> Iterator[Answers]:
    while waiting:
        yield waiting.popleft()


def _new_options(trial: Trial, render: Render, fixed: Mapping[str, Any]) -> Iterator[Answers]:
    """An answer can bring up further questions, so every render is looked at."""
    for name, variable in render.variables.items():
        if name not in fixed and not variable.computed and (values := _values(variable)):
            known = trial.options.setdefault(name, [variable.value])
            for value in values:
                if value not in known:
                    known.append(value)
                    yield {name: value}


def _values(variable: Variable) -> list[Any]:
    if variable.choices and isinstance(variable.value, list):
        return [[], list(variable.choices)]
    return [True, False] if isinstance(variable.value, bool) else list(variable.choices)


def _combinations(trial: Trial, most: int) -> Iterator[Answers]:
    options = dict(trial.options)
    if trial.possible <= most:
        yield from (dict(zip(options, values, strict=True)) for values in itertools.product(*options.values()))
    else:
        dice = random.Random(0)
        yield from ({name: dice.choice(values) for name, values in options.items()} for _ in range(20 * most))


def config_parts(folder: Path) -> Iterator[dict[Any, Any]]:
    """The documents of copier.yml, without those that it includes."""
    for config in folder.glob("copier.y*ml"):
        texts = re.split(r"(?m)^---\s*$", decode(config.read_bytes(), config.name).body)
        parts = (load_yaml(text, config.name) for text in texts if "!include" not in text)
        yield from (part for part in parts if isinstance(part, dict))


def _samples(folder: Path) -> Answers:
    """Answers for the questions of copier.yml that have no default."""
    return {
        name: _sample(details)
        for part in config_parts(folder)
        for name, details in part.items()
        if isinstance(details, dict) and "default" not in details and not str(name).startswith("_")
    }


def _sample(question: dict[str, Any]) -> Any:
    choices = question.get("choices")
    if not choices or isinstance(choices, str):
        return _SAMPLES.get(str(question.get("type")), "sample")
    first = next(iter(choices.values() if isinstance(choices, dict) else choices))
    first = first[-1] if isinstance(first, list) else first  # a label and a value
    first = first.get("value") if isinstance(first, dict) else first
    return [first] if question.get("multiselect") else first


@contextmanager
def as_folder(files: Mapping[str, File]) -> Iterator[Folder]:
    with TemporaryDirectory(prefix="wf-sync-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "project").resolve()
        (root / ".git").mkdir(parents=True)  # keeps a check from looking at the folders above
        for path, file in files.items():
            write_file(root / path, file)
        yield Folder(root)


def findings_in(render: Render) -> Iterator[Finding]:
    with as_folder(render.files | {render.answers_file: File(render.answers_text.encode())}) as folder:
        found = check_folder(folder.root, render.files.keys())
    for finding in found:
        shipped = render.files.get(finding.path)
        if shipped is None:  # a .gitattributes that this template leaves to the project
            continue
        if finding.rule != "secret" or STAND_IN.encode() not in shipped.data.split(b"\n")[finding.line - 1]:
            yield finding
