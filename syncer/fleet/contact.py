"""A project's templates, and one attempt to reach each, however many workers need it."""

import pickle
from dataclasses import replace
from pathlib import Path

from syncer.disk import File, write_file
from syncer.errors import SyncError
from syncer.fleet.listing import identity_of
from syncer.project.lock import holding
from syncer.project.project import open_project
from syncer.project.root import answers_files
from syncer.sync.options import Options
from syncer.upstream.mirror import Mirror, Unreachable

_PATIENCE_SECONDS = 3600


def answers_files_for(root: Path, template: str) -> list[str]:
    """The project's answers files for the template with this identity."""
    templates = open_project(root).templates if answers_files(root) else []
    return [one.file for one in templates if identity_of(Mirror(one.address, root).url) == template]


def uses(root: Path, template: str | None) -> bool:
    try:
        return template is None or bool(answers_files_for(root, template))
    except (SyncError, OSError):  # it cannot be told: let its row say why
        return True


def narrowed(root: Path, options: Options) -> Options:
    """Under `only`, the options that leave the project's other templates out."""
    files = answers_files_for(root, options.only) if options.only else []
    if len(files) == 1:
        return replace(options, answers_file=files[0])
    if files and len(files) < len(open_project(root).templates):
        raise SyncError(
            f"It uses that template more than once ({', '.join(files)}), beside others.",
            "Leave --only out, or work in the project with --answers-file.",
        )
    return options


def mirrors_of(root: Path, options: Options) -> list[Mirror]:
    return [Mirror(answers.address, root) for answers in open_project(root, options.answers_file).templates]


def reach(mirrors: list[Mirror], run: Path) -> Unreachable | None:
    """Bring the mirrors up to date, unless this run has tried already. Returns the first failure."""
    failures = [_attempt(mirror, run / "contacted" / mirror.folder.name) for mirror in mirrors]
    return next(filter(None, failures), None)


def _attempt(mirror: Mirror, record: Path) -> Unreachable | None:
    if not record.exists():
        with holding(record.with_suffix(".lock"), mirror.address, _PATIENCE_SECONDS):
            if not record.exists():
                mirror.refresh()
                write_file(record, File(pickle.dumps(mirror.unreachable)))
    failure: Unreachable | None = pickle.loads(record.read_bytes())
    return failure


def for_reading(root: Path, options: Options, run: Path) -> tuple[Options, list[str]]:
    """Options that do not fetch again, and a note if the cache has to stand in for a template."""
    if options.contact == "never":
        return options, []
    mirrors = mirrors_of(root, options)
    if not (failure := reach(mirrors, run)):
        return replace(options, contact="if-needed"), []
    if any(mirror.last_contact is None for mirror in mirrors):
        raise failure
    return replace(options, contact="never"), [f"{failure.cause} This answer is from the cache."]


def for_pulling(mirrors: list[Mirror], options: Options, run: Path) -> Options:
    """Options that do not fetch again. A pull never trusts the cache alone."""
    if failure := reach(mirrors, run):
        raise failure
    return replace(options, contact="if-needed")
