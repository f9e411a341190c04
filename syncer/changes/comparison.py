"""Two versions of a file, compared rule by rule."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from syncer import likeness
from syncer.changes.change import ID_LENGTH, Change
from syncer.diff import hunks
from syncer.disk import digest
from syncer.formats.blocks import beside_project_blocks, is_required_marker, required_blocks
from syncer.formats.data_records import rival_patterns
from syncer.formats.document import Document, Rule, Scope
from syncer.formats.documents import read_document, read_versions
from syncer.formats.registry import format_of
from syncer.merge.pairing import has_one_shape, is_distinctive, pair

_log = logging.getLogger(__name__)
_FEWEST_RULES = 3  # with fewer, that all are gone does not show that the file was written anew


@dataclass(frozen=True, eq=False)
class Difference:
    """A rule as the two versions have it."""

    old: Rule | None
    new: Rule | None
    is_placed: bool  # it has come to where it stands: it is new, or was moved

    @property
    def rule(self) -> Rule:
        found = self.new or self.old
        assert found
        return found

    @property
    def wordings(self) -> tuple[str, str]:
        """The old and the new."""
        whole = is_whole(self.old, self.new)
        return _wording(self.old, whole), _wording(self.new, whole)


class Comparison:
    """`others` are what the project's other templates have in this file. Their rules are no changes."""

    def __init__(self, path: str, base: str, ours: str, *, id_name: str = "", others: Sequence[str] = ()) -> None:
        self.path, self._id_name = path, id_name or path
        self.base, self.ours = read_versions(format_of(path), base, ours, path)
        self.origins = pair(self.base, self.ours)
        self.heirs = {old: new for new, old in self.origins.items()}
        self._others = others
        self.differences: dict[str, Difference] = {}
        self.changes: list[Change] = []
        seen: Counter[str] = Counter()
        for difference, line in self._differences(self.base.root, self.ours.root):
            if not self._is_anothers(difference):
                self._add(difference, line, seen)
        self.changes.sort(key=lambda change: change.line)

    @property
    def is_rewritten(self) -> bool:
        """Whether the project's file has none of the template's rules left, and some of its own."""
        old = [rule for rule in self.base.rules if rule.role == "rule" and not rule.owner]
        is_all_gone = len(old) >= _FEWEST_RULES and not any(rule in self.heirs for rule in old)
        return is_all_gone and not self._others and any(change.added for change in self.changes if not change.private)

    def _differences(self, old: Rule | None, new: Rule) -> Iterator[tuple[Difference, int]]:
        """Those under a rule of the project's, each with its line."""
        reordered = self._reordered(old, new) if old else set()
        for rule in new.children:
            origin = self.origins.get(rule)
            is_moved = origin is not None and (origin.parent is not old or rule in reordered)
            if rule.role == "marker" and not (is_required_marker(rule.text) and rule in reordered):
                is_moved = False
            if _is_changed(origin, rule) or is_moved:
                yield Difference(origin, rule, is_moved or not origin), rule.start
            if rule.children and not is_whole(origin, rule):
                yield from self._differences(origin, rule)
            elif origin and origin.children and not is_whole(origin, rule):
                yield from self._removals(origin, rule.end)
        if old and new.children:
            yield from self._removals(old, new.children[0].start)
        elif old and not new.parent:
            yield from self._removals(old, 0)

    def _removals(self, old: Rule, line: int) -> Iterator[tuple[Difference, int]]:
        for rule in old.children:
            if heir := self.heirs.get(rule):
                line = heir.end
                continue
            if rule.role != "scope" or not rule.children:
                yield Difference(rule, None, False), line
            if not is_whole(rule, None):
                yield from self._removals(rule, line)

    def _reordered(self, old: Rule, new: Rule) -> set[Rule]:
        """The fewest rules whose moving explains the order."""
        if self._is_json_object(new) and not _swaps_rivals(old, new):
            return set()
        stayed = [rule for rule in new.children if rule in self.origins and self.origins[rule].parent is old]
        now = [str(id(self.origins[rule])) for rule in stayed]
        was = [str(id(rule)) for rule in old.children if rule in self.heirs and self.heirs[rule].parent is new]
        return {stayed[at] for hunk in hunks(was, now) for at in range(hunk.new_start, hunk.new_end)}

    def _is_json_object(self, rule: Rule | None) -> bool:
        """Its keys have no order, unless they are patterns that overrule each other."""
        return self.ours.form == "json" and bool(rule and rule.node and rule.node.kind == "map")

    @cached_property
    def other_documents(self) -> list[Document]:
        return list(filter(None, (read_document(self.ours.form, text, self.path) for text in self._others)))

    @cached_property
    def _origins_elsewhere(self) -> dict[Rule, Rule]:
        return {new: old for other in self.other_documents for new, old in pair(other, self.ours).items()}

    @cached_property
    def _others_wordings(self) -> set[tuple[str, str]]:
        return {rule.key for other in self.other_documents for rule in other.rules if not rule.node}

    def _is_anothers(self, difference: Difference) -> bool:
        """Whether it is another tool's, another template's, or stands under another template's heading."""
        rule, elsewhere = difference.rule, self._origins_elsewhere
        if rule.owner == "foreign":
            return True
        if not difference.new or not self._others:
            return False
        if self.ours.form == "code":
            return any(rule.text.strip() in text for text in self._others)
        if difference.old:
            return rule in elsewhere and elsewhere[rule].key == rule.key
        is_a_copy = rule.key in self._others_wordings and is_distinctive(rule)
        return is_a_copy or any(one in elsewhere and one not in self.origins for one in (rule, *rule.ancestors()))

    def _add(self, difference: Difference, line: int, seen: Counter[str]) -> None:
        old, new, rule = difference.old, difference.new, difference.rule
        wordings = difference.wordings
        # Ledgers hold ids that were made without a key's place in its object.
        stays = old and new and self._is_json_object(new.parent) and self.origins.get(new.parent or new) is old.parent
        scopes = [
            _scope_in_ids(side) for side in ((old, new) if difference.is_placed and not stays else (rule,)) if side
        ]
        stem = digest(self._id_name, scopes, wordings)[:ID_LENGTH]
        seen[stem] += 1
        change = Change(
            id=stem if seen[stem] == 1 else f"{stem}-{seen[stem]}",
            key=digest(wordings)[:ID_LENGTH],
            path=self.path,
            kind="edit",
            removed=old.text if old else "",
            added=new.text if new else "",
            scope=tuple(filter(None, map(_shown, rule.ancestors()))),
            line=line + 1,
            base_lines=range(old.start, old.end) if old else self._place_in_base(rule),
            private="project" in (old and old.owner, new and new.owner) or self._is_now_in_a_block(difference),
            is_move=wordings[0] == wordings[1],
            is_title=rule.role == "title",
            required=self._altered_block(difference),
        )
        _log.debug("%s:%d is change %s: %s", self.path, change.line, change.id, _reason(difference))
        self.differences[change.id] = difference
        self.changes.append(change)

    @cached_property
    def _last_kept(self) -> dict[Rule, int]:
        """For each rule of either version, where the nearest one above it that both have ends in the base."""
        ends = {}
        for document in (self.base, self.ours):
            end = 0
            for rule in document.rules:
                ends[rule] = end
                if kept := rule if rule in self.heirs else self.origins.get(rule):
                    end = kept.start + 1 if kept.node and kept.children else kept.end
        return ends

    def _place_in_base(self, rule: Rule) -> range:
        return range(self._last_kept[rule], self._last_kept[rule])

    def place_of(self, change_id: str) -> int:
        """Where an addition or a removal stands in the base: at the end of the nearest rule above that both have."""
        return self._last_kept[self.differences[change_id].rule]

    @cached_property
    def _in_project_blocks(self) -> set[str]:
        return {line for rule in self.ours.rules if rule.owner == "project" for line in rule.wording.split("\n")}

    @cached_property
    def _beside_project_blocks(self) -> likeness.Index[None]:
        return likeness.Index((beside_project_blocks(line), None) for line in self._in_project_blocks)

    def _is_now_in_a_block(self, difference: Difference) -> bool:
        """A template's rule that the project has put into a block, or a block into, is not one that it wants gone."""
        if difference.new or not self._in_project_blocks:
            return False
        wording = difference.rule.wording
        is_beside = any(alike >= likeness.EDITED for alike, _ in self._beside_project_blocks.nearest(wording))
        return is_beside or self._in_project_blocks.issuperset(wording.split("\n"))

    @cached_property
    def _required(self) -> dict[int, str]:
        blocks = required_blocks(self.base.text)
        return {line: block.name for block in blocks for line in range(block.start + 1, block.end - 1)}

    @cached_property
    def _still_required(self) -> dict[int, str]:
        blocks = required_blocks(self.ours.text)
        return {line: block.name for block in blocks for line in range(block.start, block.end)}

    def _altered_block(self, difference: Difference) -> str | None:
        """Adding to a required rule is allowed, and so is moving it within its block and scope."""
        old, new = difference.old, difference.new
        name = self._required.get(old.start) if old else None
        if not old or not new or not name:
            return name
        stays = self._still_required.get(new.start) == name and self.origins.get(new.parent or new) is old.parent
        return None if stays and old.wording in new.wording else name


