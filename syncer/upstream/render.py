"""Renders, from the cache where it can answer: importing Copier takes longer than all the rest of a quick command."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import replace
from functools import cache as once
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from syncer import cache
from syncer.disk import File, digest, read_file
from syncer.errors import without_credentials
from syncer.text import decode_text
from syncer.upstream.holes import at_another_time, find_holes
from syncer.upstream.mirror import Checkout, Mirror
from syncer.upstream.recipe import MissingAnswers, Recipe, Render
from syncer.upstream.versions import Version

_CLOCK_SHIFT = 400 * 86_400 + 3_661  # moves every part of a date, and the weekday
_CHECKOUTS_KEPT = 16
_keeping: ContextVar[tuple[ExitStack | None, dict[object, Checkout]]] = ContextVar("keeping")


@once
def _copier_release() -> float:
    found = find_spec("copier")
    return os.stat(found.origin).st_mtime if found and found.origin else 0


def load_renderer() -> None:
    """Import Copier ahead of a render that is sure to come."""
    import_module("syncer.upstream.copier_private")


@contextmanager
def keeping_checkouts() -> Iterator[None]:
    """In this block, the renders of one commit share a checkout."""
    with ExitStack() as keeper:
        token = _keeping.set((keeper, {}))
        keeper.callback(_keeping.reset, token)
        yield


def render(mirror: Mirror, version: Version, recipe: Recipe) -> Render:
    """The version rendered with the recipe, and its holes."""
    return remembered(version, recipe, lambda: _render_anew(mirror, version, recipe))


def remembered(version: Version, recipe: Recipe, compute: Callable[[], Render]) -> Render:
    stored = None if recipe.data else _stored(version, recipe)
    if stored and digest(read_file(stored[1].resolve())) == stored[2]:
        if stored[0].unsafe and not recipe.trust:
            from syncer.upstream.copier_private import require_trust

            require_trust(recipe, stored[0].unsafe)
        return stored[0]

    from syncer.upstream.copier_private import settings_file

    result = compute()
    if result.cacheable and not recipe.data:  # data and external files may hold secrets
        key = _key(version, recipe, skip_tasks=result.skipped_tasks)
        cache.store("renders", key, (result, settings_file(), digest(read_file(settings_file().resolve()))))
    return result


def _render_anew(mirror: Mirror, version: Version, recipe: Recipe) -> Render:
    from syncer.upstream.copier_private import render_checkout, with_config

    keeper, kept = _keeping.get((None, {}))
    source = mirror.url, version.commit, mirror.contact
    with ExitStack() as cleanup:
        checkout = kept.get(source) or cleanup.enter_context(mirror.checkout(version.commit))
        result = render_checkout(checkout, version, recipe)
        if result.volatile:
            result = _with_holes(result, checkout, version, recipe)
        runs_code = result.unsafe or result.skipped_tasks  # which could change the checkout
        if keeper and source not in kept and len(kept) < _CHECKOUTS_KEPT and not runs_code:
            kept[source] = with_config(checkout)
            keeper.push(cleanup.pop_all())
    return result


def _key(version: Version, recipe: Recipe, *, skip_tasks: bool) -> object:
    plain = replace(recipe, address=without_credentials(recipe.address), trust=False, skip_tasks=skip_tasks)
    return _copier_release(), os.environ.get("COPIER_SETTINGS_PATH"), version, plain


def _stored(version: Version, recipe: Recipe) -> tuple[Render, Path, str] | None:
    """With the settings file and its checksum. A template without tasks renders the same whether they are skipped."""
    stored: tuple[Render, Path, str] | None = cache.load("renders", _key(version, recipe, skip_tasks=False))
    if recipe.skip_tasks and (not stored or "tasks" in stored[0].unsafe):
        stored = cache.load("renders", _key(version, recipe, skip_tasks=True))
    return stored


def render_asking(
    mirror: Mirror, version: Version, recipe: Recipe, known: Collection[str], *, ask: Callable[[], None] | None
) -> tuple[Recipe, Render]:
    """Render for a project that has `known` questions. With `ask`, called first, the person answers the new ones."""
    recipe = replace(recipe, unset_secrets=tuple(name for name in recipe.unset_secrets if name not in recipe.data))
    if ask and _has_new_questions(mirror, version, recipe, known):
        from syncer.upstream.copier_private import ask_questions

        ask()
        with mirror.checkout(version.commit) as checkout:
            recipe = replace(recipe, data={**recipe.data, **ask_questions(checkout, version, recipe, known)})
    result = render(mirror, version, recipe)
    secrets = (name for name, variable in result.variables.items() if variable.secret)
    if unset := [name for name in secrets if not recipe.data.get(name, name in known)]:
        recipe = replace(recipe, unset_secrets=(*recipe.unset_secrets, *unset))
        result = render(mirror, version, recipe)
    return recipe, result


def _has_new_questions(mirror: Mirror, version: Version, recipe: Recipe, known: Collection[str]) -> bool:
    try:
        variables = render(mirror, version, recipe).variables
    except MissingAnswers:
        return True
    settled = {*recipe.answers, *recipe.data}
    return any(not (v.computed or name in settled or (v.secret and name in known)) for name, v in variables.items())


def render_real(mirror: Mirror, version: Version, recipe: Recipe, secrets: Collection[str]) -> Render:
    """A render to take new secret, random and dated values from. It is never cached."""
    from syncer.upstream.copier_private import render_checkout

    with mirror.checkout(version.commit) as checkout:
        return render_checkout(checkout, version, recipe, real_secrets=secrets)


def _with_holes(first: Render, checkout: Checkout, version: Version, recipe: Recipe) -> Render:
    import time_machine

    from syncer.upstream.copier_private import render_checkout

    with time_machine.travel(time.time() + _CLOCK_SHIFT):
        second = render_checkout(checkout, version, replace(recipe, answers=first.answers), probe=1)
    files: dict[str, File] = {}
    holes, owned = {}, set(first.owned)
    for path, file in first.files.items():
        if path not in second.files:  # its very name is volatile, so no project has it
            continue
        files[path] = file
        later = second.files[path].data if path in first.sources else at_another_time(second.files[path].data)
        if file.data != later:
            one, other = decode_text(file.data, path), decode_text(later, path)
            if one and other:
                holes[path] = find_holes(one.body, other.body)
            else:
                owned.add(path)
    return replace(first, files=files, holes=holes, owned=frozenset(owned))
