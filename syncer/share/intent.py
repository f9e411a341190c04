"""The project as it would be with the rule written and its tag set. Nothing is saved until the person has agreed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from syncer.backflow.filing import new_rule
from syncer.backflow.fragments import topics_of
from syncer.backflow.prepare import Prepared
from syncer.backflow.sections import heading_name, words_of
from syncer.disk import File, save
from syncer.errors import SyncError
from syncer.formats.markdown import read_markdown
from syncer.project.ledger import Tagged
from syncer.project.lock import locked
from syncer.project.project import project_root
from syncer.project.root import LEDGER_FILE
from syncer.proposals.states import advance
from syncer.share.new_rules import as_rules, section_for, standing_in, with_new_rules
from syncer.share.request import Sharing
from syncer.sync.baseline import Baseline
from syncer.sync.opening import catch_up
from syncer.sync.options import Options
from syncer.sync.survey import Tracked, survey
from syncer.sync.tagging import Chosen, choose, record_tags, to_be_tagged

if TYPE_CHECKING:
    from syncer.lessons.listing import Lesson

_LESSON_ID = re.compile(r"(?i)m[0-9a-f]{7}")


@dataclass(frozen=True)
class Intent:
    chosen: Chosen
    picked: list[Tracked] = field(default_factory=list)  # as they will be tagged
    edits: Mapping[str, tuple[File, File]] = field(default_factory=dict)  # each file before and after
    lessons: list[Lesson] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def saved(self, proposals: list[Prepared]) -> Iterator[None]:
        """On disk from now on, unless the block fails before it has sent anything, which the ledger would show."""
        root = self.chosen.baselines[0].project.root
        before = {place: _content(root / place) for place in (LEDGER_FILE, *self.edits)}
        wordings = {one.change.id: one.change.added for each in proposals for one in each.going if one.edited}
        record_tags(self.chosen, [_reworded(one, wordings.get(one.change.id)) for one in self.picked], "shared", "")
        written = {LEDGER_FILE: _content(root / LEDGER_FILE)}
        try:
            with locked(root):
                for place, (old, new) in self.edits.items():
                    if _content(root / place) != old.data:
                        raise SyncError(f"{place} was edited meanwhile, so nothing was sent.", "Run it again.")
                    save(root / place, new.data)
                    written[place] = new.data
            yield
        except BaseException:
            with locked(root):
                untouched = [place for place, data in written.items() if _content(root / place) == data]
                for place in untouched if LEDGER_FILE in untouched else ():
                    _restore(root / place, before[place])
            raise


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _restore(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink(missing_ok=True)
    else:
        save(path, data)


def _reworded(one: Tracked, wording: str | None) -> Tracked:
    return replace(one, record=replace(one.record, wording=wording)) if wording and one.record else one


def intent_of(start: Path, options: Options, sharing: Sharing) -> Intent:
    lessons = _lessons(start, options, sharing)
    chosen = choose(start, options, [name for name in sharing.names if name not in lessons])
    catch_up(chosen.baselines)
    picked = to_be_tagged(chosen, "shared") + [one for one in chosen.by_path if one.tag == "shared"]
    intent = Intent(chosen, picked, lessons=list(lessons.values()))
    sharing = replace(sharing, under=heading_name(sharing.under), topic=_as_known(sharing.topic, chosen))
    sharing = replace(sharing, why=sharing.why or " ".join(filter(None, (o.why for o in intent.lessons))))
    if sharing.text is not None and len(lessons) > 1:
        raise SyncError("-m rewords one lesson, and several are named.", "Share them one at a time.")
    if sharing.text is not None:
        intent = _with_rules(intent, as_rules(sharing.text, "-m"), sharing)
    elif lessons:
        intent = _with_rules(intent, "".join(as_rules(_as_text(one), one.id) for one in intent.lessons), sharing)
    return _tagged(intent, sharing)


def _as_known(topic: str, chosen: Chosen) -> str:
    """It names a file, so two spellings would be two topics on one machine and one on another."""
    known = (name for one in chosen.baselines for name in topics_of(one.render))
    return next((name for name in known if name.casefold() == topic.casefold()), topic.lower())


def _lessons(start: Path, options: Options, sharing: Sharing) -> dict[str, Lesson]:
    found = {}
    for name in sharing.names:
        if _LESSON_ID.fullmatch(name) and not (start / name).exists():
            from syncer.lessons.listing import find_lesson

            if not (lesson := find_lesson([project_root(start, options.answers_file)], name)):
                raise SyncError(f"This project has no lesson {name}.", "Take the id from `wf-sync lessons`, run here.")
            found[name] = lesson
    return found


def _as_text(lesson: Lesson) -> str:
    is_chinese = re.search("[\u4e00-\u9fff]", lesson.text)
    why, how = ("原因：", "做法：") if is_chinese else (" Why: ", " How to apply: ")
    details = (label + " ".join(text.split()) for label, text in ((why, lesson.why), (how, lesson.how)) if text)
    return lesson.text.strip() + "".join(details)


def _with_rules(intent: Intent, rules: str, sharing: Sharing) -> Intent:
    """A rule that the project has already is shared from where it stands."""
    chosen = intent.chosen
    section = section_for(chosen.baselines, sharing.under, sharing.topic)
    ours = after = section.baseline.ours(section.path)
    assert ours
    found = standing_in(section, ours, rules, anywhere=True)
    if not found or (sharing.under and not standing_in(section, ours, rules, anywhere=False)):
        after = with_new_rules(section, rules)
        draft = section.baseline.draft.copy()
        draft.put(section.place, after)
        baselines = [replace(one, draft=draft) for one in chosen.baselines]
        chosen = Chosen([], [], survey(baselines, [one.place for one in intent.picked]), baselines)
        found = standing_in(section, after, rules, anywhere=False)
    lines = {rule.start + 1 for rule in found}
    new = _additions_at(chosen, section.place, lines)
    if after is ours:
        _refuse_private(new)
    if not new:
        _require_from_template(section.baseline, section.path, section.place, bool(found))
        return replace(intent, notes=[f"The template already has this rule: {section.place}:{min(lines)}."])
    new = [_filed(one, "" if sharing.topic else section.heading) for one in new]
    named = {one.change.id for one in intent.picked} - {one.change.id for one in new}
    picked = [one for one in chosen.everything if one.change.id in named] + new
    edits = {section.place: (ours, after)} if after and after != ours else {}
    return replace(intent, chosen=chosen, picked=picked, edits=edits)


def _additions_at(chosen: Chosen, place: str, lines: set[int]) -> list[Tracked]:
    there = [one for one in chosen.everything if one.place == place and one.change.line in lines and one.change.added]
    return to_be_tagged(replace(chosen, by_id=there, by_path=[]), "shared")


def _refuse_private(changes: list[Tracked]) -> None:
    if own := next((one for one in changes if one.tag == "project"), None):
        raise SyncError(
            f"{own.place}:{own.change.line} has this rule, tagged project.",
            f"If it is for every project after all, run `wf-sync share {own.change.id}`.",
        )


def _filed(one: Tracked, under: str) -> Tracked:
    return replace(one, record=replace(_record(one), under=under)) if new_rule(one) else one


def _require_from_template(baseline: Baseline, path: str, place: str, is_there: bool) -> None:
    """Where the file is one change as a whole, a rule in it is none."""
    if not is_there or any(change.kind != "edit" for change in baseline.changes_in(path, baseline.ours(path))):
        raise SyncError(
            f"{place} has none of the template's rules left, so one rule cannot be shared from it.",
            f"Share it from another project, or take the template's file back with `wf-sync pull --take {place}`.",
        )


def _record(one: Tracked) -> Tagged:
    if one.record and one.record.tag == "shared":
        return one.record
    return Tagged(one.record.id if one.record else one.change.id, "shared", one.change.path)


def _translations(picked: list[Tracked], typed: str) -> list[str]:
    """One for each change. A rule of several paragraphs or items is as many changes."""
    if not typed or not picked:
        return [""] * len(picked)
    text = as_rules(typed, "--translation")
    parts = [rule.text for rule in read_markdown(text, "--translation").rules] if picked[1:] else [text]
    if len(parts) != len(picked) or any(one.change.kind != "edit" for one in picked):
        raise SyncError(
            "--translation needs one paragraph or list item for each rule that is shared, and cannot be of a file.",
            "Share the rules one at a time, by their ids.",
        )
    return list(map(words_of, parts))


def _tagged(intent: Intent, sharing: Sharing) -> Intent:
    tagged = {}
    for one, translation in zip(intent.picked, _translations(intent.picked, sharing.translation), strict=True):
        record = _record(one)
        if sharing.under or sharing.topic:
            if not new_rule(one):
                raise SyncError(
                    f"Change {one.change.id} of {one.place} is no new rule, so it cannot go to another section.",
                    "Name the new rules by their ids, or leave --under and --for out.",
                )
            record = replace(record, under=sharing.under, topic=sharing.topic)
        record = replace(record, translation=translation or record.translation)
        why = sharing.why or (one.why if one.tag == "shared" else "")
        tagged[one.change.id] = replace(one, tag="shared", why=why, record=record)
        advance(one.baseline.project.ledger, one.change.id, "retagged")
    everything = [tagged.get(one.change.id, one) for one in intent.chosen.everything]
    return replace(intent, chosen=replace(intent.chosen, everything=everything), picked=list(tagged.values()))
