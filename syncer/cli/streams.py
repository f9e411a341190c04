"""Standard streams that cannot fail. A command must not stop half way because nobody can read its report."""

import io
import os
import sys
from typing import Any, TextIO

_report_failures: list[OSError] = []


class _UnfailingFile(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if self.fileno() == 1 and not isinstance(error, BrokenPipeError):  # as with `| head`, which is no fault
                _report_failures.append(error)
            return len(data)


def _for_writing(number: int, stream: TextIO | None) -> TextIO:
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():  # Windows writes to a console in a way of its own
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return stream
    buffer = io.BufferedWriter(_UnfailingFile(number, "w", closefd=False))
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=number == 2)


def prepare() -> None:
    """A closed stream becomes the null device: the next file opened would otherwise take its number, and the output."""
    while (number := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(number, True)
    os.close(number)
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO(), "utf-8")
    sys.stdout, sys.stderr = _for_writing(1, sys.stdout), _for_writing(2, sys.stderr)


def flush() -> str | None:
    """Returns the reason if some of the report was lost."""
    sys.stdout.flush()
    sys.stderr.flush()
    return _report_failures[0].strerror if _report_failures else None
