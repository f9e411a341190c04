"""An edit that is right for this project can break another, which renders other branches of the same source."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from syncer.backflow.jobs import Job
from syncer.backflow.placement import heading_pattern
from syncer.backflow.workbench import Workbench
from syncer.diff import hunks, words
from syncer.formats.data import DATA_FORMATS, read_data
from syncer.formats.registry import format_of
from syncer.text import lines

_MOST_TRIED = 8


def other_answers(bench: Workbench, sources: set[str]) -> list[dict[str, Any]]:
    """One changed answer at a time, for the questions that these sources branch on."""
    tags = (tag for name in sorted(sources) if name in bench.tracer.sources for tag in bench.tracer.sources[name].tags)
    named = dict.fromkeys(word for tag in tags if tag.name in ("if", "elif") for word in re.findall(r"\w+", tag.text))
    found = []
    for name in named:
        if (variable := bench.head.variables.get(name)) and name in bench.head.answers:
            values = [not variable.value] if isinstance(variable.value, bool) else variable.choices
            found += [
                {name: value} for value in values if value != variable.value and not isinstance(variable.value, list)
            ]
    return found[:_MOST_TRIED]


def damage(job: Job, ours_before: str, before: str, after: str) -> str | None:
    """What the job does wrong in a project whose file goes from `before` to `after`."""
    wanted = (job.wanted or b"").decode("utf-8", "replace")
    form = format_of(job.path)
    if (
        form in DATA_FORMATS
        and read_data(before, form, job.path) is not None
        and read_data(after, form, job.path) is None
    ):
        return f"{job.path} would not be valid {form.upper()}"
    old, new = lines(before), lines(after)
    known = {line.strip().rstrip(",") for line in old + lines(wanted)}
    only_ours = set(words(ours_before)) - set(words(before))
    typed = {word for change in job.changes for word in change.new_words}
    vocabulary = {*words(before), *words(wanted)} - (only_ours - typed)
    survivors = {line.strip() for line in lines(wanted)} - {""}
    for hunk in hunks(old, new):
        was = [line.strip() for line in old[hunk.start : hunk.end]]
        for line in new[hunk.new_start : hunk.new_end]:
            is_glued = any(line.rstrip().endswith(whole) for whole in survivors.intersection(was))
            if line.strip().rstrip(",") not in known and (is_glued or not vocabulary.issuperset(words(line))):
                return f"a line would read `{line.strip()[:80]}`"
    hidden = {line.strip() for line in old} - {line.strip() for line in lines(ours_before)}
    was_under, is_under = (dict(_parents(job.path, side, hidden)) for side in (old, new))
    old_lines, new_lines = set(old), set(new)
    for line in sorted(was_under.keys() & is_under.keys()):
        is_renamed = was_under[line] not in new_lines and is_under[line] not in old_lines and is_under[line]
        if was_under[line] != is_under[line] and not is_renamed:
            return f"`{line.strip()[:60]}` would stand under `{is_under[line].strip()[:60] or 'nothing'}`"
    return None


def _parents(path: str, all_lines: list[str], wanted: set[str]) -> Iterator[tuple[str, str]]:
    """Each wanted line with the less indented line, or else the heading, that it stands under."""
    heading, indented = "", list[tuple[int, str]]()
    for line in filter(str.strip, all_lines):
        if heading_pattern(path).match(line):
            heading, indented = line, []
            continue
        indent = len(line) - len(line.lstrip())
        while indented and indented[-1][0] >= indent:
            indented.pop()
        if line.strip() in wanted and words(line):
            yield line, indented[-1][1] if indented else heading
        indented.append((indent, line))


def spelled(answers: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in answers.items())
