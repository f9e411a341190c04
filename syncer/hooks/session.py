"""What the hooks have already told a session, as checksums. No prompt is kept."""

from contextlib import suppress
from pathlib import Path

from syncer.disk import digest, drop_old_files, save, state_folder

_LESSON_ASKED, _STARTED = "lesson", "started"


class SessionNotes:
    """Without a session's id nothing is remembered, and so it is if the state folder cannot be written."""

    def __init__(self, root: Path, session_id: object) -> None:
        self._path = state_folder(root) / "sessions" / digest(session_id)[:20] if session_id else None
        self._told = self._path.read_text("ascii", "replace").split() if self._path and self._path.is_file() else []

    def first_quotation(self, text: str) -> bool:
        return self._first_time(digest(text.split())[:12])

    def first_correction(self) -> bool:
        return self._first_time(_LESSON_ASKED)

    def note_start(self) -> None:
        self._first_time(_STARTED)

    @property
    def has_started(self) -> bool:
        """Whether the start hook saw it, so that it is known which rules it began with."""
        return _STARTED in self._told

    def forget_passages(self) -> None:
        """For when the agent's context has been emptied."""
        if self._told:
            self._store([mark for mark in self._told if mark == _LESSON_ASKED])

    def _first_time(self, mark: str) -> bool:
        if mark in self._told:
            return False
        self._store([*self._told, mark])
        return True

    def _store(self, told: list[str]) -> None:
        is_new, self._told = not self._told, told
        if self._path:
            with suppress(OSError):
                self._path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                save(self._path, "\n".join(told).encode())
                if is_new:
                    drop_old_files(self._path.parent)
