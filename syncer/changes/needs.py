"""Which changes would say something else in the template without some others."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from syncer.changes.change import Change
from syncer.changes.comparison import Comparison, Difference
from syncer.formats.data_records import differ_in_subject, essential_keys, outer_tables
from syncer.formats.document import Document, Rule
from syncer.formats.labels import conditions_of, is_condition, is_wider


class Needs:
    """By the ids of one file's changes."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._differences = comparison, comparison.differences
        self._direct: defaultdict[str, list[str]] = defaultdict(list)
        if comparison.ours.form == "markdown":
            self._add_conditions()
        elif comparison.ours.root.node:
            self._add_records()

    def of(self, change_id: str) -> list[Change]:
        """Also what those need in turn."""
        found = {change_id}
        while more := {name for one in found for name in self._direct[one]} - found:
            found |= more
        return [change for change in self._comparison.changes if change.id in found and change.id != change_id]

    def _add_conditions(self) -> None:
        """What the project wrote, it wrote for the files that its own front matter names."""
        old, new = (
            defaultdict(frozenset, conditions_of(one)) for one in (self._comparison.base, self._comparison.ours)
        )
        keys = {name: one.rule.name for name, one in self._differences.items() if is_condition(one.rule)}
        changed = [name for name, key in keys.items() if old[key] != new[key] and not is_wider(key, old[key], new[key])]
        for name, one in self._differences.items() if changed else ():
            if name in changed or (one.new and one.new.kind != "key" and one.new.role != "title"):
                self._direct[name] += changed

    def _add_records(self) -> None:
        """No field goes without its new subject, and no new subject without what became of the old fields."""
        for (old, new), fields in self._changed_fields().items():
            was, now = (record.node if record else None for record in (old, new))
            if was and now and not differ_in_subject(was, now):
                continue
            keys = essential_keys(was) | essential_keys(now)
            essential = [name for name, key in fields.items() if key in keys]
            altered = [name for name in fields if self._differences[name].old]
            for name, key in fields.items():
                needed = essential + altered if key in keys else essential
                self._direct[name] += [other for other in needed if fields[other] != key]

    def _changed_fields(self) -> dict[tuple[Rule | None, Rule | None], dict[str, str]]:
        """For each mapping as the two versions have it, the changes in it, each with the key that it stands under."""
        comparison = self._comparison
        tables = {is_new: _tables(comparison.ours if is_new else comparison.base) for is_new in (False, True)}
        found: defaultdict[tuple[Rule | None, Rule | None], dict[str, str]] = defaultdict(dict)
        for name, one in self._differences.items():
            for outer, field in _mappings_around(one, tables[bool(one.new)]):
                versions = (comparison.origins.get(outer), outer) if one.new else (outer, comparison.heirs.get(outer))
                found[versions][name] = field.name
        return found


def _tables(document: Document) -> dict[str, Rule]:
    return {rule.name: rule for rule in document.root.children}


def _mappings_around(difference: Difference, tables: dict[str, Rule]) -> Iterator[tuple[Rule, Rule]]:
    """Each with its field that holds the change."""
    path = [*difference.rule.ancestors(), difference.rule]
    yield from pairwise(path)
    yield from ((tables[key], path[0]) for key in (outer_tables(path[0].node) if path[0].node else ()) if key in tables)
