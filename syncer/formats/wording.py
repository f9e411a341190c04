"""Running Markdown text without its formatting: what is left when Prettier and mdformat have had their way."""

import html
import re
from unicodedata import normalize
from urllib.parse import unquote

CODE_SPAN = re.compile(r"(?<![\\`])(`++)(.+?)(?<!`)\1(?!`)", re.DOTALL)
_WIDE = "\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef"

_ANYTHING_TO_DO = re.compile(r"[\\_`&\[\n\t]")
_HARD_BREAK = re.compile(r"\\\n")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_UNDERSCORES = re.compile(r"(?<![^\W_])_+|_+(?![^\W_])")
_ENTITY = re.compile(r"&#?\w{2,8};")
_DESTINATION = re.compile(r"\]\(\s*<?([^\s<>()]*+)>?(?:\s+[\"']([^\"']*)[\"'])?\s*\)")
_LABEL = re.compile(r"\]\[([^\[\]]*)\]")
_SPACE_BY_WIDE = f" (?=[{_WIDE}])|(?<=[{_WIDE}]) "  # slow to compile, so that waits until it is needed
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_SET_ASIDE = "\0"  # no text file holds it


def wording_of(text: str) -> str:
    """Inside a code span, every character counts."""
    text = text.strip()
    if text.isascii() and "  " not in text and not _ANYTHING_TO_DO.search(text):
        return text
    spans = [re.sub(r"\n[ \t]*", " ", found[2]).strip() for found in CODE_SPAN.finditer(text)]
    text = _ESCAPE.sub(r"\1", _HARD_BREAK.sub(" ", CODE_SPAN.sub(_SET_ASIDE, text)))
    text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    text = _with_stars(text) if "_" in text else text
    if "]" in text:
        text = _DESTINATION.sub(lambda found: f"]({unquote(found[1])} {found[2] or ''}".rstrip() + ")", text)
        text = _LABEL.sub(lambda found: f"][{found[1].lower()}]" if found[1] else "]", text)
    # Chinese is wrapped anywhere, and one formatter puts spaces around the Latin words in it.
    text = " ".join(normalize("NFC", text).split())
    first, *rest = (text if text.isascii() else re.sub(_SPACE_BY_WIDE, "", text)).split(_SET_ASIDE)
    return first + "".join(f"`{span}`{after}" for span, after in zip(spans, rest, strict=False))


def _with_stars(text: str) -> str:
    """Emphasis by underscores becomes emphasis by stars. An underscore without a partner is a character."""
    characters = list(text)
    opened: list[re.Match[str]] = []
    for run in _UNDERSCORES.finditer(text):
        if opened and not text[run.start() - 1].isspace() and not text[run.end() : run.end() + 1].isalnum():
            for paired in (opened.pop(), run):
                characters[paired.start() : paired.end()] = "*" * len(paired[0])
        elif text[run.end() : run.end() + 1].strip():
            opened.append(run)
    return "".join(characters)


def cells_of(row: str) -> list[str]:
    """A table row's cells, as they are spelled."""
    cells = _CELL_EDGE.split(row.strip().removeprefix("|"))
    return [cell.strip() for cell in (cells if cells[-1] else cells[:-1])]
