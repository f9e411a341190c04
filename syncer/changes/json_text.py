"""What is no change in JSON: the commas that follow from a key's neighbours, and how an editor laid the file out."""

import json
import re
from contextlib import suppress

_JSON_LINE = re.compile(r'((?:"(?:\\.|[^"\\])*+"|[^"/]|/(?![/*]))*+)(.*)', re.DOTALL)
_TRAILING_COMMA = re.compile(r",\s*+[}\]]")
_INDENT = re.compile(r"(?m)^[ \t]+(?=\S)")


def is_strict(path: str, *texts: str) -> bool:
    """Whether it is JSON in which a comma stands exactly where another value follows."""
    return path.lower().endswith((".json", ".jsonc")) and not any(map(_TRAILING_COMMA.search, texts))


def is_plain_json(data: bytes) -> bool:
    """With neither comments nor trailing commas."""
    with suppress(ValueError, RecursionError):
        json.loads(data)
        return True
    return False


def is_same_data(one: str, other: str) -> bool:
    with suppress(ValueError, RecursionError):  # comments count, and the parser takes none
        return len({json.dumps(json.loads(text), sort_keys=True) for text in (one, other)}) == 1
    return False


def indented_like(base: str, ours: str) -> str:
    """The project's text with the base's step of indentation."""
    wanted, step = (found[0] if (found := _INDENT.search(text)) else "" for text in (base, ours))
    return _INDENT.sub(lambda indent: indent[0].replace(step, wanted), ours) if wanted and step else ours


def without_comma(line: str) -> str:
    """A line of JSON without the comma that only says that more follows."""
    code, comment = _split_comment(line)
    return code.removesuffix(",") + comment


def _split_comment(line: str) -> tuple[str, str]:
    found = _JSON_LINE.match(line)
    code = found[1].rstrip() if found else ""
    return code, line[len(code) :]


def mend_commas(result: list[str], seams: list[int]) -> None:
    """Give the last value before each seam a comma exactly if another value follows."""

    def code(index: int) -> str:
        text = _split_comment(result[index])[0].strip()
        return "" if text.startswith("*") else text  # the inside of a block comment

    for seam in seams:
        before = next((index for index in range(seam - 1, -1, -1) if code(index)), None)
        after = next((code(index) for index in range(seam, len(result)) if code(index)), None)
        if before is not None and after is not None and not code(before).endswith(("{", "[", ":")):
            value, comment = _split_comment(without_comma(result[before]))
            result[before] = value + ("" if after.startswith(("}", "]", ",")) else ",") + comment
