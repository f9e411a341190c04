"""Copier's answers file: read as Copier reads it, and edited so that only the changed answers move."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from syncer import cache
from syncer.errors import SyncError, without_credentials
from syncer.formats.yaml_files import compose_yaml, load_yaml
from syncer.text import decode, lines, why_not_text


@dataclass(frozen=True)
class Answers:
    file: str  # relative to the project
    address: str  # `_src_path`
    commit: str | None  # `_commit`
    values: Mapping[str, Any]


def read_answers(root: Path, file: str) -> Answers:
    saved = (root / file).read_bytes()
    if reason := why_not_text(saved):
        raise SyncError(f"{file} is {reason}.", "Save it as UTF-8 text, then run again.")
    text = decode(saved, file).body
    if re.search(r"(?m)^<{7}", text):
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
        commit = _entries(text, file)["_commit"].partition(":")[2].partition("#")[0].strip()
    values = {key: value for key, value in data.items() if not str(key).startswith("_")}
    return Answers(file, data["_src_path"], commit, values)


def _entries(text: str, file: str) -> dict[str, str]:
    """The lines of each top-level key, without the comments and blank lines that follow it."""
    from ruamel.yaml.nodes import MappingNode

    root = compose_yaml(text, file)
    if not isinstance(root, MappingNode) or root.flow_style or root.start_mark.column:
        return {}
    all_lines = lines(text)
    starts = [key.start_mark.line for key, _ in root.value]
    entries = {}
    for (key, _), start, end in zip(root.value, starts, [*starts[1:], len(all_lines)], strict=True):
        own = all_lines[start:end]
        while not own[-1].strip() or own[-1].startswith(("#", "...")):
            own.pop()
        entries[key.value] = "".join(own)
    return entries


def updated_answers(saved: bytes, rendered: str, file: str, dropped: set[str]) -> bytes:
    """The saved file with the rendered answers in it and the `dropped` ones out. Comments and other keys stay."""
    text = decode(saved, file)
    old, new = _entries(text.body, file), _entries(rendered, file)
    if not old or not new:
        return text.encode(rendered)
    old_values, new_values = load_yaml(text.body, file), load_yaml(rendered, file)
    body, previous = f"\n{text.body}", next(iter(old.values()))
    for key in dropped & old.keys() - new.keys():
        body = body.replace(f"\n{old[key]}", "\n", 1)
    for key, entry in new.items():
        if key not in old:
            body = body.replace(f"\n{previous}", f"\n{previous}{entry}", 1) if previous in body else body + entry
            previous = entry
        elif old_values.get(key) != new_values.get(key):
            previous = _with_comment_of(old[key], entry)
            body = body.replace(f"\n{old[key]}", f"\n{previous}", 1)
        else:
            previous = old[key]
    return text.encode(body[1:])


def _with_comment_of(old: str, new: str) -> str:
    root = compose_yaml(old, "the answers file")
    comment = old[root.value[0][1].end_mark.index :].rstrip() if root else ""
    return f"{new.rstrip()}{comment}\n" if comment.lstrip(" \t").startswith("#") and new.count("\n") == 1 else new
