"""Refuse one change, and let the others go."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

MOVED_ON = "the template has changed the same text since; run `wf-sync pull` (--vcs-ref HEAD if that is not released)"
HAS_IT = "the template already has it"


class Refused(Exception):
    """A change that cannot be sent. The text gives the reason, and what to do."""


class AlreadyUpstream(Refused):
    """A change that need not be sent."""


def sift(items: Sequence[T], attempt: Callable[[list[T]], object], refuse: Callable[[T, Refused], None]) -> list[T]:
    """The items that pass the attempt together. Halving finds the few that do not in few attempts."""
    accepted: list[T] = []
    waiting = [list(items)] if items else []
    while waiting:
        group = waiting.pop()
        try:
            attempt(accepted + group)
            accepted += group
        except Refused as refusal:
            if len(group) == 1:
                refuse(group[0], refusal)
            else:
                waiting += [group[len(group) // 2 :], group[: len(group) // 2]]
    return accepted
