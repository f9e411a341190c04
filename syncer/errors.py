"""The one way to say that a command could not run."""

import re

_CREDENTIALS = re.compile(r"(?i)\b(https?://)[^/\s]*@")


def without_credentials(text: str) -> str:
    """The text with `user:token@` taken out of every web address."""
    return _CREDENTIALS.sub(r"\1", text)


class SyncError(Exception):
    """A known failure. The command line prints both parts and exits 2."""

    def __init__(self, cause: str, next_step: str) -> None:
        self.cause = without_credentials(cause)
        self.next_step = without_credentials(next_step)
        super().__init__(self.cause, self.next_step)

    def __str__(self) -> str:
        return f"{self.cause} {self.next_step}"
