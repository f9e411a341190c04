"""The template that ships inside the package."""

from pathlib import Path

from syncer.disk import digest
from syncer.upstream.mirror import Checkout
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.render import remembered
from syncer.upstream.versions import Version

_PACKAGE = Path(__file__).resolve().parent.parent


def bundled_template() -> Path:
    """The folder that holds copier.yml and template/. In a checkout of wf-sync, that is the repository itself."""
    return _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def bundled_files() -> dict[str, bytes]:
    top = bundled_template()
    paths = [top / "copier.yml", *sorted((top / "template").rglob("*"))]
    return {path.relative_to(top).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def render_bundled(recipe: Recipe) -> Render:
    version = Version(digest(bundled_files()), "bundled")

    def anew() -> Render:
        from syncer.upstream.copier_private import render_checkout

        return render_checkout(Checkout(bundled_template(), {}), version, recipe)

    return remembered(version, recipe, anew)
