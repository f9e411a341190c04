"""Showing the groups of a harvest, and sending those that the user picks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from syncer.cli import output
from syncer.cli.changes import scope_note
from syncer.cli.dialogue import Dialogue
from syncer.cli.diffs import show_diff
from syncer.cli.fleet_report import entry, fleet_command, short_names, show_remarks
from syncer.errors import SyncError
from syncer.fleet.groups import Group, Member
from syncer.fleet.harvest import Harvest
from syncer.fleet.sharing import Shared, share
from syncer.project.ledger import Proposal
from syncer.share.request import Sharing
from syncer.sync.options import Options
from syncer.text import first_few

_DEEDS = {"new": "added", "deleted": "deleted", "rewritten": "rewrote", "replaced": "replaced"}


@dataclass
class Picker:
    found: Harvest
    choices: Options
    dialogue: Dialogue
    why: str
    publish: bool = False
    shared: dict[str, Shared] = field(default_factory=dict)
    troubles: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._name = short_names([row.path for row in self.found.rows])

    def run(self, ids: Sequence[str], roots: Sequence[Path]) -> int:
        groups = {group.id: group for group in self.found.groups}
        if unknown := next((wanted for wanted in ids if wanted.lower() not in groups), None):
            raise SyncError(f"No group has the id `{unknown}`.", "Run it without --send for the current ids.")
        if ids:
            for group in (groups[wanted] for wanted in dict.fromkeys(map(str.lower, ids))):
                self._show(group)
                self._send(group, may_raise=not self.shared)
        elif not output.wants_json():
            self.offer()
        if not groups:
            output.say("No two projects of one template made the same change.")
        show_remarks(self.found.rows, self._name)
        return output.finish(self.result(), self._next_step(fleet_command("pull", roots)), look=self.needs_a_person)

    def offer(self) -> None:
        """Show each group, and on a terminal ask about it."""
        if output.interactive():
            self._walk_through()
        else:
            self.show_all()

    def show_all(self) -> None:
        for group in self.found.groups:
            self._show(group)

    def result(self) -> dict[str, Any]:
        return {
            "projects": [entry(row) for row in self.found.rows],
            "groups": [self._entry(group) for group in self.found.groups],
            "notes": self.troubles,
        }

    @property
    def needs_a_person(self) -> bool:
        return bool(self.troubles) or any(row.needs_a_person for row in self.found.rows)

    def _walk_through(self) -> None:
        for number, group in enumerate(self.found.groups, 1):
            self._show(group)
            if _is_recorded(group):
                continue
            key = output.choose(f"({number}/{len(self.found.groups)}) [s]hare and send, [n]ext, [q]uit?", "snq")
            if key == "q":
                return
            if key == "s":
                why = self.why or output.ask("Reason")
                self._send(group, why, may_raise=False)
                output.say()

    def _show(self, group: Group) -> None:
        first = group.members[0]
        share_of = f"{len(group.projects)} of {self.found.users[first.template]} projects"
        files = first_few(sorted({member.path for member in group.members}))
        output.say((group.id, "cyan"), (f"  {share_of} {_deed(first)}", "bold"), f"  {files}")
        if group.proposed and (sent := group.proposed.proposal):
            output.say((f"Proposed already: {sent.url or sent.branch}", "green"))
        for wording, members in group.variants.items():
            names = first_few(list(dict.fromkeys(self._name(str(member.project)) for member in members)))
            where = f"In {names}" if wording == group.wording else f"Nearly so, and left as it is, in {names}"
            output.say((where + scope_note(members[0].scope), "dim"))
            if diff := members[0].diffs[wording]:
                show_diff(diff)
        output.say()

    def _send(self, group: Group, why: str = "", *, may_raise: bool) -> None:
        def from_one(root: Path, choices: Options, ids: list[str]) -> Proposal | None:
            sharing = Sharing(ids, why=why or self.why, publish=self.publish)
            done = self.dialogue.share(root, choices, sharing)
            self.troubles += [one.reason for one in done.candidates if one.result == "refused"]
            for sent in (sent for sent in done.sent if not sent.url):
                output.say(sent.next_step)
            return next((one.proposal for one in done.published), None)

        if self.dialogue.dry_run and group.proposed and not self.publish:
            return
        try:
            shared = share(group, self.choices, why or self.why, from_one, publishing=self.publish)
        except SyncError as error:
            if may_raise:
                raise
            self._trouble(str(error))
            return
        if shared:
            self.shared[group.id] = shared
            tagged = len({member.project for member in group.same}) - len(shared.unrecorded)
            output.say(f"Tagged shared in {output.counted(tagged, 'project')}.")
            for root, failure in shared.unrecorded.items():
                self._trouble(f"Not recorded in {root}: {failure}")

    def _trouble(self, text: str) -> None:
        self.troubles.append(text)
        output.note(text)

    def _entry(self, group: Group) -> dict[str, Any]:
        known = group.proposed.proposal if group.proposed else None
        proposal = self.shared[group.id].proposal if group.id in self.shared else known
        is_published = group.id in self.shared and self.shared[group.id].proposal.state == "merged"
        return {
            "id": group.id,
            "projects": group.projects,
            "of": self.found.users[group.members[0].template],
            "path": group.members[0].path,
            "diff": group.diff,
            "changes": [
                _member_entry(one, one.diffs[wording], is_near=wording != group.wording)
                for wording, members in group.variants.items()
                for one in members
            ],
            "published": is_published,
            "branch": proposal.branch if proposal and not is_published else None,
            "url": (proposal.url or None) if proposal else None,
        }

    def _next_step(self, pull: str) -> str:
        if self.shared and all(one.proposal.state == "merged" for one in self.shared.values()):
            senders = {self._name(str(one.pulled)): None for one in self.shared.values() if one.pulled}
            return (
                f"Commit in {first_few(list(senders))}, where it has arrived. {pull} brings it to the other projects."
            )
        if self.shared:
            return f"Commit each project's .wf-sync.yml. Once the proposal is merged and released, {pull}."
        if not all(map(_is_recorded, self.found.groups)):
            return "Nothing was sent. `--send ID --why REASON` tags a group shared and proposes it once."
        return "Nothing to do."


def _member_entry(member: Member, diff: str, *, is_near: bool) -> dict[str, Any]:
    return {"project": member.project, "id": member.id, "path": member.path, "diff": diff, "near": is_near}


def _is_recorded(group: Group) -> bool:
    return bool(group.proposed) and all(member.proposal for member in group.same)


def _deed(member: Member) -> str:
    if member.kind != "edit":
        return f"{_DEEDS[member.kind]} this file"
    _, removed, added = member.wording
    return f"{'changed' if added and removed else 'added' if added else 'removed'} this rule"
