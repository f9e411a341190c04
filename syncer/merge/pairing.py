"""Which rule of one version of a file is which rule of another."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from itertools import product

from syncer import likeness
from syncer.diff import hunks, unchanged
from syncer.formats.document import Document, Rule
from syncer.formats.markdown import is_lead_in
from syncer.formats.wording import cells_of
from syncer.merge.order import by_place
from syncer.text import ends_in_colon

_DISTINCTIVE = 3  # with fewer words, the same wording at another place is as likely chance as a move
_MOST_COMPARISONS = 400
_PROSE = ("paragraph", "item")


def pair(old: Document, new: Document) -> dict[Rule, Rule]:
    """For each rule of `new` that is one of `old`, be it edited or moved, that rule. The roots are a pair too."""
    pairing = _Pairing(old.form == "code")
    pairing.link(old.root, new.root)
    if old.form == "markdown":
        pairing.link_moved(old, new)
    pairing.link_edited()
    if old.form == "markdown":
        pairing.link_moved_and_edited(old, new)
        pairing.link_edited()
    return pairing.origins


def has_one_shape(old: Rule, new: Rule) -> bool:
    """Whether what stands under the two can be compared: a list that became a word is edited as a whole."""
    if not old.node or not new.node:
        return True
    are_alike = old.node.bracketed == new.node.bracketed or not old.children or not new.children
    return old.node.kind == new.node.kind and old.role == new.role and are_alike


class _Pairing:
    def __init__(self, by_name_only: bool) -> None:
        self.origins: dict[Rule, Rule] = {}
        self._taken: set[Rule] = set()
        self._with_leftovers: deque[tuple[Rule, Rule]] = deque()
        self._by_name_only = by_name_only

    def _free(self, rules: Iterable[Rule]) -> list[Rule]:
        return [rule for rule in rules if rule not in self.origins and rule not in self._taken]

    def link(self, old: Rule, new: Rule) -> None:
        """Pair the two, and then what is plainly the same under them."""
        self.origins[new] = old
        self._taken.add(old)
        if not old.children or not new.children or not has_one_shape(old, new):
            return
        steps = (self._link_same, self._link_by_name, self._link_by_content)
        for step in (self._link_by_name,) if self._by_name_only else steps:
            gone, come = self._free(old.children), self._free(new.children)
            if not gone or not come:
                return
            step(gone, come)
        if not self._by_name_only:
            self._with_leftovers.append((old, new))

    def _link_same(self, gone: list[Rule], come: list[Rule]) -> None:
        """Where rules repeat, order and what stands under them tell them apart."""
        repeats = any(len({rule.key for rule in side}) < len(side) for side in (gone, come))
        if repeats or any(rule.kind == "entry" and rule.children for rule in gone):
            old, new = ([f"{rule.kind} {rule.whole_wording}" for rule in side] for side in (gone, come))
            for at, new_at in unchanged(hunks(old, new), len(old)):
                self.link(gone[at], come[new_at])
            self._link_by(lambda rule: (rule.kind, rule.whole_wording), gone, come)
            self._link_by_content(self._free(gone), self._free(come))
        self._link_by(lambda rule: None if rule.kind == "entry" and rule.children else rule.key, gone, come)

    def _link_by(self, mark: Callable[[Rule], Hashable], gone: list[Rule], come: list[Rule]) -> None:
        waiting: defaultdict[Hashable, deque[Rule]] = defaultdict(deque)
        for rule in self._free(gone):
            waiting[mark(rule)].append(rule)
        waiting.pop(None, None)
        for rule in self._free(come):
            if twins := waiting.get(mark(rule)):
                self.link(twins.popleft(), rule)

    def _link_by_name(self, gone: list[Rule], come: list[Rule]) -> None:
        def name(rule: Rule) -> Hashable:
            return "title" if rule.role == "title" else (rule.kind, rule.name) if rule.name else None

        counts = Counter(map(name, gone)) | Counter(map(name, come))
        self._link_by(lambda rule: name(rule) if counts[name(rule)] == 1 else None, gone, come)

    def _link_by_content(self, gone: list[Rule], come: list[Rule]) -> None:
        """A heading or lead-in that was renamed still has most of its rules."""
        holders = {inner.key: rule for rule in gone if rule.kind != "key" for inner in rule.descendants()}
        for rule in come:
            votes = Counter(holders[inner.key] for inner in rule.descendants() if inner.key in holders)
            for old, count in votes.most_common(1):
                is_most = 2 * count >= sum(1 for _ in old.descendants())
                is_inside = any(inner.key == old.key for inner in rule.descendants())
                if is_most and old.kind == rule.kind and old not in self._taken and not is_inside:
                    self.link(old, rule)

    def link_moved(self, old: Document, new: Document) -> None:
        gone, come = self._free(old.rules), self._free(new.rules)
        counts = Counter(rule.key for rule in gone) | Counter(rule.key for rule in come)
        single = {rule.key: rule for rule in gone if counts[rule.key] == 1}
        for rule in come:
            twin = single.get(rule.key)
            if twin and rule not in self.origins and twin not in self._taken and _is_a_move(twin, rule):
                self.link(twin, rule)

    def link_edited(self) -> None:
        """Among the rules that came and went at one place."""
        while self._with_leftovers:
            old, new = self._with_leftovers.popleft()
            gone = by_place(old.children, self._taken.__contains__)
            for above, come in by_place(new.children, self.origins.__contains__).items():
                self._link_alike(gone[above and self.origins[above]], come)

    def _link_alike(self, gone: list[Rule], come: list[Rule]) -> None:
        candidates: Iterable[tuple[Rule, Rule]] = product(gone, come)
        if len(gone) * len(come) > _MOST_COMPARISONS:
            index = likeness.Index((rule.wording, rule) for rule in gone)
            candidates = ((old, rule) for rule in come for _, old in index.nearest(rule.wording)[:3])
        scored = [(_alike(old, rule), old, rule) for old, rule in candidates if _can_be_one(old, rule)]
        for score, old, rule in sorted(scored, key=lambda entry: -entry[0]):
            if score >= likeness.EDITED and old not in self._taken and rule not in self.origins:
                self.link(old, rule)
        gone, come = self._free(gone), self._free(come)
        if len(gone) == len(come) == 1 and _replaces(gone[0], come[0]):
            self.link(gone[0], come[0])

    def link_moved_and_edited(self, old: Document, new: Document) -> None:
        gone, come = ([rule for rule in self._free(side.rules) if rule.kind in _PROSE] for side in (old, new))
        index = likeness.Index((rule.wording, rule) for rule in (gone if come else ()))
        for rule in come if gone else ():
            for score, twin in index.nearest(rule.wording)[:1]:
                is_free = rule not in self.origins and twin not in self._taken
                if is_free and score >= likeness.EDITED_AND_MOVED and _is_a_move(twin, rule):
                    self.link(twin, rule)


def _is_a_move(old: Rule, new: Rule) -> bool:
    if old.role == "scope":
        return _alike(old, new) >= likeness.EDITED and bool(old.children and new.children)
    return bool(old.owner) or old.role == "marker" or is_distinctive(old)


def is_distinctive(rule: Rule) -> bool:
    return len(likeness.words(rule.wording)) >= _DISTINCTIVE


def _can_be_one(old: Rule, new: Rule) -> bool:
    """A key is its name, and a block its owner's."""
    is_same_kind = old.kind == new.kind != "key" or {old.kind, new.kind} == {*_PROSE}
    return is_same_kind and (old.role, old.owner) == (new.role, new.owner) and old.role != "marker"


