"""Which templates the hooks may pull: the person's setting on this machine, kept outside every repository."""

from pathlib import Path

from syncer.address import git_url, local_path, without_login
from syncer.disk import config_folder, digest, save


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


def _switch(template: str) -> Path:
    return config_folder() / "automatic" / digest(template)[:32]
