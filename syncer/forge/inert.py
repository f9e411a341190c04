"""Users' text, made safe to write into a pull request or a commit: it is shown, and does nothing."""

import re

from syncer.formats.fences import Fence, fence_after

_CLOSING = re.compile(
    r"(?i)\b((?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed)?)"
    r":?[ \t]++)(?=(?:issues?\s+)?(?:[\w./-]{0,200}[#!]\d|G[HL]-\d|https?://\S{1,300}/(?:issues|work_items|pulls?)/"
    r"|(?-i:[A-Z][A-Z0-9_]{1,20}-\d)|\[issue:))"
)
_WORD = re.compile(r"(?:`[^`]{1,300}`|@\w+|[!-~])+")
_HARMLESS = re.compile(r"""[("']*(?:`[^`]+`|[A-Za-z0-9](?:[A-Za-z0-9.,;:'"()=+/?-]|_(?=[A-Za-z0-9]))*|[-+=&])?""")
_LINKING = re.compile(r"(?i)://|www\.|\bG[HL]-\d")
_ACTIVE = re.compile(r"(?<![A-Za-z0-9])@(?=\w)|[#!](?=\d)|<(?=[A-Za-z/!])|!(?=\[)|^/|(?i:(?<=\bG[HL])-(?=\d))")
_SKIPS_CI = re.compile(r"(?i)\[((?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_CUT = "\n\n(Cut to fit. The branch has the rest.)\n"
_FULL_WIDTH = 0xFEE0


def inline(text: str) -> str:
    """One line of Markdown, for a paragraph, heading or list item. Words that could act are set as code."""
    return _WORD.sub(_defused, _one_line(text))


def code(text: str) -> str:
    """A code span, such as a file's name."""
    return _span(_one_line(text))


def fenced(text: str, language: str = "") -> str:
    """A code block that the text cannot leave. It must start on a line of its own, outside any list."""
    lines = re.split(r"\r\n|\r|\n", _without_closing(text).removesuffix("\n"))
    fence = "`" * max(3, _longest_backticks(text) + 1)
    # GitLab looks for quick actions at the start of a line. Markdown drops an indent that the fence has too.
    indent = " " if any(line.startswith("/") for line in lines) else ""
    return "\n".join(indent + line for line in [fence + language, *lines, fence])


def plain(text: str) -> str:
    """One line for a title or a commit message. Code spans do not protect there, so signs get their wide forms."""
    return _ACTIVE.sub(lambda sign: chr(ord(sign[0]) + _FULL_WIDTH), _SKIPS_CI.sub(r"(\1)", _one_line(text)))


def fit(body: str, limit: int) -> str:
    """The body within `limit` characters. It is cut between lines, so no code span or block is left open."""
    if len(body) <= limit:
        return body
    kept: list[str] = []
    size, closing = len(_CUT), ""
    fence: Fence | None = None
    for number, line in enumerate(body.split("\n")):
        fence = fence_after(line, number, fence)
        needed = fence.mark if fence else ""
        size += len(line) + 1
        if size + len(needed) > limit:
            break
        kept.append(line)
        closing = needed
    return "\n".join([*kept, closing]).rstrip("\n") + _CUT


def _one_line(text: str) -> str:
    return _without_closing(" ".join(_CONTROLS.sub(" ", text).split()))


def _without_closing(text: str) -> str:
    """Needed even in code: GitLab reads the raw text, and a squash merge can turn a body into a commit message."""
    return _CLOSING.sub(r"\1→ ", text)


def _defused(found: re.Match[str]) -> str:
    word = found[0].rstrip(".,;:!?)\"'")
    starts_list = found.start() == 0 and word in ("-", "+")
    if _HARMLESS.fullmatch(word) and not starts_list and (word.endswith("`") or not _LINKING.search(word)):
        return found[0]
    return _span(word) + found[0][len(word) :]


def _span(text: str) -> str:
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text or not text else f"`{text}`"


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
