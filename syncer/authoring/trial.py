"""Render a template under combinations of its answers, and check what projects would get."""

import itertools
import math
import random
import re
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from syncer.check.finding import Finding
from syncer.check.run import check_folder
from syncer.disk import File, digest, write_file
from syncer.errors import SyncError
from syncer.formats.yaml_files import load_yaml
from syncer.text import decode
from syncer.upstream.holes import STAND_IN
from syncer.upstream.mirror import Checkout
from syncer.upstream.recipe import MissingAnswers, Recipe, Render, RenderError, Variable
from syncer.upstream.versions import Version

Answers = dict[str, Any]
_SAMPLES = {"bool": True, "int": 1, "float": 1.0}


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
    from syncer.upstream.copier_private import render_checkout

    trial, samples = Trial(), _samples(checkout.folder)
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
        waiting.extend(answers | other for other in _new_options(trial, render, recipe.data))
        trial.rendered_sources.update(render.sources.values())
        if (content := digest(render.files)) not in checked:
            checked.add(content)
            for finding in findings_in(render):
                trial.faults.setdefault(finding, Fault(finding, render.sources.get(finding.path), answers))
    trial.tried = len(tried)
    return trial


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


def findings_in(render: Render) -> Iterator[Finding]:
    with TemporaryDirectory(prefix="wf-sync-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "project").resolve()
        (root / ".git").mkdir(parents=True)  # keeps the check from looking at the folders above
        for path, file in (render.files | {render.answers_file: File(render.answers_text.encode())}).items():
            write_file(root / path, file)
        found = check_folder(root, render.files.keys())
    for finding in found:
        shipped = render.files.get(finding.path)
        if shipped is None:  # a .gitattributes that this template leaves to the project
            continue
        if finding.rule != "secret" or STAND_IN.encode() not in shipped.data.split(b"\n")[finding.line - 1]:
            yield finding
