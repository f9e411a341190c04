"""The part of a person's template that came from wf-sync, and the record of it that an upgrade merges from."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from packaging.version import Version

from syncer.agents import CLIS, skill_file
from syncer.backflow.generalise import Dialect, Expression, Vocabulary
from syncer.disk import File
from syncer.errors import SyncError
from syncer.upstream.bundled import bundled_files, render_bundled
from syncer.upstream.recipe import Recipe

RECORD_FILE = ".wf-sync-bundled.json"
RECORD_ATTRIBUTES = f"{RECORD_FILE} -diff linguist-generated\n".encode()
NAME, STAND_IN = "project_name", "wfsyncprojectname"


@dataclass(frozen=True)
class BundledPart:
    sources: dict[str, str]  # by their paths in the template
    answers: dict[str, Any] | None = None  # for a template made from a project: those that its loop was rendered with
    home: str = ""  # and the file that holds its rules
    made_by: str = version("wf-sync")

    def record(self) -> File:
        return File(f"{json.dumps(asdict(self), ensure_ascii=False, indent=1, sort_keys=True)}\n".encode())


def read_record(saved: bytes) -> BundledPart:
    try:
        part = BundledPart(**json.loads(saved))
        is_newer = Version(part.made_by) > Version(version("wf-sync"))
        if not all(isinstance(text, str) for text in part.sources.values()):
            raise TypeError
    except (ValueError, TypeError, AttributeError) as error:
        raise SyncError(f"{RECORD_FILE} is damaged.", "Restore it from git, then run again.") from error
    if is_newer:
        raise SyncError(f"This template has had the changes of wf-sync {part.made_by}.", "Upgrade wf-sync first.")
    return part


def whole_template() -> BundledPart:
    return BundledPart({path: data.decode().replace("\r\n", "\n") for path, data in bundled_files().items()})


def rendered(answers: Mapping[str, Any]) -> dict[str, File]:
    """What the bundled template gives a project that is called `STAND_IN`."""
    return render_bundled(Recipe("bundled", Path(STAND_IN), answers={**answers, NAME: STAND_IN})).files


def loop_files(answers: Mapping[str, Any], home: str) -> dict[str, File]:
    """What carries lessons between projects: the home with memory first, the hooks and the skill."""
    files, hooks = rendered({**answers, "roles": False}), [cli.hook_file for cli in CLIS]
    return {path: file for path, file in files.items() if path in hooks or skill_file(path)} | {
        home: files[answers["home"]]
    }


def loop_part(answers: dict[str, Any], home: str) -> BundledPart:
    sources = as_sources(loop_files(answers, home), STAND_IN)
    return BundledPart({path: file.data.decode() for path, file in sources.items()}, answers, home)


def as_sources(files: Mapping[str, File], name: str | None) -> dict[str, File]:
    """All end in `.jinja`, so that git and agents in the template's repository do not obey them."""
    dialect = Dialect({})
    exact = [Expression(NAME, one) for one in dict.fromkeys([name, STAND_IN]) if one]
    in_text = Vocabulary([*exact, *Vocabulary.of({NAME: name}).expressions.values()])
    # A variant of the name needs a filter, and Windows has no `|` in file names.
    in_paths = Vocabulary(exact)
    return {
        f"template/{dialect.source(in_paths.split(path))}.jinja": replace(
            file, data=dialect.source((in_paths if file.link else in_text).split(file.data.decode())).encode()
        )
        for path, file in files.items()
    }
