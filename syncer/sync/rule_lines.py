"""The rules that a pull brought and took away, in their own words: masked, and short enough for a screen or a hook."""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from textwrap import dedent

from syncer.disk import File
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.sync.outcome import Outcome
from syncer.text import text_of

_CHARACTERS = 4000
_RULE_CHARACTERS = 800
_PLACE_CHARACTERS = 200
_COMPARED_BYTES = 100_000  # comparing more would slow a large pull


def rule_lines(files: Iterable[Outcome]) -> Iterator[str]:
    """Each file and scope, then its rules, indented and signed. Files past the bound are not even compared."""
    room, last_place = _CHARACTERS, ""
    seen = set()
    written = [one for one in files if one.writes and one.action != "conflict" and is_markdown(one.path)]
    before_each = accumulate((len((one.after or one.before or File(b"")).data) for one in written), initial=0)
    compared = [one for one, size in zip(written, before_each, strict=False) if size < _COMPARED_BYTES]
    for path, scope, sign, text in (entry for outcome in compared for entry in _rules_of(outcome)):
        if (scope, sign, text) in seen:  # CLAUDE.md and AGENTS.md often say the same
            continue
        seen.add((scope, sign, text))
        place = _shown(" > ".join((path, *scope)), _PLACE_CHARACTERS).replace("\n", " ")
        rule = f"  {sign} " + _shown(text, _RULE_CHARACTERS).replace("\n", "\n    ")
        lines = [rule] if place == last_place else [f"{place}:", rule]
        room, last_place = room - sum(map(len, lines)), place
        if room < 0:
            break
        yield from lines
    if room < 0 or len(compared) < len(written):
        yield "There are more: `git diff` shows them all."


def _rules_of(outcome: Outcome) -> Iterator[tuple[str, tuple[str, ...], str, str]]:
    from syncer.changes.comparison import Comparison

    try:
        old, new = (text_of(file, outcome.path) or "" for file in (outcome.before, outcome.after))
        comparison = Comparison(outcome.path, old, new)
    except SyncError:  # past a limit, and the pull itself is done
        return
    for change in comparison.changes:
        difference = comparison.differences[change.id]
        if difference.rule.role == "marker":
            continue
        sides = {">": change.added} if change.is_move else {"-": change.removed, "+": change.added}
        for sign, text in sides.items():
            if text.strip():
                yield outcome.path, change.scope, sign, dedent(text).strip().removeprefix("- ").removeprefix("* ")


def _shown(text: str, most: int) -> str:
    from syncer.hazards.secrets import masked

    text = masked(text)
    return text if len(text) <= most else f"{text[:most]}… (cut short: read the file)"
