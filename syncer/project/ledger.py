"""What `.wf-sync.yml` records: the base's hash, the ref followed, tags and proposals."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, cast

from syncer import cache
from syncer.changes.change import FORMAT_1_ID_LENGTH
from syncer.disk import save
from syncer.errors import SyncError
from syncer.formats.yaml_files import load_yaml
from syncer.project.draft import Draft
from syncer.project.ledger_file import Content, Record, dump, parse
from syncer.project.root import LEDGER_FILE
from syncer.text import decode, why_not_text

Tag = Literal["untagged", "shared", "project"]
ProposalState = Literal["open", "merged", "declined"]


@dataclass(frozen=True)
class Tagged:
    id: str
    tag: Tag
    path: str
    why: str = ""
    answers_file: str = ""  # in a project with several templates: the one that it is meant for
    wording: str = ""  # what is sent in place of the change's own text, after `backflow --edit`
    trace: str = ""  # by which a `project` rule is known again after an edit
    under: str = ""  # the heading of the section that a new rule goes to
    topic: str = ""  # or the topic that it is for
    translation: str = ""


@dataclass(frozen=True)
class Proposal:
    """One change, sent upstream."""

    id: str
    branch: str
    state: ProposalState = "open"
    commit: str = ""  # the last one that we pushed to the branch; once merged, the one that merged it
    url: str = ""
    template: str = ""  # its answers file, in a project with several


class Ledger:
    """Read, change in memory, then `save` while holding the project's lock."""

    def __init__(self, root: Path) -> None:
        self._path = root / LEDGER_FILE
        saved = self._path.read_bytes() if self._path.is_file() else b""
        if not saved and (twin := Draft(root).other_spelling(LEDGER_FILE)):
            raise SyncError(f"{twin} is not read under that name.", f"Run `git mv {twin} {LEDGER_FILE}`.")
        if reason := why_not_text(saved):
            raise SyncError(
                f"{LEDGER_FILE}, line 1: the file is {reason}.", "Restore it from git, or save it as UTF-8."
            )
        self._text = decode(saved, LEDGER_FILE)
        body = self._text.body.replace("\r", "\n")
        content = cache.remember("ledgers", body, lambda: parse(body)) if body.strip() else Content()
        self._header, self._footer = content.header, content.footer
        self._records: defaultdict[str, dict[str, list[Record]]] = defaultdict(dict)
        for record in content.records:
            self._records[record.kind].setdefault(self._key(record), []).append(record)
        self.changed = False

    @staticmethod
    def _key(record: Record) -> str:
        return record.fields["for" if record.kind == "follow" else record.kind]

    def _get(self, kind: str, key: str) -> list[dict[str, str]]:
        """More than one where git merged two machines' records."""
        return [record.fields for record in self._records[kind].get(key, [])]

    def _put(self, fields: dict[str, str], replacing: str | None = None) -> None:
        record = Record({key: value for key, value in fields.items() if value})
        records = self._records[record.kind]
        old = records.pop(self._key(record), []) + (records.pop(replacing, []) if replacing else [])
        self.changed |= [former.fields for former in old] != [record.fields]
        record.above = [comment for former in old for comment in former.above]
        record.beside = [comment for former in old for comment in former.beside]
        records[self._key(record)] = [record]

    def _drop(self, kind: str, key: str) -> None:
        for record in self._records[kind].pop(key, []):
            self._footer += record.above + record.beside
            self.changed = True

    def base_hash(self, answers_file: str, commit: str | None) -> str | None:
        """The full hash that `_commit` stood for, unless `_commit` has changed since."""
        return next((pin["hash"] for pin in self._get("base", answers_file) if pin["commit"] == commit), None)

    def set_base(self, answers_file: str, commit: str, full_hash: str) -> None:
        self._put({"base": answers_file, "commit": commit, "hash": full_hash})

    def answers_files(self) -> list[str]:
        return list(self._records["base"])

    def followed(self, answers_file: str) -> str | None:
        return next((record["follow"] for record in self._get("follow", answers_file)), None)

    def follow(self, answers_file: str, branch: str | None) -> None:
        if branch:
            self._put({"follow": branch, "for": answers_file})
        else:
            self._drop("follow", answers_file)

    def first_name(self, path: str) -> str:
        """What the template first called the file. Ids are made from this name, so that they survive a rename."""
        return next((record["from"] for record in self._get("renamed", path)), path)

    def rename(self, old: str, new: str) -> None:
        self._put({"renamed": new, "from": self.first_name(old)}, replacing=old)

    def standing_rules(self) -> dict[str, str]:
        """The patterns of files whose changes are always `project`, with their reasons."""
        return {glob: records[0].fields.get("why", "") for glob, records in self._records["always"].items()}

    def add_standing_rule(self, glob: str, why: str) -> None:
        self._put({"always": glob, "tag": "project", "why": why})

    def kept(self) -> frozenset[str]:
        """The template's files that are the project's own."""
        return frozenset(self._records["own"])

    def keep(self, path: str, *, is_own: bool) -> None:
        self._put({"own": path}) if is_own else self._drop("own", path)

    def waiting(self, answers_file: str) -> dict[str, tuple[str, dict[str, object]]]:
        """For each file whose update could not be applied: the commit that it has, and the answers that differed."""
        records = (self._get("waiting", path)[0] for path in self._records["waiting"])
        return {
            record["waiting"]: (record.get("hash", ""), load_yaml(record.get("answers", "{}"), LEDGER_FILE))
            for record in records
            if record["for"] == answers_file
        }

    def set_waiting(self, path: str, answers_file: str, commit: str, answers: dict[str, object]) -> None:
        spelled = json.dumps(answers, ensure_ascii=False, default=str) if answers else ""
        self._put({"waiting": path, "for": answers_file, "hash": commit, "answers": spelled})

    def drop_waiting(self, path: str) -> None:
        self._drop("waiting", path)

    def tagged(self, change_id: str) -> Tagged | None:
        """Where two records disagree, `project` wins."""
        if not (records := self._get("change", change_id)):
            return None
        record = min(records, key=lambda r: (r["tag"] != "project", "why" not in r))
        tag: Tag = "project" if record["tag"] == "project" else "shared"
        optional = (record.get(key, "") for key in ("why", "for", "as", "trace", "under", "topic", "translation"))
        return Tagged(change_id, tag, record["path"], *optional)

    def tags(self) -> list[Tagged]:
        return [tagged for change_id in self._records["change"] if (tagged := self.tagged(change_id))]

    def tags_of_format_1(self) -> list[Tagged]:
        old = (name for name in self._records["change"] if len(name.partition("-")[0]) == FORMAT_1_ID_LENGTH)
        return [tagged for name in old if (tagged := self.tagged(name))]

    def set_tag(self, tagged: Tagged, replacing: str | None = None) -> None:
        fields = {"change": tagged.id, "tag": tagged.tag, "path": tagged.path, "why": tagged.why}
        fields |= {"under": tagged.under, "topic": tagged.topic, "translation": tagged.translation}
        self._put({**fields, "for": tagged.answers_file, "as": tagged.wording, "trace": tagged.trace}, replacing)

    def drop_tag(self, change_id: str) -> None:
        self._drop("change", change_id)

    def adopted_paths(self) -> set[str]:
        return set(self._records["adopted"])

    def adopted_in(self, path: str) -> set[str]:
        return {key for record in self._get("adopted", path) for key in record["rules"].split()}

    @cached_property
    def _adopted(self) -> set[str]:
        return {key for path in self._records["adopted"] for key in self.adopted_in(path)}

    def is_adopted(self, key: str) -> bool:
        """By a change's key, so that it holds wherever the rule is moved. As the ledger was when it was first asked."""
        return key in self._adopted

    def set_adopted(self, path: str, keys: set[str]) -> None:
        if keys:
            self._put({"adopted": path, "rules": " ".join(sorted(keys))})
        else:
            self._drop("adopted", path)

    def adopt(self, changes: Iterable[tuple[str, str]]) -> None:
        """Each is a path and a key."""
        by_path: defaultdict[str, set[str]] = defaultdict(set)
        for path, key in changes:
            by_path[path].add(key)
        for path, keys in by_path.items():
            self.set_adopted(path, keys | self.adopted_in(path))

    def proposal(self, change_id: str) -> Proposal | None:
        """Where two records disagree, the one that was settled wins."""
        if not (records := self._get("sent", change_id)):
            return None
        sent = min(records, key=lambda r: (r["state"] == "open", "url" not in r))
        optional = (sent.get(key, "") for key in ("commit", "url", "for"))
        return Proposal(change_id, sent["branch"], cast(ProposalState, sent["state"]), *optional)

    def proposals(self) -> list[Proposal]:
        return [proposal for change_id in self._records["sent"] if (proposal := self.proposal(change_id))]

    def set_proposal(self, proposal: Proposal) -> None:
        fields = {"sent": proposal.id, "branch": proposal.branch, "state": proposal.state}
        self._put({**fields, "commit": proposal.commit, "url": proposal.url, "for": proposal.template})

    def drop_proposal(self, change_id: str) -> None:
        self._drop("sent", change_id)

    def encode(self) -> bytes:
        records = [record for kind in self._records.values() for same in kind.values() for record in same]
        content = Content(self._header, records, self._footer)
        body = dump(content)
        cache.store("ledgers", body, content)  # spares the next command the parsing
        return self._text.encode(body)

    def save(self) -> None:
        if self.changed:
            save(self._path, self.encode())
            self.changed = False
