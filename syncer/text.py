"""Bytes as text, with the way that they were saved set aside so that it never counts as an edit."""

import codecs
import re
from collections.abc import Iterable
from dataclasses import dataclass

from syncer import limits
from syncer.disk import File
from syncer.errors import SyncError

_LISTED = 5
_LETTERS_AND_SPACES = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1f]")


def lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only a line feed ends one."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def ascii_words(text: str) -> list[str]:
    """The runs of letters and digits of an ASCII text, in lower case. A pattern takes three times as long."""
    return text.encode().translate(_LETTERS_AND_SPACES).decode().split()


def first_few(items: Iterable[str]) -> str:
    """For a message: the first ones, and how many more there are."""
    found = list(items)
    return ", ".join(found[:_LISTED]) + (f" and {len(found) - _LISTED} more" if found[_LISTED:] else "")


def conflicts_opened(text: str) -> int:
    """How many lines start as git's first conflict marker does, whether or not the others follow."""
    return f"\n{text}".count("\n<<<<<<<")


def ends_in_colon(text: str) -> bool:
    """Also inside bold or italics."""
    return text.rstrip("*_ \t\n").endswith((":", "："))


def utf8_share(data: bytes) -> float:
    """From 0 to 1, how much of it is UTF-8."""
    return len(data.decode("utf-8", "ignore").encode()) / len(data) if data else 1


def is_utf16(data: bytes) -> bool:
    return data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def why_not_text(data: bytes) -> str | None:
    """Why the bytes cannot be merged line by line, or None if they can."""
    if is_utf16(data):
        return "UTF-16 (save it as UTF-8)"
    if b"\0" not in data:
        return None
    before = data[: data.index(b"\0")]
    if b"\r\0\n\0" in data and b"\n" in before and not _CONTROL.search(before):  # Windows PowerShell's `>>`
        line = before.count(b"\n") + 1
        return f"partly UTF-16 (type it anew from line {line} on)"
    return "binary"


@dataclass(frozen=True)
class Text:
    """`body` has no BOM and ends every line, the last too, with LF. Bytes that are not UTF-8 are lone surrogates."""

    body: str
    bom: bool = False
    crlf: bool = False
    final_newline: bool = True
    odd_endings: frozenset[str] = frozenset()  # in a file with mixed line ends, the lines that use the rarer one
    cr: bool = False  # most lines end with a carriage return alone

    def encode(self, body: str) -> bytes:
        """Another body, saved the way that this text was."""
        usual = "\r" if self.cr else "\r\n" if self.crlf else "\n"
        if not self.final_newline:
            body = body.removesuffix("\n")
        if self.odd_endings:
            odd = "\r\n" if usual == "\n" else "\n"
            body = "".join(line.replace("\n", odd if line in self.odd_endings else usual) for line in lines(body))
        else:
            body = body.replace("\n", usual)
        return body.encode("utf-8-sig" if self.bom else "utf-8", "surrogateescape")


def _mostly_cr(text: str) -> bool:
    """Otherwise a carriage return alone is a character of its line, as it is to git."""
    return "\r" in text and text.count("\r") - text.count("\r\n") > text.count("\n")


def _with_lf(text: str) -> str:
    unified = text.replace("\r\n", "\n") if "\r" in text else text
    return unified.replace("\r", "\n") if _mostly_cr(text) else unified


def decode(data: bytes, name: str) -> Text:
    """Read the bytes of the file called `name`, refusing what is past the limits."""
    limits.enforce(name, "bytes of text", len(data), limits.TEXT_BYTES)
    saved = data.decode("utf-8-sig", "surrogateescape")
    body, cr = _with_lf(saved), _mostly_cr(saved)
    if len(body) > limits.LINE_CHARACTERS:
        limits.enforce(name, "characters in a line", max(map(len, body.split("\n"))), limits.LINE_CHARACTERS)
    crlf_count, line_count = (saved.count("\r\n"), saved.count("\n")) if "\r" in saved else (0, 0)
    crlf = not cr and crlf_count * 2 > line_count
    odd: frozenset[str] = frozenset()
    if cr and line_count:
        odd = frozenset(lines(body)) - {f"{line}\n" for line in re.findall(r"(?<![^\r\n])([^\r\n]*)\r", saved)}
    elif 0 < crlf_count < line_count:
        usual = {line.replace("\r\n", "\n") for line in lines(saved) if line.endswith("\r\n") == crlf}
        odd = frozenset(lines(body)) - usual
    final_newline = not body or body.endswith("\n")
    return Text(body if final_newline else f"{body}\n", data.startswith(codecs.BOM_UTF8), crlf, final_newline, odd, cr)


def decode_text(data: bytes, name: str) -> Text | None:
    """As `decode`, but None for what is not text."""
    return None if why_not_text(data) else decode(data, name)


def as_text(data: bytes, name: str) -> Text:
    """As `decode`, for a file that has to be text."""
    if reason := why_not_text(data):
        raise SyncError(f"{name} is {reason}.", "Save it as UTF-8 text, then run again.")
    return decode(data, name)


def text_of(file: File | None, name: str) -> str | None:
    """The body; None for no file, a link, or what is not text."""
    text = decode_text(file.data, name) if file and not file.link else None
    return text.body if text else None


def readable(data: bytes) -> str:
    """For showing or comparing, never for writing back: no BOM, LF line ends, and bad bytes replaced."""
    return _with_lf(data.decode("utf-8-sig", "replace"))
