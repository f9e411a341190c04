"""The words of a proposal. They are made of the template's own names and source, and of guarded reasons."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, tee

from syncer import likeness
from syncer.forge.inert import code, fenced, inline, plain

_BODY_CHARACTERS = 55_000
_DIFF_CHARACTERS = 8_000
_LISTED = 20  # rules, and reasons, in a commit's message
_TITLE_CHARACTERS, _LINE_CHARACTERS = 72, 300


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


def _shortened(text: str, most: int) -> str:
    """To its first sentence, and then between words."""
    sentences = accumulate(likeness.sentences(text)) if len(text) > most else ()
    first = next((start for start in sentences if not start.endswith((";", "；"))), text)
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


def own_lines(diff: str) -> list[str]:
    return [line for line in diff.splitlines() if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))]


def _explained(entry: Explanation) -> list[str]:
    own = own_lines(entry.diff)
    diff = "\n".join(own)
    diff = diff if len(diff) <= _DIFF_CHARACTERS else f"{diff[:_DIFF_CHARACTERS]}\n..."
    why = f"Why: {inline(entry.reason[:2000])}" if entry.reason else "No reason was given."
    return [why, fenced(diff, "diff")] if own else [why]
