"""Findings that a document accepts with `<!-- wf:accept RULE -->`."""

import re

from syncer.check.finding import Finding
from syncer.project.folder import Folder

ABOUT_A_LINE = ("absolute-path", "broken-link", "broken-import", "loaded-twice", "timestamp")
ABOUT_A_FILE = ("codex-size", "hidden-agents", "crlf")
_MARK = re.compile(r"(?i)<!--\s*wf:accept\s+([\w-]+)")


def mark(rule: str) -> str:
    return f"<!-- wf:accept {rule} -->"


def is_accepted(finding: Finding, folder: Folder) -> bool:
    """The mark is on the finding's line or alone above it; for a finding about the whole file, anywhere in it."""
    document = folder.document(finding.path) if finding.rule in (*ABOUT_A_LINE, *ABOUT_A_FILE) else None
    if not document:
        return False
    near = document.prose
    if finding.rule in ABOUT_A_LINE:
        *above, own = document.lines[max(0, finding.line - 3) : finding.line] or [""]
        last = next((line for line in reversed(above) if line.strip()), "")
        near = last + own if _MARK.match(last.strip()) else own
    return finding.rule in (name.lower() for name in _MARK.findall(near))
