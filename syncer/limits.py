"""Limits on input, well above real use. docs/reference.md lists them."""

from syncer.errors import SyncError

TEXT_BYTES = 16_000_000
LINE_CHARACTERS = 2_000_000
NESTING = 100
DATA_NODES = 1_000_000
TEMPLATE_FILES = 50_000


class LimitError(SyncError):
    """Input past one of the limits."""


def enforce(name: str, what: str, found: int, limit: int) -> None:
    """Refuse the input called `name` if it has more of `what` than the limit."""
    if found > limit:
        raise LimitError(f"{name} is past the limit of {limit:,} {what}.", "Split or shorten it, then run again.")
