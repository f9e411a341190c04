"""The files that `pull --keep` and `pull --take` name."""

from dataclasses import replace

from syncer.errors import SyncError
from syncer.sync.baseline import Baseline
from syncer.sync.incoming import Incoming
from syncer.sync.options import Options
from syncer.sync.places import find_places


def by_template_names(found: list[Baseline], options: Options) -> Options:
    """The options, with each file named as the base names it."""
    if not options.keep and not options.take:
        return options
    draft = found[0].draft
    places = {path: place for one in found for path, place in find_places(one.render.files, draft).items()}
    for name in options.take:
        if draft.read(name) and places.get(name, name) not in (name, draft.locate(name)):
            raise SyncError(
                f"The rules of {name} now stand in {places[name]}, which may have rules of your own.",
                f"To replace that file with the template's, run `wf-sync pull --take {places[name]}`.",
            )
    names = {place: path for path, place in places.items()}
    keep, take = ([names.get(name, name) for name in given] for given in (options.keep, options.take))
    if both := {*keep} & {*take}:
        raise SyncError(f"{min(both)} cannot be both kept and taken.", "Give it to --keep or to --take.")
    return replace(options, keep=keep, take=take)


def with_own_files(found: list[Baseline], options: Options) -> list[Baseline]:
    """Record which files the project keeps, and which it no longer does."""
    ledger = found[0].project.ledger
    for paths, is_own in ((options.keep, True), (options.take, False)):
        for path in paths:
            ledger.keep(path, is_own=is_own)
    return [replace(baseline) for baseline in found] if options.keep or options.take else found


def taken_files(incoming: list[Incoming], options: Options) -> set[str]:
    """The new version's names for the files of `--take`."""
    new_names = {old: new for one in incoming for old, new in one.new_names.items()}
    for path in (*options.keep, *options.take):
        if not any(new_names.get(path, path) in one.render.files for one in incoming):
            raise SyncError(f"The template has no file {path}.", "Name a file as `wf-sync pull` or `status` does.")
    return {new_names.get(path, path) for path in options.take}
