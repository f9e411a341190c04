"""Run what a template brings without letting it disturb our report."""

import os
import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from threading import Event

from syncer.errors import SyncError
from syncer.upstream.recipe import RenderError

_unattended = Event()


def run_no_code() -> None:
    """For the rest of this process, which nobody watches. It holds even for a template that the user trusts."""
    _unattended.set()


def refuse_unattended(features: Collection[str]) -> None:
    if features and _unattended.is_set():
        raise RunsCode(f"The template runs code ({', '.join(features)}).", "Run `wf-sync pull` yourself.")


class RunsCode(SyncError):
    """The template's code would have to run, and nobody is there."""


@contextmanager
def reporting(what: str) -> Iterator[None]:
    """A template can raise anything."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except SyncError:
        raise
    except Exception as error:
        line = f", line {error.lineno}" if hasattr(error, "lineno") else ""
        place = f" in {name}{line}" if (name := getattr(error, "name", None)) and line else ""
        problem = " ".join(f"{error} {error.__cause__ or ''}".split()) or type(error).__name__
        raise RenderError(
            f"{what}{place}: {problem.rstrip('.')}.",
            "Mend the template or the answer (--data NAME=VALUE), or take another version with --vcs-ref.",
        ) from error


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Tasks and prompts write to stdout, which belongs to our own report."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
