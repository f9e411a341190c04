"""wf-sync for scripts. The command line calls the same. A failure raises `SyncError`, and then nothing has changed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from syncer.errors import SyncError
from syncer.share.request import Sharing
from syncer.sync.options import Options

if TYPE_CHECKING:  # each command imports only what it runs
    from syncer.backflow.prepare import BackflowOptions
    from syncer.backflow.run import Approve, Proposed
    from syncer.share.run import ShareResult
    from syncer.sync.pull import Pulled, Settle
    from syncer.sync.status import Status
    from syncer.sync.survey import Tracked

__all__ = ["Options", "Sharing", "SyncError", "Workspace"]


class Workspace:
    """The project that holds a folder. Paths that are given to it are read from that folder."""

    def __init__(self, folder: str | os.PathLike[str] = ".", options: Options | None = None) -> None:
        self.folder, self.options = Path(folder).absolute(), options or Options()

    @property
    def _from_cache(self) -> Options:
        return replace(self.options, contact="if-needed") if self.options.contact == "always" else self.options

    def status(self) -> Status:
        """Whether the template has moved, and each change with its tag and state."""
        from syncer.sync.status import status

        return status(self.folder, self.options)

    def changes(self, *names: str) -> list[Tracked]:
        """Those with these ids or in these files; with no name, all. The template is contacted only if it must be."""
        from syncer.sync.tagging import choose

        chosen = choose(self.folder, self._from_cache, names)
        return chosen.by_id + chosen.by_path if names else chosen.everything

    def tag(self, tag: Literal["shared", "project"], names: Sequence[str], why: str = "") -> list[Tracked]:
        """Tag the changes with these ids, and the untagged ones in these files. Returns them."""
        from syncer.sync.tagging import choose, tag_chosen

        return tag_chosen(choose(self.folder, self._from_cache, names), tag, why)

    def pull(self, *, dry_run: bool = False, settle: Settle | None = None) -> Pulled:
        """Merge the template's updates. `settle` is given each file that has conflicts."""
        from syncer.sync.pull import pull

        return pull(self.folder, self.options, dry_run=dry_run, settle=settle)

    def adopt(self, template: str, *, dry_run: bool = False, settle: Settle | None = None) -> Pulled:
        """Attach a project that no template made."""
        from syncer.sync.adopt import adopt

        return adopt(self.folder, template, self.options, dry_run=dry_run, settle=settle)

    def undo(self) -> list[str]:
        """Take the last pull or adoption back. Returns the paths."""
        from syncer.sync.pull import undo

        return undo(self.folder)

    def share(self, sharing: Sharing, approve: Approve, wanted: BackflowOptions | None = None) -> ShareResult:
        """Write, tag and propose, or publish. `approve` is as for `backflow`; until it agrees, nothing is written."""
        from syncer.backflow.prepare import BackflowOptions
        from syncer.share.run import share

        return share(self.folder, self.options, sharing, wanted or BackflowOptions(), approve)

    def backflow(self, approve: Approve, wanted: BackflowOptions | None = None) -> Proposed:
        """Propose the shared changes. `approve` is shown what would leave, and where to, and returns whether it may."""
        from syncer.backflow.prepare import BackflowOptions
        from syncer.backflow.run import backflow

        return backflow(self.folder, self.options, wanted or BackflowOptions(), approve)
