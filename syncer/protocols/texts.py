"""Reading the protocols' text files, and refusing what must not leave the machine."""

from pathlib import Path

from syncer.disk import read_file
from syncer.errors import SyncError
from syncer.text import Text, as_text


def read_text(path: Path) -> Text | None:
    """None for no file. A link is refused: in a cloned repository it could lead to any file of the user's."""
    file = read_file(path)
    if file and file.link:
        raise SyncError(f"{path} is a symbolic link.", "Put a plain file in its place, then run again.")
    return as_text(file.data, str(path)) if file else None


def refuse_hazards(text: str, name: str, *, paths: bool = True, already_sent: str = "") -> None:
    """Refuse secrets, absolute paths, hidden text and bytes that are not UTF-8, except in lines already sent."""
    from syncer.hazards import scan as hazards

    sent = set(already_sent.split("\n"))
    fresh = "\n".join("" if line in sent else line for line in text.split("\n"))
    try:
        fresh.encode()
    except UnicodeEncodeError as error:
        line = fresh.count("\n", 0, error.start) + 1
        raise SyncError(f"{name}, line {line}, is not UTF-8.", "Save it as UTF-8 text, then run again.") from None
    if found := hazards.secrets(fresh):
        raise SyncError(
            f"{name}, line {found[0].line}, holds what seems a secret: {found[0].what}.",
            "Say where the secret is kept instead, then run again.",
        )
    if found := hazards.hidden_text(fresh):
        raise SyncError(
            f"{name}, line {found[0].line}, holds {found[0].what}, which an agent reads and a person cannot see.",
            "Retype the line, then run again.",
        )
    if paths and (found := hazards.absolute_paths(fresh)):
        raise SyncError(
            f"{name}, line {found[0].line}, holds {found[0].what}, which other machines will not have.",
            "Write it relative to the repository, then run again.",
        )