def _alike(old: Rule, new: Rule) -> float:
    """Words that were only added, or only taken out, count little."""
    one, other = (rule.whole_wording if rule.role == "scope" or rule.node else rule.wording for rule in (old, new))
    contained = max(likeness.share_of(one, other), likeness.share_of(other, one))
    return (likeness.similarity(one, other) + contained) / 2


def _replaces(old: Rule, new: Rule) -> bool:
    """Whether the one rule that came is a rewording of the one that went."""
    is_whole = old.kind in ("code", "html", "quote") or (
        old.role == "scope" and (old.kind == "row" or not (old.children or new.children))
    )
    return _can_be_one(old, new) and (is_whole or _alike(old, new) >= likeness.REPLACED_IN_PLACE)


def keeps_meaning(old: Rule, new: Rule) -> bool:
    """Whether what stood under the one wording would mean the same under the other."""
    if old.label == new.label:
        return True
    if old.kind == new.kind == "row":
        was, now = (cells_of(head.text.partition("\n")[0].casefold()) for head in (old, new))
        return len(was) == len(now) and all(map(likeness.says_the_same, was, now))
    has_colon = any(ends_in_colon(rule.wording) for rule in (old, new))
    if old.kind == new.kind == "item" and not has_colon:
        # It is a rule of its own, and what stands under it only adds to it.
        is_alike = _alike(old, new) >= likeness.NEARLY_THE_SAME
        return is_alike and likeness.stance(old.wording) == likeness.stance(new.wording)
    return is_lead_in(old) == is_lead_in(new) and likeness.says_the_same(old.wording, new.wording)
