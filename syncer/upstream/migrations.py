"""A template's migrations between two versions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from syncer.upstream.mirror import Mirror
from syncer.upstream.recipe import Recipe
from syncer.upstream.versions import Version, exact

Step = Callable[[Recipe], None]  # runs in the project, with the answers as they are by then


class Migrations(NamedTuple):
    before: Step | None = None
    after: Step | None = None

    def __bool__(self) -> bool:
        return bool(self.before or self.after)


@contextmanager
def migrations_between(mirror: Mirror, old: Version, new: Version, recipe: Recipe) -> Iterator[Migrations]:
    """Finding them needs no trust; running them does."""
    is_new = old.commit != new.commit or (new.name in mirror.refs.tags and exact(mirror, old) != new)
    if not is_new or not mirror.mentions(new.commit, "_migrations", "*.yml", "*.yaml"):
        yield Migrations()
        return
    from syncer.upstream.copier_private import migration

    old = exact(mirror, old)
    with mirror.checkout(old.commit, with_git=True) as was, mirror.checkout(new.commit, with_git=True) as now:
        yield Migrations(*(migration(stage, (was, old), (now, new), recipe) for stage in ("before", "after")))
