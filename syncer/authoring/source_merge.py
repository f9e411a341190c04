"""Merge a template's source by its rules, as a pull merges what the source renders."""

from collections import defaultdict

from jinja2 import Environment, TemplateSyntaxError

from syncer.backflow.translations import OWED, OWED_SIGN
from syncer.formats.registry import is_markdown
from syncer.merge.text import merge_text
from syncer.text import lines

Conditions = dict[str, set[tuple[str, ...]]]  # for each line, the `if`, `for` and `raw` tags that it stands under


def merge_source(name: str, base: str, ours: str, theirs: str, jinja: Environment | None) -> str | None:
    """None for a conflict. `name` is that of the rendered file; there is no `jinja` for a file that is only copied."""
    sides = base, ours, theirs
    # To Markdown, a line of Jinja would be more words of the rule above it. A comment stands by itself.
    statements = {line for side in sides for line in lines(side) if jinja and _is_statement(line, jinja)}
    disguises = {line: f"<!-- {line.rstrip()} -->\n" for line in statements} if is_markdown(name) else {}
    # The words of this comment would make any two rules that have it seem alike.
    owed = f"{jinja.comment_start_string} {OWED} {jinja.comment_end_string}" if jinja else OWED_SIGN
    merged = merge_text(name, *(_replaced(side, disguises).replace(owed, OWED_SIGN) for side in sides))
    text = _replaced(merged.text.replace(OWED_SIGN, owed), {disguise: line for line, disguise in disguises.items()})
    if merged.outcome == "conflict" or (jinja and not _keeps_conditions(text, sides, jinja)):
        return None
    return text


def _is_statement(line: str, jinja: Environment) -> bool:
    pairs = (jinja.block_start_string, jinja.block_end_string), (jinja.comment_start_string, jinja.comment_end_string)
    return any(line.strip().startswith(start) and line.strip().endswith(end) for start, end in pairs)


def _replaced(text: str, replacements: dict[str, str]) -> str:
    return "".join(replacements.get(line, line) for line in lines(text))


def _keeps_conditions(text: str, sides: tuple[str, str, str], jinja: Environment) -> bool:
    """Whether each line reaches the projects that one side meant it for, and no others."""
    try:
        jinja.parse(text)
        merged, base, ours, theirs = (_conditions(one, jinja) for one in (text, *sides))
    except TemplateSyntaxError:
        return False
    for line, found in merged.items():
        given = ours[line] | theirs[line]
        if given and not given - base[line] <= found <= given:  # none is given for a line that was blended
            return False
    return True


def _conditions(text: str, jinja: Environment) -> Conditions:
    after: dict[int, tuple[str, ...]] = {}
    opened: list[str] = []
    words: list[str] = []
    for number, token, value in jinja.lex(text):
        if token == "block_begin":
            words = []
        elif token in ("block_end", "raw_begin", "raw_end"):
            _enter({"raw_begin": ["raw"], "raw_end": ["endraw"]}.get(token, words), opened)
            after[number] = tuple(opened)
        elif token not in ("whitespace", "data"):
            words.append(value)
    found: Conditions = defaultdict(set)
    current: tuple[str, ...] = ()
    for number, line in enumerate(lines(text), 1):
        if line.strip():
            found[line.strip()].add(current)
        current = after.get(number, current)
    return found


def _enter(words: list[str], opened: list[str]) -> None:
    name = words[0] if words else ""
    if name in ("if", "for", "raw"):
        opened.append(" ".join(words))
    elif name in ("elif", "else") and opened:
        opened[-1] += f" / {' '.join(words)}"
    elif name in ("endif", "endfor", "endraw") and opened:
        opened.pop()
