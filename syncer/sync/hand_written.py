"""Join a hand-written document and the template's."""

from syncer.diff import words
from syncer.disk import File
from syncer.formats.markdown import Rule, front_matter_end, rules
from syncer.text import decode, lines

_FEWEST_WORDS = 3


def joined_with_template(path: str, ours: str, theirs: str, older: File) -> str:
    """The template's text, then the project's, less the rules that it had pasted from this or an `older` version."""
    known = {text for body in (theirs, decode(older.data, path).body) for _, text in _rules(path, body)}
    own = _rules(path, ours)
    pasted = [text in known and _stands_alone(rule, text) for rule, text in own]
    for index in reversed(range(len(own))):  # a heading or an item goes only if nothing stays under it
        rule, text = own[index]
        if rule.kind == "item" and own[index + 1 :] and own[index + 1][0].level > rule.level:
            pasted[index] &= all(pasted[index + 1 : _end(own, index)])
        elif rule.kind == "heading" and text in known:
            pasted[index] = all(pasted[index + 1 : _end(own, index)]) or (index == 0 and theirs.startswith(f"{text}\n"))
    dropped = {
        line for (rule, _), gone in zip(own, pasted, strict=True) if gone for line in range(rule.start, rule.end)
    }
    saved, top = lines(ours), front_matter_end(ours)
    for index, line in enumerate(saved):
        if index - 1 in dropped and not line.strip() and all(not s.strip() for s in _kept_above(saved, index, dropped)):
            dropped.add(index)
    rest = "".join(line for index, line in enumerate(saved) if index >= top and index not in dropped).lstrip("\n")
    return "".join(saved[:top]) + theirs + f"\n{rest}" * bool(rest)


def _kept_above(saved: list[str], index: int, dropped: set[int]) -> list[str]:
    return next(([saved[above]] for above in range(index - 1, -1, -1) if above not in dropped), [])


def _rules(path: str, text: str) -> list[tuple[Rule, str]]:
    saved = lines(text)
    return [(rule, "".join(saved[rule.start : rule.end]).strip()) for rule in rules(text, path)]


def _stands_alone(rule: Rule, text: str) -> bool:
    """Table rows, code and short lines mean something only where they stand."""
    if rule.kind == "html":
        return "wf:required" in text
    return rule.kind in ("item", "paragraph") and (len(words(text)) >= _FEWEST_WORDS or text.startswith("@"))


def _end(own: list[tuple[Rule, str]], index: int) -> int:
    """Where what stands under a heading or an item ends."""
    rule = own[index][0]

    def closes(later: Rule) -> bool:
        return later.level <= rule.level if later.kind == rule.kind else rule.kind == "item"

    return next((at for at in range(index + 1, len(own)) if closes(own[at][0])), len(own))
