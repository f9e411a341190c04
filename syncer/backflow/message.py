"""The words of a proposal. They are made of the template's own names and source, and of guarded reasons."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, tee

from syncer import likeness
from syncer.backflow.sections import words_of
from syncer.backflow.translations import plain_name
from syncer.changes.change import Change
from syncer.diff import unified
from syncer.disk import File
from syncer.forge.inert import code, fenced, inline, plain
from syncer.formats.registry import is_markdown
from syncer.text import why_not_text

_BODY_CHARACTERS = 55_000
_DIFF_CHARACTERS = 8_000
_LISTED = 20  # rules, and reasons, in a commit's message
_TITLE_CHARACTERS, _LINE_CHARACTERS = 72, 300
_DEEDS = {"new": "Add", "deleted": "Delete", "rewritten": "Rewrite", "replaced": "Replace"}
_LOGIC = re.compile(r"\{%.{0,300}?%\}|\{#.{0,300}?#\}")


@dataclass(frozen=True)
class Explanation:
    summary: str
    reason: str
    sources: list[str]
    diff: str


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    commit: str
    summaries: list[str]  # a line for each change
    translations: list[str]  # the sources that are owed one


def source_diff(files: Mapping[str, File | None], original: Callable[[str], File | None]) -> str:
    """A source that only gained the template suffix is shown as one file."""
    gone = [source for source, file in files.items() if file is None]
    renamed = {new: old for old in gone for new in files if new != old and new.startswith(old) and not original(new)}
    diffs = []
    for source in sorted(files.keys() - set(renamed.values())):
        sides = original(renamed.get(source, source)), files[source]
        if any(file and why_not_text(file.data) for file in sides):
            diffs.append(f"Binary file {source} differs\n")
            continue
        old, new = (file.data.decode("utf-8", "replace").replace("\r\n", "\n") if file else None for file in sides)
        diffs.append(unified(source, old, new).replace(f"--- a/{source}", f"--- a/{renamed.get(source, source)}", 1))
    return "".join(diffs)


def summary(change: Change, general: str, sources: Sequence[str], diff: str) -> str:
    """What a change is, in one line. `general` is its text with variables for answers.

    Only a new rule leaves as a whole. Any other is told from its source, which has no answer's value in it.
    """
    if change.kind == "edit" and is_markdown(change.path) and not change.removed:
        return _one_line(general)
    name = ", ".join(dict.fromkeys(map(plain_name, sources))) or "the template"
    if change.kind != "edit":
        return f"{_DEEDS[change.kind]} {name}"
    added, removed = ([line[1:] for line in _own_lines(diff) if line[0] == sign] for sign in "+-")
    fresh = [line for line in added if line.rstrip(",") not in removed] if change.added else removed
    said = next(filter(likeness.words, (_one_line(_LOGIC.sub("", line)) for line in fresh)), "")
    deed = "Remove from" if not change.added else "Add to" if not change.removed else "Change in"
    return f"{deed} {name}: {said}" if said else f"Change {name}"


def _one_line(text: str) -> str:
    return " ".join(words_of(text).split())


def _shortened(text: str, most: int) -> str:
    """To its first sentence, and then between words."""
    first = likeness.sentences(text)[0] if len(text) > most else text
    if len(first) <= most:
        return first
    cut = first[: most - 1]
    return (cut.rpartition(" ")[0] if " " in cut[most // 2 :] else cut).rstrip(",;:，、") + "…"


def compose(
    title: str,
    count: int,
    explained: Iterable[Explanation],
    translations: Sequence[str],
    has_language_branch: bool,
    credit: str,
) -> Message:
    """`explained` is read only as far as the body has room. `translations` are the sources that are owed one."""
    first, entries = tee(explained)
    summaries = list(dict.fromkeys(plain(_shortened(one.summary, _LINE_CHARACTERS)) for one in islice(first, _LISTED)))
    summaries += [f"And {count - _LISTED} more"] if count > _LISTED else []
    more = f" (and {count - 1} more)" if count > 1 else ""
    title = plain(title) or _shortened(next(iter(summaries), ""), _TITLE_CHARACTERS - len(more)) + more
    changes = "1 change" if count == 1 else f"{count} changes"
    origin = f"the project {inline(credit)}" if credit else "a project made from this template"
    body = [f"{changes} from {origin}, each checked by rendering the template with that project's answers."]
    if translations:
        body.append(f"**A translation is owed** in {', '.join(map(code, translations[:30]))}.")
    elif has_language_branch:
        body.append("**A translation is owed**: an edited source has branches for other languages.")
    reasons, shown, size = [], set(), 0
    for number, entry in enumerate(entries, 1):
        reasons.append(entry.reason)
        if (entry.diff or entry.reason) not in shown:
            shown.add(entry.diff or entry.reason)
            body += [f"### {', '.join(map(code, entry.sources)) or 'Further change'}", *_explained(entry)]
            size += sum(map(len, body[-3:]))
        if size > _BODY_CHARACTERS and number < count:
            body.append(f"{count - number} more are in the branch's diff.")
            break
    commit = _commit_message(title, [line for line in summaries if line != title or count > 1], reasons, credit)
    return Message(title, "\n\n".join(body) + "\n", commit, summaries, list(translations))


def _commit_message(title: str, rules: list[str], reasons: list[str], credit: str) -> str:
    whys = list(dict.fromkeys(map(plain, filter(None, reasons))))[:_LISTED]
    parts = [
        f"{title}\n",
        "".join(f"- {rule}\n" for rule in rules),
        "".join(f"Why: {why}\n" for why in whys),
        f"From: {plain(credit)}\n" if credit else "",
    ]
    return "\n".join(filter(None, parts))


def _own_lines(diff: str) -> list[str]:
    return [line for line in diff.splitlines() if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))]


def _explained(entry: Explanation) -> list[str]:
    own = _own_lines(entry.diff)
    diff = "\n".join(own)
    diff = diff if len(diff) <= _DIFF_CHARACTERS else f"{diff[:_DIFF_CHARACTERS]}\n..."
    why = f"Why: {inline(entry.reason[:2000])}" if entry.reason else "No reason was given."
    return [why, fenced(diff, "diff")] if own else [why]
