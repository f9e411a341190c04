"""The template that ships inside the package."""

from pathlib import Path

from syncer.upstream.mirror import Checkout
from syncer.upstream.recipe import Recipe, Render
from syncer.upstream.versions import Version

_PACKAGE = Path(__file__).resolve().parent.parent


def bundled_template() -> Path:
    """The folder that holds copier.yml and template/. In a checkout of wf-sync, that is the repository itself."""
    return _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def render_bundled(recipe: Recipe) -> Render:
    from syncer.upstream.copier_private import render_checkout

    return render_checkout(Checkout(bundled_template(), {}), Version("bundled", "bundled"), recipe)
