"""The choices that the commands which render have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from syncer.upstream.mirror import Contact


@dataclass(frozen=True)
class Options:
    contact: Contact = "always"
    answers_file: str | None = None
    only: str | None = None  # in a fleet: the identity of the one template to work with
    trust: bool = False
    skip_tasks: bool = False
    prereleases: bool = False
    vcs_ref: str | None = None
    template: str | None = None  # a new address
    data: Mapping[str, str] = field(default_factory=dict)
    keep: Sequence[str] = ()  # files that are the project's own from now on
    take: Sequence[str] = ()  # files that become the template's version
    allow_hidden_text: bool = False
    ask: Callable[[], None] | None = None  # given if a person can answer new questions; called before they are asked
