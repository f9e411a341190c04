"""When a forge may be called again. The processes of one fleet run tell each other through a folder."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from syncer.disk import File, digest, write_file


def seconds_asked(status: int, headers: Mapping[str, str], text: str) -> int | None:
    """How long an answer asks us to wait; None if it is not a rate limit."""
    if status not in (403, 429):
        return None
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    for prefix in ("x-ratelimit", "ratelimit"):
        if headers.get(f"{prefix}-remaining") == "0" and headers.get(f"{prefix}-reset", "").isdecimal():
            return max(1, int(headers[f"{prefix}-reset"]) - int(time.time()))
    return 60 if status == 429 or "rate limit" in text.lower() else None


@dataclass
class SharedPauses:
    """Without a folder nothing is shared."""

    folder: Path | None = None

    def start(self, host: str, seconds: int) -> None:
        if self.folder:  # a file for each, so that a short pause cannot replace a longer one
            write_file(self.folder / digest(host)[:20] / f"{time.time() + seconds:.3f}.end", File(b""))

    def seconds_left(self, host: str) -> int:
        ends = (self.folder / digest(host)[:20]).glob("*.end") if self.folder else ()
        return max([0, *(math.ceil(float(end.stem) - time.time()) for end in ends)])


pauses = SharedPauses()
