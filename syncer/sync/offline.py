"""Reading a project's template with no network and no question of trust."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from syncer.address import local_path
from syncer.errors import SyncError
from syncer.project.answers import Answers
from syncer.project.draft import Draft
from syncer.project.project import Project
from syncer.sync.baseline import Baseline
from syncer.sync.incoming import target_version
from syncer.sync.options import Options
from syncer.upstream.mirror import Unreachable
from syncer.upstream.recipe import Render
from syncer.upstream.render import render

T = TypeVar("T")


def with_or_without_tasks(options: Options, attempt: Callable[[Options], T]) -> T:
    """A template whose tasks are not trusted still has its documents."""
    try:
        return attempt(options)
    except Unreachable:
        raise
    except SyncError:
        return attempt(replace(options, skip_tasks=True))


def offline_baseline(project: Project, answers: Answers, draft: Draft, options: Options) -> Baseline:
    """From the cache, or from a template on this machine."""
    options = replace(options, contact="if-needed" if local_path(answers.address) else "never")
    baseline = with_or_without_tasks(options, lambda chosen: Baseline.of(project, answers, chosen, draft))
    if baseline.recovered and options.contact == "never":  # most likely a colleague has pulled since we last looked
        raise SyncError(f"The cache lacks the version that {answers.file} records.", "Run `wf-sync status`.")
    return baseline


def offline_target(baseline: Baseline) -> Render:
    """The version that a pull would take."""
    version = target_version(baseline, Options())
    return with_or_without_tasks(
        Options(skip_tasks=baseline.recipe.skip_tasks),
        lambda chosen: render(baseline.mirror, version, replace(baseline.recipe, skip_tasks=chosen.skip_tasks)),
    )
