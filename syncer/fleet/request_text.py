"""The title and body of an update pull request. Each row's path is relative to the repository."""

import re
from collections.abc import Iterator

from syncer.fleet.rows import Row
from syncer.forge import inert
from syncer.forge.base import Request
from syncer.hazards.secrets import masked


def subject(rows: list[Row]) -> str:
    versions = dict.fromkeys(row.latest for row in rows if row.has_update)
    return inert.plain(f"Update the template to {', '.join(versions)}")


def title(rows: list[Row]) -> str:
    return f"{subject(rows)} (conflicted)" if any(row.conflicts for row in rows) else subject(rows)


def offers_the_same(request: Request, rows: list[Row]) -> bool:
    """Whether the request is for these very versions. People may have reworded its title, or its body."""
    in_title = re.search(rf"{re.escape(subject(rows))}(?: \(conflicted\))?$", request.title)
    return bool(in_title) or request.body.startswith(_opening(rows))


def _opening(rows: list[Row]) -> str:
    return f"{subject(rows)}, keeping this repository's own edits."


def body(rows: list[Row]) -> str:
    """What needs attention comes first, since a forge cuts a long body at its end."""
    parts = [_opening(rows)]
    if conflicts := [f"- {_file(row, path)}" for row in rows for path in row.conflicts]:
        parts += [
            "## Conflicted: do not merge yet",
            "Settle the conflict markers in these files, and commit to this branch.",
            "\n".join(conflicts),
        ]
    parts += _section("Not updated", [f"- {inert.code(r.path)}: {inert.inline(r.error)}" for r in rows if r.error])
    running = [f"- {_file(row, file.path)}" for row in rows for file in row.files if file.runs_code]
    parts += _section("These run code or grant permissions", running)
    parts += _section("Blended: merged by rule where git would conflict", list(_diffs(rows, "blended")))
    parts += _section("Required blocks that were restored", list(_diffs(rows, "restored")))
    parts += _section("Files", [line for row in rows if row.files for line in _summary(row)])
    parts.append("`wf-sync fleet pull --repos` keeps this branch up to date, and never overwrites a commit of yours.")
    return "\n\n".join(parts) + "\n"


def _section(heading: str, lines: list[str]) -> list[str]:
    return [f"## {heading}", "\n".join(lines).strip()] if lines else []


def _file(row: Row, path: str) -> str:
    return inert.code(path if row.path == "." else f"{row.path}/{path}")


def _diffs(rows: list[Row], action: str) -> Iterator[str]:
    for row in rows:
        for file in row.files:
            if file.action == action:
                yield f"{_file(row, file.path)}\n\n{inert.fenced(masked(file.diff), 'diff')}\n"


def _summary(row: Row) -> Iterator[str]:
    project = "Template" if row.path == "." else inert.code(row.path)
    yield f"\n{project}: {inert.code(row.version)} → {inert.code(row.latest)}\n"
    for file in row.files:
        action = (
            "settled on this branch" if file.action == "conflict" and file.path not in row.conflicts else file.action
        )
        yield f"- {_file(row, file.path)}: {action}" + (f" ({inert.inline(file.note)})" if file.note else "")
    yield from (f"- {inert.inline(note)}" for note in row.notes)
