"""An agent's memory file as single memories. Models write these files, so they are read loosely."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from syncer import limits
from syncer.agents import CODEX, AgentCli
from syncer.errors import SyncError
from syncer.formats.document import Rule
from syncer.formats.markdown import front_matter_end, rules
from syncer.formats.registry import is_markdown
from syncer.likeness import sentences
from syncer.text import as_text, lines

_LABEL = re.compile(r"(?im)(?:^[-* ]*|\*\*)(?:(?P<why>why|原因|为什么)|how to apply|如何应用)(?:\*\*)?[:：](?:\*\*)?")
_LIST_MARKER = re.compile(r"\A\s*(?:[-*+]|\d+[.)])\s+")
_INDEX_LINE = re.compile(r"\A\W*\[(?:[^\]]*\]\([^)]*\.md\)|\[[^\]]*\]\])")
_TASK_NUMBERS = re.compile(r"(?:\s*\[Task [\d, ]+\])+\s*\Z")
_CODEX_FOLDERS = re.compile(r"\bcwd=([^;\n]*)")
_CODEX_GUIDANCE = ("user preferences", "failures and how to do differently")
_CODEX_SECTIONS = (*_CODEX_GUIDANCE, "reusable knowledge")
# Each file's own values. They often hold a colon, which YAML does not allow there.
_FREE_TEXT = re.compile(r"(?m)^(?:name|description| *modified| *originSessionId): *\w.*")
_ORDERS = (
    "add ask build bump call check clean commit confirm create delete document ensure follow format give keep leave "
    "lint make mention name open pass pin prefer put read rebase regenerate remove reply reproduce respond restart "
    "review run search set show sign skip squash start stop tag tell test treat update use validate verify wait write"
)
_GUIDANCE = re.compile(
    rf"(?i)(?:^\W*|[,:] )(?:{_ORDERS.replace(' ', '|')})\s(?!(?:is|are|was|were|has|takes|lives)\b)"
    r"|\b(?:always|never|must|should|do not|don['’]t|avoid|prefers?|wants|instead of|rather than|make sure|needs? to)\b"
    r"|^\W*(?:when|whenever|before|after|if)\b[^.]*,"
    r"|必须|务必|一律|总是|永远|不要|不得|不能|不许|禁止|避免|应该|应当|优先|记得|偏好|希望|[前后时][要先]|^\W*(?:使?用|先|别|请|要)"
)
_PERSON = re.compile(
    r"(?i)^\W*(?:(?:the )?user(?:['’]s (?:name|role|job|birthday|time ?zone|e-?mail|wife|husband|partner|favou?rite)"
    r"| (?:is|was|has|lives|works|speaks|likes|loves|enjoys))"
    r"|my (?:name|birthday|favou?rite)|i(?: am|['’]m| live| work))\b"
    r"|^\W*(?:用户|我)的?(?:是|叫|住|名字|姓名|生日|职业|来自)"
)


@dataclass(frozen=True)
class Memory:
    """Lines `start` up to `end` of its file, counted from 0."""

    start: int
    end: int
    text: str
    is_guidance: bool
    why: str = ""
    how: str = ""  # when and where it applies


def read_body(path: Path) -> str:
    if not is_markdown(path.name):
        raise SyncError(f"{path} is no Markdown file.", "")
    limits.enforce(str(path), "bytes of text", path.stat().st_size, limits.TEXT_BYTES)
    body = as_text(path.read_bytes(), str(path)).body
    if re.search("[\udc80-\udcff]", body):
        raise SyncError(f"{path} is not UTF-8.", "")
    return body


def memories(path: Path, body: str, cli: AgentCli, is_this_project: Callable[[str], bool]) -> list[Memory]:
    """Those of the project, without notes about the person."""
    saved, parts = lines(body), rules(body, str(path))
    if cli == CODEX:
        return list(_of_codex(parts, is_this_project))
    kind = _declared_type(path, body)
    written = [rule for rule in parts if rule.kind not in ("front_matter", "heading")]
    if kind == "user" or not written:
        return []
    if kind:
        whole = _memory(written[0].start, written[-1].end, saved)
        return [replace(whole, is_guidance=kind == "feedback" or (kind != "reference" and whole.is_guidance))]
    found = (_memory(start, end, saved) for start, end in _spans(parts))
    return [one for one in found if not _INDEX_LINE.match(one.text) and not _is_about_the_person(one.text)]


def _declared_type(path: Path, body: str) -> str:
    """A file with a type is one memory. The key stands at the top, or under `metadata`."""
    if not (end := front_matter_end(body)):
        if re.match(r"---\n\w+:", body):
            raise SyncError(f"{path} has front matter that is never closed.", "")
        return ""
    try:
        return _type_in(_FREE_TEXT.sub("", "".join(lines(body)[: end - 1])))
    except SyncError as error:
        raise SyncError(f"{path}: {error.cause}", "") from error


@cache
def _type_in(front_matter: str) -> str:
    from syncer.formats.yaml_files import load_yaml

    keys = load_yaml(front_matter, "its front matter")
    keys = keys if isinstance(keys, dict) else {}
    nested = keys["metadata"] if isinstance(keys.get("metadata"), dict) else {}
    return str(keys.get("type") or nested.get("type") or "").lower()


def _spans(parts: list[Rule]) -> list[tuple[int, int]]:
    """Each paragraph and outer list item, with its inner items, its code and its reason."""
    spans: list[tuple[int, int]] = []
    for rule in parts:
        continues = rule.kind == "code" or (rule.kind == "item" and rule.level > 1) or _LABEL.match(rule.text)
        if continues and spans:
            spans[-1] = spans[-1][0], rule.end
        elif rule.kind in ("paragraph", "item", "quote"):
            spans.append((rule.start, rule.end))
    return spans


def _memory(start: int, end: int, saved: list[str]) -> Memory:
    text, *labelled = _LABEL.split("".join(saved[start:end]))
    said = list(zip(labelled[::2], labelled[1::2], strict=True))
    why = " ".join(word for is_why, part in said if is_why for word in part.split())
    how = " ".join(word for is_why, part in said if not is_why for word in part.split())
    if not re.search(r"\n(?:[-*+]|\d+[.)]) ", text):  # one item, and not a list of them
        text = _LIST_MARKER.sub("", text)
    return Memory(start, end, text.strip(), bool(why or how) or _is_guidance(text), why, how)


def _of_codex(parts: list[Rule], is_this_project: Callable[[str], bool]) -> Iterator[Memory]:
    """One file serves all projects. Each task group names the folders that it applies to."""
    is_ours = False
    for rule in parts:
        text, section = rule.text, rule.headings[-1].lower() if rule.headings else ""
        if rule.kind == "heading" and (rule.level == 1 or "task group" in text.lower()):
            is_ours = False
        elif "applies_to" in text and (named := _CODEX_FOLDERS.search(text)):
            is_ours = any(map(is_this_project, _folders_in(named[1])))
        elif is_ours and rule.kind == "item" and section in _CODEX_SECTIONS and not _is_about_the_person(text):
            said = _TASK_NUMBERS.sub("", _LIST_MARKER.sub("", text)).strip()
            yield Memory(rule.start, rule.end, said, section in _CODEX_GUIDANCE or _is_guidance(said))


def _folders_in(named: str) -> list[str]:
    """It may be one path with spaces in it, several paths, or prose around them."""
    whole = named.strip(" `'\"")
    return [whole] if os.path.isdir(whole) else re.findall(r"[^\s,`'\"()]+", named)


def _is_guidance(text: str) -> bool:
    """As against a fact, where the memory does not say which it is."""
    return any(map(_GUIDANCE.search, sentences(text)))


def _is_about_the_person(text: str) -> bool:
    return bool(_PERSON.match(text))
