"""What the person lets the hooks pull: which templates, and not what they undid. No repository holds any of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from syncer.address import git_url, local_path, without_login
from syncer.disk import config_folder, digest, save, state_folder
from syncer.errors import SyncError
from syncer.project.project import open_project


def set_automatic(address: str, on: bool) -> None:
    """For every project of the template. A relative path is read from the current folder."""
    path = local_path(address)
    template = _template(str(path.absolute()) if path else address)
    if on:
        save(_switch(template), f"{template}\n".encode(errors="replace"))
    else:
        _switch(template).unlink(missing_ok=True)


def is_automatic(address: str) -> bool:
    """Never for a relative path, which names another template from each folder: give the mirror's `url`."""
    path = local_path(address)
    return (path is None or path.is_absolute()) and _switch(_template(address)).is_file()


def _template(address: str) -> str:
    """Another scheme or ssh user is another template, since it can be somebody else's."""
    path = local_path(address)
    return str(path.resolve()) if path else without_login(git_url(address)).rstrip("/").removesuffix(".git")


def switches_folder() -> Path:
    return config_folder() / "automatic"


def _switch(template: str) -> Path:
    return switches_folder() / digest(template)[:32]


@contextmanager
def remembering_undo(root: Path) -> Iterator[None]:
    """Around an undo: note the versions that the project leaves."""
    before = _versions(root)
    yield
    for answers_file, name in _versions(root).items():
        if before.get(answers_file, name) != name:
            names = [*undone_versions(root, answers_file), before[answers_file]]
            save(_undone(root, answers_file), "\n".join(dict.fromkeys(names)).encode())


def undone_versions(root: Path, answers_file: str) -> list[str]:
    """As `_commit` named them."""
    path = _undone(root, answers_file)
    return path.read_text("utf-8", "replace").split() if path.is_file() else []


def _undone(root: Path, answers_file: str) -> Path:
    return state_folder(root) / "undone" / digest(answers_file)[:20]


def _versions(root: Path) -> dict[str, str]:
    with suppress(SyncError):  # undo must work where the answers or the ledger are damaged
        return {answers.file: answers.commit or "" for answers in open_project(root).templates}
    return {}
