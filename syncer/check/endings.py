"""Line endings: LF in the files, and pinned in `.gitattributes`."""

import os
import re
from collections.abc import Iterator

from syncer.check.finding import Finding, Fixable, editing
from syncer.project.folder import Folder
from syncer.project.listing import as_work_tree
from syncer.text import lines, why_not_text

ATTRIBUTES_FILE = ".gitattributes"
_PIN = "* text=auto eol=lf\n"
_NEEDS_CRLF = (".bat", ".cmd", ".ps1", ".sln")
_ANY_ENDING = re.compile(rb"(?<!\r)\r++\n")


def crlf(path: str, data: bytes) -> Iterator[Finding]:
    if b"\r" not in data or why_not_text(data) or path.lower().endswith(_NEEDS_CRLF):
        return
    if b"\r\n" in data:
        line = data.count(b"\n", 0, data.index(b"\r\n")) + 1
        message = "Lines end in CRLF, so another machine's diff shows them all as changed. Save with LF."
        yield Fixable("crlf", path, line, message, lambda saved: _ANY_ENDING.sub(b"\n", saved))
    elif b"\n" not in data:
        yield Fixable("crlf", path, 1, "Lines end in CR. Save with LF.", lambda saved: saved.replace(b"\r", b"\n"))


def lf_pin(folder: Folder, documents: list[str], shipped: str) -> Iterator[Finding]:
    """`shipped` is the template's own attributes file, if it has one."""
    endings = _endings(folder, documents)
    if reason := why_not_text(folder.data(ATTRIBUTES_FILE)):
        yield Finding("lf-pin", ATTRIBUTES_FILE, 1, f"The file is {reason}, so git cannot read it.")
    elif unpinned := [path for path, ending in endings.items() if ending == "unspecified"]:
        message = f"Nothing pins {unpinned[0]} to LF line endings. Add `{_PIN.strip()}`."
        yield Fixable("lf-pin", ATTRIBUTES_FILE, 1, message, editing(ATTRIBUTES_FILE, lambda b: _pinned(b, shipped)))
    elif other := [path for path, ending in endings.items() if ending != "lf"]:
        yield Finding("lf-pin", ATTRIBUTES_FILE, 1, f"{other[0]} is not pinned to LF. Give it `text eol=lf`.")


def _endings(folder: Folder, documents: list[str]) -> dict[str, str]:
    """Each file's `eol`, by the attributes that travel with the repository."""
    prefix = "".join(f"{part}/" for part in folder.root.relative_to(folder.top).parts)
    request = os.fsencode("\0".join(prefix + path for path in documents))
    command = ("-c", f"core.attributesFile={os.devnull}", "check-attr", "-z", "--stdin", "text", "eol")
    with as_work_tree(folder.top) as git:
        values = git.with_env(GIT_ATTR_NOSYSTEM="1").text(*command, stdin=request).split("\0")[2::3]
    pairs = zip(documents, values[::2], values[1::2], strict=True)
    return {path: "binary" if text == "unset" else eol for path, text, eol in pairs}


def _pinned(body: str, shipped: str) -> str:
    """The pin goes where the template has it, else first, so that the project's own exceptions still win."""
    theirs, ours = lines(shipped), lines(body)
    above = theirs[: theirs.index(_PIN)] if _PIN in theirs else []
    if not body and _PIN in theirs:
        return shipped
    at = len(above) if ours[: len(above)] == above else 0
    return "".join([*ours[:at], _PIN, *ours[at:]])
