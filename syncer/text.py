"""Bytes as text, with the way that they were saved set aside so that it never counts as an edit."""

import codecs
from dataclasses import dataclass

from syncer import limits


def lines(text: str) -> list[str]:
    """The lines with their ends. Unlike `str.splitlines`, only a line feed ends one."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def why_not_text(data: bytes) -> str | None:
    """Why the bytes cannot be merged line by line, or None if they can."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "UTF-16 (save it as UTF-8)"
    return "binary" if b"\0" in data else None


@dataclass(frozen=True)
class Text:
    """`body` has no BOM and ends every line, the last too, with LF. Bytes that are not UTF-8 are lone surrogates."""

    body: str
    bom: bool = False
    crlf: bool = False
    final_newline: bool = True
    odd_endings: frozenset[str] = frozenset()  # in a file with mixed line ends, the lines that use the rarer one

    def encode(self, body: str) -> bytes:
        """Another body, saved the way that this text was."""
        if self.odd_endings:
            body = "".join(
                line.replace("\n", "\r\n") if self.crlf != (line in self.odd_endings) else line for line in lines(body)
            )
        elif self.crlf:
            body = body.replace("\n", "\r\n")
        if not self.final_newline and body.endswith("\n"):
            body = body[:-1].removesuffix("\r")
        return body.encode("utf-8-sig" if self.bom else "utf-8", "surrogateescape")


def decode(data: bytes, name: str) -> Text:
    """Read the bytes of the file called `name`, refusing what is past the limits."""
    limits.enforce(name, "bytes of text", len(data), limits.TEXT_BYTES)
    saved = data.decode("utf-8-sig", "surrogateescape")
    if len(saved) > limits.LINE_CHARACTERS:
        limits.enforce(name, "characters in a line", max(map(len, saved.split("\n"))), limits.LINE_CHARACTERS)
    crlf_count, line_count = saved.count("\r\n"), saved.count("\n")
    crlf = crlf_count * 2 > line_count
    odd: frozenset[str] = frozenset()
    if 0 < crlf_count < line_count:
        usual = {line.replace("\r\n", "\n") for line in lines(saved) if line.endswith("\r\n") == crlf}
        odd = frozenset(lines(saved.replace("\r\n", "\n"))) - usual
    final_newline = not saved or saved.endswith("\n")
    body = saved.replace("\r\n", "\n") + ("" if final_newline else "\n")
    return Text(body, data.startswith(codecs.BOM_UTF8), crlf, final_newline, odd)


def decode_text(data: bytes, name: str) -> Text | None:
    """As `decode`, but None for what is not text."""
    return None if why_not_text(data) else decode(data, name)


def readable(data: bytes) -> str:
    """For showing or comparing, never for writing back: no BOM, LF line ends, and bad bytes replaced."""
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
