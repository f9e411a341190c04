"""Open a project beside its templates, with its ledger brought up to date in memory."""

from collections.abc import Iterator
from contextlib import contextmanager

from syncer.project.draft import Draft
from syncer.project.ledger import Ledger
from syncer.project.lock import locked
from syncer.project.project import Project
from syncer.proposals.news import News, ask_forge, take_in
from syncer.sync.baseline import Baseline
from syncer.sync.options import Options


def baselines(project: Project, options: Options) -> list[Baseline]:
    """One for each template, all looking at one view of the files."""
    draft = Draft(project.root)
    found = [Baseline.of(project, answers, options, draft) for answers in project.templates]
    migrate_ledger(project.ledger, found)
    return found


def migrate_ledger(ledger: Ledger, found: list[Baseline]) -> None:
    if ledger.tags_of_format_1():
        from syncer.sync.migration import migrate

        for baseline in found:
            migrate(ledger, baseline)


def hear_from_forge(found: list[Baseline]) -> list[News]:
    """The ledger in memory takes it in."""
    ledger = found[0].project.ledger
    news = [item for baseline in found for item in ask_forge(ledger, baseline.mirror)]
    take_in(ledger, news)
    return news


@contextmanager
def editing_ledger(found: list[Baseline]) -> Iterator[Ledger]:
    """The ledger as it is on disk now, since another command may have written it meanwhile. It is saved afterwards."""
    root = found[0].project.root
    with locked(root):
        ledger = Ledger(root)
        migrate_ledger(ledger, found)
        yield ledger
        ledger.save()


def catch_up(found: list[Baseline]) -> None:
    """Ask the forge, and keep what it said and what was migrated."""
    news = hear_from_forge(found)
    if found[0].project.ledger.changed:
        with editing_ledger(found) as ledger:
            take_in(ledger, news)
