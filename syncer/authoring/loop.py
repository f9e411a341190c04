"""The loop: the bundled files that carry lessons between projects, for a template made from a project's own."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from syncer.agents import CLAUDE, CLIS, MAIN_FILES, skill_file
from syncer.authoring.new import ATTRIBUTES, BundledPart
from syncer.authoring.trial import as_folder
from syncer.backflow.generalise import Dialect, Expression, Vocabulary
from syncer.disk import File
from syncer.formats.blocks import required_blocks
from syncer.formats.registry import is_markdown
from syncer.merge.text import merge_unrelated
from syncer.project.folder import Folder
from syncer.project.imports import with_imports
from syncer.sync.evident import AGENTS_MD, CLAUDE_MD, agents_in_use, evident_answers, loaded_with
from syncer.sync.hand_written import importing, joined_with_template
from syncer.text import decode, lines
from syncer.upstream.bundled import render_bundled
from syncer.upstream.recipe import Recipe

NAME, STAND_IN = "project_name", "wfsyncprojectname"
_PINS_ALL = re.compile(r"(?m)^\*\s.*\beol=lf\b")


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


def answers_for(folder: Folder) -> tuple[dict[str, Any], str]:
    """The bundled template's answers that suit these files, and where their home really is."""
    agents = list(dict.fromkeys([CLAUDE.name, *agents_in_use(folder)]))
    answers: dict[str, Any] = {"home": CLAUDE_MD, **evident_answers(folder), "agents": agents}
    return answers, folder.place(answers["home"]) or answers["home"]


def add_loop(files: dict[str, File]) -> tuple[dict[str, Any], str]:
    """Edits the files. Returns what `answers_for` does."""
    with as_folder(files) as folder:
        answers, home = answers_for(folder)
        for path, given in loop_files(answers, home).items():
            if place := folder.draft.locate(path):
                is_there = path == home and _has_memory_first(folder, home)
                files[place] = (
                    files[place] if is_there else _joined(place, files.get(place), given, is_home=path == home)
                )
        _lead_to_home(files, folder, answers, home)
    return answers, home


def _lead_to_home(files: dict[str, File], folder: Folder, answers: dict[str, Any], home: str) -> None:
    """Shared rules go to the home, so each agent needs a way there."""
    for name in (name for name in MAIN_FILES if name != answers["home"] and home not in loaded_with(folder, name)):
        place = folder.place(name)
        if name != AGENTS_MD and (place or name == CLAUDE_MD):
            files[place or name] = importing(name, files[place] if place else File(b""), answers["home"])
        elif place and CLAUDE_MD.encode() not in folder.data(name):
            files[place] = _joined(place, files[place], rendered({**answers, "roles": False})[name], is_home=True)


def _has_memory_first(folder: Folder, home: str) -> bool:
    blocks = (block for document in with_imports(folder, [home]) for block in required_blocks(document.body))
    return any(block.name == "memory-first" for block in blocks)


def _joined(path: str, own: File | None, given: File, *, is_home: bool) -> File:
    if own is None:
        return given
    ours, theirs = (decode(file.data, path).body for file in (own, given))
    if is_markdown(path) and not is_home:  # the project's own wording of the skill
        return own
    merged = joined_with_template(path, ours, theirs, "") if is_home else merge_unrelated(path, ours, theirs)
    return replace(own, data=merged.side(for_template=True).encode())


def pin_line_endings(files: dict[str, File], answers: dict[str, Any]) -> None:
    """Adds to `.gitattributes` what it lacks, with a line for each further kind of document."""
    own = lines(decode(files.get(ATTRIBUTES, File(b"")).data, ATTRIBUTES).body)
    given = lines(rendered({**answers, "roles": False})[ATTRIBUTES].data.decode())
    *pins, comment, ledger = given
    for path in sorted(filter(is_markdown, files)):
        top, slash, _ = path.partition("/")
        is_in_a_dot_folder = slash and top.startswith(".")
        pattern = (
            f"/{top}/**/*{posixpath.splitext(path)[1]}" if is_in_a_dot_folder else re.sub(r"[\s\[\]#!]", "?", path)
        )
        pins.append(f"{pattern} text=auto eol=lf\n")
    wanted = [comment, ledger] if _PINS_ALL.search("".join(own)) else [*pins, comment, ledger]
    files[ATTRIBUTES] = File("".join([*own, *(line for line in dict.fromkeys(wanted) if line not in own)]).encode())
