"""Take from a rule file the lines that must not enter a template, and keep the rest."""

import json
import re
from collections.abc import Collection
from contextlib import suppress

from syncer.formats.document import Rule
from syncer.formats.markdown import read_markdown
from syncer.formats.registry import format_of
from syncer.hazards import scan
from syncer.hazards.secrets import find_secrets
from syncer.text import lines

_JSON_TEXT_ENTRY = re.compile(r'\s*(?!"command")(?:"[^"]*":\s*)?"(?:\\.|[^"\\])*",?\s*')
_LAST_COMMA = re.compile(r",(?=\n\s*[\]}])")


def hazardous_lines(body: str, secret_answers: Collection[str]) -> dict[int, str]:
    """Counted from 1, each with what it holds."""
    found = {one.line: one.what for one in (*scan.hidden_text(body), *scan.home_paths(body), *scan.secrets(body))}
    for secret in find_secrets(body):  # a key has many lines, and a scan names only the first
        first, last = (body.count("\n", 0, at) + 1 for at in (secret.start, secret.end - 1))
        found |= dict.fromkeys(range(first + 1, last + 1), secret.what) if first in found else {}
    parts = [part for answer in secret_answers for part in answer.splitlines() if part.strip()]
    numbered = enumerate(lines(body), 1)
    return found | {at: "a secret answer" for at, line in numbered if any(part in line for part in parts)}


def without_lines(path: str, body: str, numbers: Collection[int]) -> str | None:
    """None if the rest would not work without them, as in a script. A rule goes whole: half may mean anything."""
    source, gone = lines(body), {number - 1 for number in numbers}
    if not gone:
        return body
    if format_of(path) == "markdown":
        rules = read_markdown(body, path).rules
        gone |= {at for rule in rules if _goes_whole(rule, gone) for at in range(rule.start, _end(rule))}
        # The blank line below a paragraph goes with it.
        gone |= {at + 1 for at in gone if at + 1 < len(source) and _is_between_blanks(source, at, gone)}
        return "".join(line for at, line in enumerate(source) if at not in gone)
    if format_of(path) == "json" and all(_JSON_TEXT_ENTRY.fullmatch(source[at]) for at in gone):
        rest = _LAST_COMMA.sub("", "".join(line for at, line in enumerate(source) if at not in gone))
        with suppress(ValueError):
            json.loads(rest)
            return rest
    return None


def _goes_whole(rule: Rule, gone: set[int]) -> bool:
    """The inner lines of a code block or of front matter stand by themselves."""
    held = (rule.start, rule.end - 1) if rule.kind in ("code", "front_matter") else range(rule.start, rule.end)
    return not gone.isdisjoint(held)


def _end(rule: Rule) -> int:
    return max(one.end for one in (rule, *rule.descendants()))


def _is_between_blanks(source: list[str], last: int, gone: set[int]) -> bool:
    if source[last + 1].strip():
        return False
    above = next((at for at in range(last, -1, -1) if at not in gone), None)
    return above is None or not source[above].strip()
