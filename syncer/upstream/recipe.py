"""What goes into a render, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from syncer.disk import File
from syncer.errors import SyncError
from syncer.upstream.holes import Holes


@dataclass(frozen=True)
class Recipe:
    """All that a render depends on, besides the template's version."""

    address: str
    project: Path  # gives `_external_data`; never written to
    answers_file: str | None = None  # None: the template's own choice
    answers: Mapping[str, Any] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)  # overrides `answers`, and must be valid
    trust: bool = False
    skip_tasks: bool = False
    operation: Literal["copy", "update"] = "update"
    unset_secrets: tuple[str, ...] = ()  # rendered with their defaults, not with stand-ins
    folder_name: str | None = None  # the project's at the copy, if that was another
    dst_path: str = "."  # as it was typed at the copy
    external: Mapping[str, bytes] = field(default_factory=dict)  # earlier content for files of `_external_data`

    @property
    def folder(self) -> str:
        return self.folder_name or self.project.name


class Variable(NamedTuple):
    """One of the template's questions."""

    value: Any  # a stand-in if it is secret
    secret: bool
    multiline: bool
    choices: tuple[Any, ...]
    computed: bool  # never asked: `when` is false


class Syntax(NamedTuple):
    """How the template spells its sources."""

    envops: Mapping[str, Any]
    suffix: str
    subdirectory: str  # as rendered, with a final slash; "" for the repository's root


@dataclass(frozen=True)
class Render:
    """A template rendered in memory. Secret answers are stand-ins: see `holes`."""

    files: dict[str, File]  # all but the answers file
    sources: dict[str, str]  # each file's path in the template's repository; none for what a task wrote
    owned: frozenset[str]  # `_skip_if_exists`: created once, then the project's
    owned_patterns: tuple[str, ...]
    excluded: frozenset[str]
    answers_file: str
    answers_text: str
    answers: dict[str, Any]  # those that the answers file remembers
    variables: dict[str, Variable]
    syntax: Syntax
    unsafe: tuple[str, ...]  # the features that needed the user's trust
    skipped_tasks: bool
    message: str  # the template's messages before and after the operation
    volatile: bool  # another render might differ
    cacheable: bool
    has_settings: bool  # a copier.yml with something in it
    holes: dict[str, Holes] = field(default_factory=dict)
    lagging: frozenset[str] = frozenset()  # in a base: the files that are of an older version, or left out
    uses_location: bool = False  # it read `_folder_name` or `dst_path`
    external_files: tuple[str, ...] = ()  # those of `_external_data` that it read
    has_earlier_data: bool = False  # from `Recipe.external`, so a pull has work even at the same version

    def owns(self, path: str) -> bool:
        """Whether `_skip_if_exists` covers a path, rendered or not."""
        from pathspec import GitIgnoreSpec

        return GitIgnoreSpec.from_lines(self.owned_patterns).match_file(path)


class MissingAnswers(SyncError):
    """Questions with neither an answer nor a default."""


class RenderError(SyncError):
    """The template itself failed."""
