"""What can be known of a project's template without rendering it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from syncer import cache
from syncer.address import local_path
from syncer.errors import SyncError
from syncer.project.answers import Answers
from syncer.project.project import Project, open_project
from syncer.proposals.news import News, ask_forge
from syncer.sync.automatic import is_automatic
from syncer.upstream.mirror import Mirror
from syncer.upstream.versions import version_at


@dataclass(frozen=True)
class FollowedTemplate:
    project: Project
    answers: Answers
    mirror: Mirror  # it never contacts the template

    @property
    def is_local(self) -> bool:
        return local_path(self.mirror.url) is not None

    @property
    def is_automatic(self) -> bool:
        return is_automatic(self.mirror.url)

    @cached_property
    def has_moved(self) -> bool:
        """Whether the mirror has a version to take, be it one that changes no file."""
        ledger, file, name = self.project.ledger, self.answers.file, self.answers.commit or ""
        try:
            newest = version_at(self.mirror, ledger.followed(file)).commit
            own = self.mirror.peek(ledger.base_hash(file, name) or name)
            return not own or (own != newest and not self.mirror.contains(own, newest))
        except SyncError:
            return False

    @property
    def requests(self) -> list[News] | None:
        """What the forge said of this project's requests. None until the template confirms the mirror's refs to it."""
        found: list[News] | None = [] if self.is_local else cache.load("confirmed", self._key)
        return found

    def confirm(self, reached: Mirror) -> None:
        """A request may have been merged in other words, and a pull that did not know would leave both."""
        if reached.listing == self.mirror.listing:
            cache.store("confirmed", self._key, ask_forge(self.project.ledger, reached))

    @property
    def _key(self) -> tuple[str, ...]:
        return str(self.project.root), self.answers.file, self.mirror.listing


def templates_of(root: Path) -> list[FollowedTemplate]:
    project = open_project(root)
    return [FollowedTemplate(project, one, Mirror(one.address, root, "never")) for one in project.templates]
