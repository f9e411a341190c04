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


def refuse_other_format(name: str, found: object, known: int) -> None:
    """What users store carries a format number, so that an older wf-sync never misreads it."""
    if str(found) != str(known):
        raise SyncError(f"{name} has format {found}, and this wf-sync reads format {known}.", "Upgrade wf-sync.")


def as_failure(error: Exception) -> SyncError:
    if isinstance(error, SyncError):
        return error
    if isinstance(error, OSError):
        return SyncError(f"{error.filename or 'A file'}: {error.strerror or error}.", "Fix that, then run again.")
    return SyncError(f"wf-sync failed with {error!r}.", "Run it in this project alone, and report the fault.")
