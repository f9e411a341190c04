"""Where a text holds keys, tokens and passwords."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from syncer.hazards import labelled
from syncer.hazards.cues import CuedText
from syncer.hazards.kingfisher import provider_keys
from syncer.hazards.values import is_literal, is_random

MASK = "[secret]"
_FAR_APART = "\n" * 13  # no pattern looks further from its line
_PRIVATE_KEY = (
    r"(?m)(?:-----)?(?:BEGIN (?:[A-Z\d]{2,10} ){0,2}PRIVATE KEY|PuTTY-User-Key-File-\d).*"
    r"(?:\n[-+ \t>]*(?:[A-Za-z\d+/=]{16,}|[\w-]+: .*|[A-Za-z\d+/=]*(?=\r?\n.*END )|END .*PRIVATE KEY.*)\r?$)*"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=.:-]{16,}")
_UNPINNED_WORD = re.compile(r"(?<![\w@-])(?<!sha256:)[\w-]{16,}", re.ASCII)
# Providers mark their keys with a few letters, so the shape also finds those of a provider that no list has yet.
_MARKED_KEY = re.compile(
    r"(?<![A-Za-z\d])(?:(?:AKIA|ASIA|LTAI|AKID)[A-Za-z\d]{16,}|(?:AIza|GOCSPX-|AGE-SECRET-KEY-1)[\w-]{28,}"
    r"|[\da-f]{32}-us\d+|eyJ[\w-]{10,2000}\.eyJ[\w.-]{20,})|\d{8,12}:AA[\w-]{33}"
    r"|(?<![\w/.-])(?!sha[\d-]|md5|commit|git-|rev-)[A-Za-z][A-Za-z\d]{1,9}(?:[-_](?:[a-z]{1,8}\d{0,2}|\d{4,13})){0,3}[-_]"
    r"(?P<body>[\w-]{20,})[\w=-]*",
    re.ASCII,
)
_NO_SECRET = re.compile(r"sha\d+[-:]|h1:|AAAA[BCE]|base64,|pk_(?:live|test)_")


class Secret(NamedTuple):
    """`what` completes "this holds ...". A `certain` one has a provider's own shape, and is no false alarm."""

    start: int
    end: int
    what: str
    certain: bool = False


def find_secrets(text: str) -> list[Secret]:
    """In the order of the text. Two may overlap."""
    cued, long_words = CuedText(text), list(_LONG_WORD.finditer(text))
    private_keys = re.finditer(_PRIVATE_KEY, text) if "PRIVATE KEY" in text or "PuTTY" in text else ()
    found = {
        *(Secret(*key.span(), "a private key", certain=True) for key in private_keys),
        *(secret for word in long_words for secret in _by_shape(word)),
        *(Secret(*place, "a password") for place in labelled.passwords(cued)),
        *(Secret(*place, "a key or token") for place in labelled.keys(cued)),
    }
    return sorted({*found, *_by_catalogue(text, long_words, found)})


def masked(text: str) -> str:
    """The text as it may be shown, with as many lines."""
    shown, position = [], 0
    for secret in find_secrets(text) if text else ():
        if secret.start >= position:
            shown += [text[position : secret.start], MASK]
        shown += re.findall(r"\n[-+]?", text[max(position, secret.start) : secret.end])
        position = max(position, secret.end)
    return "".join(shown) + text[position:]


def masked_lines(lines: Sequence[str]) -> list[str]:
    """Each line as `masked` gives it. Searching them in one go is several times as fast."""
    # The catalogue's answers are cached by text, so a line that needs it is searched alone.
    alone = {line: masked(line) for line in lines if any(map(is_random, _UNPINNED_WORD.findall(line)))}
    together = masked(_FAR_APART.join("" if line in alone else line for line in lines))
    return [
        alone.get(line, shown) for line, shown in zip(lines, together.split("\n")[:: len(_FAR_APART)], strict=False)
    ]


def _by_catalogue(text: str, long_words: list[re.Match[str]], found: set[Secret]) -> Iterator[Secret]:
    """The scanner takes longer to start than most commands take, so it is asked only about an unexplained word."""
    explained = {position for secret in found for position in range(secret.start, secret.end)}
    words = (word for long in long_words for word in _UNPINNED_WORD.finditer(text, *long.span()))
    if any(is_random(word[0]) for word in words if word.end() - 1 not in explained):
        places = (place for place in provider_keys(text) if is_literal(text[slice(*place)]))
        yield from (Secret(*place, "a provider's key", certain=True) for place in places)


def _by_shape(word: re.Match[str]) -> Iterator[Secret]:
    if _NO_SECRET.match(word[0]):
        return
    for found in _MARKED_KEY.finditer(word[0]):
        if _is_key(found):
            yield Secret(word.start() + found.start(), word.start() + found.end(), "a provider's key", certain=True)
    if "//" not in word[0][:12] and word.string[max(0, word.start() - 7) : word.start()] != "base64,":
        for part in re.finditer(r"[\w+/-][\w+/.-]{14,}[\w+/-]=*", word[0]):
            if _is_noise(part[0]):
                yield Secret(word.start() + part.start(), word.start() + part.end(), "a random string like a key")


def _is_noise(word: str) -> bool:
    """In both letter cases, since hashes and ids have one. A short word needs a digit: it may be camelCase."""
    is_mixed = re.search(r"[a-z]\d*[A-Z]", word) and re.search(r"\w{16}", word)
    is_telling = len(word) >= 24 or re.search(r"\d", word)
    return bool(is_mixed and is_telling) and is_random(word) and is_literal(word.lstrip("/.-"))


def _is_key(found: re.Match[str]) -> bool:
    body = found["body"]
    if body and re.fullmatch(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", body):
        return found[0].startswith(("sk-", "ms-"))  # otherwise the id of a task, a session or a file
    if body is None:
        return "EXAMPLE" not in found[0] and len(set(found[0])) > 8
    return is_random(body) and bool(re.search(r"[A-Za-z\d]{16}|[a-z][A-Z]", body))
