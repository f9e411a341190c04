"""Copier's answers file: read as Copier reads it, and edited so that only the changed answers move."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from syncer import cache
from syncer.errors import SyncError, without_credentials
from syncer.formats.yaml_files import load_with_nodes, load_yaml
from syncer.text import as_text, conflicts_opened, decode, lines


class Answers(NamedTuple):
    file: str  # relative to the project
    address: str  # `_src_path`
    commit: str | None  # `_commit`
    values: Mapping[str, Any]


def read_answers(root: Path, file: str) -> Answers:
    text = as_text((root / file).read_bytes(), file).body
    if conflicts_opened(text):
        raise SyncError(
            f"{file} has git's conflict markers.",
            "Keep the side with the newer `_commit`, since git has merged that version's text into your files.",
        )
    has_token = without_credentials(text) != text
    data = load_yaml(text, file) if has_token else cache.remember("answers", text, lambda: load_yaml(text, file))
    if not isinstance(data, dict) or not isinstance(data.get("_src_path"), str):
        raise SyncError(
            f"{file} does not say which template made this project (`_src_path`).",
            "Restore the file from git, or remove it and run `wf-sync adopt TEMPLATE`.",
        )
    commit = data.get("_commit")
    if commit is not None and not isinstance(commit, str):  # 1.10 and 0123456 must stay as they are spelled
        commit = next(str(value.value) for key, value in load_with_nodes(text, file)[1].value if key.value == "_commit")
    values = {key: value for key, value in data.items() if not str(key).startswith("_")}
    return Answers(file, data["_src_path"], commit, values)


class _Entry(NamedTuple):
    """A top-level key."""

    value: Any
    text: str  # its lines, without the comments and blank lines that follow
    comment: str  # at the end of its line


def _entries(text: str, file: str) -> dict[str, _Entry]:
    """Empty unless each key starts a line."""
    data, root = load_with_nodes(text, file)
    if not isinstance(data, dict) or root.flow_style or any(key.start_mark.column for key, _ in root.value):
        return {}
    starts = [key.start_mark.index for key, _ in root.value]
    entries = {}
    for (key, value), start, end in zip(root.value, starts, [*starts[1:], len(text)], strict=False):
        own = lines(text[start:end])
        while own and (not own[-1].strip() or own[-1].startswith(("#", "..."))):
            own.pop()
        rest = text[value.end_mark.index : start + len("".join(own))].rstrip()
        comment = rest if value.end_mark.index > start and rest.lstrip(" \t").startswith("#") else ""
        entries[key.value] = _Entry(data.get(key.value), "".join(own), comment)
    return entries


def updated_answers(saved: bytes, rendered: str, file: str, dropped: set[str]) -> bytes:
    """The saved file with the rendered answers in it and the `dropped` ones out. Comments and other keys stay."""
    text = decode(saved, file)
    old, new = _entries(text.body, file), _entries(rendered, file)
    if not old or not new:
        return text.encode(rendered)
    body, previous = f"\n{text.body}", next(iter(old.values())).text
    for key in dropped & old.keys() - new.keys():
        body = body.replace(f"\n{old[key].text}", "\n", 1)
    for key, entry in new.items():
        if key not in old:
            added = body.replace(f"\n{previous}", f"\n{previous}{entry.text}", 1)
            body, previous = added if previous in body else body + entry.text, entry.text
        elif old[key].value != entry.value:
            previous = f"{entry.text.rstrip()}{old[key].comment}\n" if entry.text.count("\n") == 1 else entry.text
            body = body.replace(f"\n{old[key].text}", f"\n{previous}", 1)
        else:
            previous = old[key].text
    return text.encode(body[1:])
