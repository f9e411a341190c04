"""Follow code fences line by line, where a text may not be Markdown, or not whole."""

import re

_FENCE = re.compile(r"[ \t]*+(`{3,}+(?![^`]*`)|~{3,})(.*)")


def fence_after(line: str, opened: str) -> str:
    """The fence that is open after the line, given the one that was open before it; "" for none."""
    found = _FENCE.match(line)
    if not found or not opened:
        return found[1] if found else opened
    return "" if found[1].startswith(opened) and not found[2].strip() else opened
