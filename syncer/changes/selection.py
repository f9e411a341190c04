"""The base with some of the project's changes and no others, and the project's file without some."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from syncer.changes.comparison import Comparison, is_whole
from syncer.disk import File
from syncer.formats.document import Piece, Rule, ScopeError
from syncer.formats.documents import write_document
from syncer.formats.labels import Labels
from syncer.merge.pairing import keeps_meaning
from syncer.text import decode


def with_only(comparison: Comparison, ids: Collection[str], wordings: Mapping[str, str] | None = None) -> str:
    """In the base's formatting. A rule brings the scope that the base lacks. `wordings` replace some changes' text."""
    selection = _Selection(comparison, ids, wordings or {})
    selection.check()
    return selection.text()


def as_sent(comparison: Comparison, change_id: str, wording: str) -> Rule:
    """The rule that `backflow --edit` made of a change. What it needed went with it, so that is not checked."""
    with suppress(ScopeError):
        text = _Selection(comparison, [change_id], {change_id: wording}).text()
        sent = Comparison(comparison.path, comparison.base.text, text).differences.values()
        if rules := [difference.new for difference in sent if difference.new]:
            return rules[-1]
    return comparison.differences[change_id].rule


def with_changes(base: File, comparison: Comparison, ids: Collection[str]) -> File:
    """`with_only` for the base's file, to merge from. Where that fails, the plain base only gives more conflicts."""
    with suppress(ScopeError):
        if ids:
            return replace(base, data=decode(base.data, comparison.path).encode(with_only(comparison, ids)))
    return base


def scope_brought(comparison: Comparison, change_id: str) -> list[Rule]:
    """What the change stands under, and the base does not have."""
    new = comparison.differences[change_id].new
    return [outer for outer in new.ancestors() if outer not in comparison.origins] if new else []


class _Selection:
    def __init__(self, comparison: Comparison, ids: Collection[str], wordings: Mapping[str, str]) -> None:
        self._base, self._ours = comparison.base, comparison.ours
        self._origins, self._heirs = comparison.origins, comparison.heirs
        chosen = {name: comparison.differences[name] for name in ids}
        self._texts = {one.new: _typed(one.new, wordings.get(name)) for name, one in chosen.items() if one.new}
        self._placed = {one.new for one in chosen.values() if one.new and one.is_placed}
        self._placed.update(outer for name in chosen for outer in scope_brought(comparison, name))
        self._gone = {one.old for one in chosen.values() if one.old and (one.is_placed or not one.new)}
        self._left_out = {one.new for one in comparison.differences.values() if one.is_placed} - self._placed

    def text(self) -> str:
        return write_document(self.piece(self._base.root, self._ours.root), self._base, list(self._heirs.items()))

    def check(self) -> None:
        for rule in self._texts:
            self._check_scope(rule)
        if self._ours.form == "markdown":
            self._check_labels()

    def _check_scope(self, rule: Rule) -> None:
        for outer in rule.ancestors():
            origin = self._origins.get(outer)
            if origin and outer not in self._texts:
                is_moved = self._origins.get(outer.parent or outer) is not origin.parent
                if is_moved or not (self._keeps_name(origin, outer) if outer.node else keeps_meaning(origin, outer)):
                    raise ScopeError(f"it stands under line {outer.start + 1}, which you have reworded or moved")

    def _keeps_name(self, old: Rule, new: Rule) -> bool:
        """A list's item, such as a group of hooks, is named by one of its keys. If that changed, it must come too."""
        naming = new.name.partition(" ")[0]
        return old.name == new.name or any(key.name == naming and key in self._texts for key in new.children)

    def _check_labels(self) -> None:
        labels = Labels()
        for label in (label for rule in self._texts if rule in self._placed for label in labels.of(rule)):
            origin = self._origins.get(label)
            is_there = origin and keeps_meaning(origin, label) and label not in self._left_out
            if not is_there and label not in self._texts and label not in self._placed:
                raise ScopeError(f"it stands under line {label.start + 1}, which would stay here")

    def piece(self, old: Rule | None, new: Rule | None) -> Piece:
        chosen = self._texts.get(new) if new else None
        if chosen and is_whole(old, new):
            return Piece(replace(chosen, children=[]), old, new)
        rule = chosen or old or new
        assert rule
        if rule.node and not chosen and not old:  # a key is scope, and its comment is not
            rule = replace(rule, node=replace(rule.node, note="", trail=""))
        return Piece(rule, old, new, self._children(old, None if is_whole(old, new) else new))

    def _children(self, old: Rule | None, new: Rule | None) -> list[Piece]:
        kept = [piece for rule in (old.children if old else ()) if (piece := self._kept(rule))]
        places = {piece.other: at for at, piece in enumerate(kept) if piece.other not in self._left_out}
        arriving: list[list[Piece]] = [[] for _ in range(len(kept) + 1)]
        at = _below_title(kept)
        for rule in new.children if new else ():
            if rule in self._placed:
                place = _below_required(kept, at) if rule.kind == "heading" else at
                arriving[place].append(self.piece(self._origins.get(rule), rule))
            elif rule in places:
                at = places[rule] + 1
        return [piece for place, above in enumerate(arriving) for piece in (*above, *kept[place : place + 1])]

    def _kept(self, rule: Rule) -> Piece | None:
        heir = self._heirs.get(rule)
        if rule in self._gone and (heir or is_whole(rule, None)):
            return None
        piece = self.piece(rule, heir)
        if rule in self._gone and piece.children:
            raise ScopeError(f"it takes away what line {piece.children[0].rule.start + 1} of the base stands under")
        is_emptied = not heir and rule.role == "scope" and rule.children and not piece.children
        return None if rule in self._gone or is_emptied else piece


def _below_title(kept: list[Piece]) -> int:
    """Where the project's file has no title, its first rules still go below the base's."""
    titles = (at for at, piece in enumerate(kept) if piece.rule.role == "title" and not piece.other)
    return next(titles, -1) + 1


def _below_required(siblings: list[Piece], place: int) -> int:
    """Required sections at the top of a file stay there."""
    if any(piece.rule.role == "scope" and piece.rule.kind == "heading" for piece in siblings[:place]):
        return place
    while siblings[place + 1 :] and siblings[place].rule.role == "marker" and siblings[place].rule.level:
        place += 2
    return place


def _typed(rule: Rule, text: str | None) -> Rule:
    """The rule with text that a person gave for it, whose wording is not known."""
    if text is None:
        return rule
    if not rule.node:
        return replace(rule, text=text.strip("\n") + "\n", wording="")
    head = text.strip().removesuffix(",")
    return replace(rule, node=replace(rule.node, kind="value", head=head, note="", children=(), close="", trail=""))


def with_replacements(comparison: Comparison, replacements: Mapping[str, Rule | None]) -> str:
    """The project's file with other rules for those of some changes. One that goes takes along the scope it brought."""
    by_rule = {comparison.differences[name].new: rule for name, rule in replacements.items()}

    def piece(rule: Rule) -> Piece | None:
        children = [found for child in rule.children if (found := piece(child))]
        other = by_rule.get(rule, rule)
        is_emptied = rule.role == "scope" and rule.children and rule not in comparison.origins
        if not children and (other is None or is_emptied):
            return None
        written = rule if other is None or other is rule else replace(other, children=rule.children)
        return Piece(written, rule, None, children)

    root = piece(comparison.ours.root)
    assert root
    return write_document(root, comparison.ours, list(comparison.origins.items()))