def is_whole(old: Rule | None, new: Rule | None) -> bool:
    """Whether it goes with all that stands under it: a list's new item does, and a value that changed its type."""
    if old and new:
        return not has_one_shape(old, new)
    rule = old or new
    return rule is not None and rule.kind == "entry"


def _swaps_rivals(old: Rule, new: Rule) -> bool:
    place = {rule.name: at for at, rule in enumerate(old.children)}
    rivals = rival_patterns(new.node) if new.node else ()
    return any(one in place and other in place and place[one] > place[other] for one, other in rivals)


def _is_changed(old: Rule | None, new: Rule) -> bool:
    if not old:
        return new.role != "scope" or not new.children
    if is_whole(old, new):
        return not (old.node and new.node) or old.node.meaning != new.node.meaning
    return old.wording != new.wording or old.kind != new.kind or (new.kind == "heading" and old.level != new.level)


def _scope_in_ids(rule: Rule) -> Scope:
    """Ledgers store ids, and format 2 makes them without a lead-in that stands in an item or ends in a comment."""
    outer = rule.ancestors()
    return tuple(
        one.label for one in outer if one.kind != "paragraph" or not (one.level or one.wording.endswith("-->"))
    )


def _wording(rule: Rule | None, with_children: bool) -> str:
    return "" if not rule else rule.whole_wording if with_children else rule.wording


def _shown(scope: Rule) -> str:
    """As it is spelled, on one line."""
    if scope.node or scope.kind == "heading":
        is_document = scope.node and scope.parent and not scope.parent.parent and not scope.name.startswith("[")
        return "" if is_document else scope.name.rpartition(" ")[2] if scope.kind == "entry" else scope.name
    return "front matter" if scope.kind == "front_matter" else scope.text.strip().partition("\n")[0]


def _reason(difference: Difference) -> str:
    if not difference.old:
        return "the base has no such rule in this scope"
    if not difference.new:
        return f"line {difference.old.start + 1} of the base is gone"
    return f"it is line {difference.old.start + 1} of the base, {'moved' if difference.is_placed else 'edited'}"
