"""The words of a proposal. They are made of the template's own names and source, and of guarded reasons."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from syncer.diff import unified
from syncer.disk import File
from syncer.forge.inert import code, fenced, inline, plain
from syncer.text import why_not_text

_BODY_CHARACTERS = 55_000
_DIFF_CHARACTERS = 8_000
_COMMIT_REASONS = 20


@dataclass(frozen=True)
class Explanation:
    reason: str
    sources: list[str]
    diff: str


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    commit: str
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


def compose(
    title: str,
    sources: Sequence[str],
    count: int,
    entries: Iterable[Explanation],
    owed: Mapping[str, list[str]],
    has_language_branch: bool,
    credit: str,
) -> Message:
    """`entries` are read only as far as the body has room."""
    names = list(dict.fromkeys(PurePosixPath(source.removesuffix(".jinja")).name for source in sources))
    plain_names = len(names) <= 2 and not any("{" in name or "%" in name for name in names)
    changes = "1 change" if count == 1 else f"{count} changes"
    title = plain(title or f"Share {changes}" + (f" to {' and '.join(names)}" if plain_names else ""))
    origin = f"the project {inline(credit)}" if credit else "a project made from this template"
    body = [f"{changes} from {origin}, each checked by rendering the template with that project's answers."]
    translations = sorted({other for others in owed.values() for other in others})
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
    listed = "".join(f"- {plain(reason)}\n" for reason in list(dict.fromkeys(filter(None, reasons)))[:_COMMIT_REASONS])
    commit = "\n".join(filter(None, [f"{title}\n", listed, credit and f"From: {plain(credit)}\n"]))
    return Message(title, "\n\n".join(body) + "\n", commit, translations)


def _explained(entry: Explanation) -> list[str]:
    own = [
        line
        for line in entry.diff.splitlines()
        if line.startswith(("+", "-")) and not line.startswith(("+++ ", "--- "))
    ]
    diff = "\n".join(own)
    diff = diff if len(diff) <= _DIFF_CHARACTERS else f"{diff[:_DIFF_CHARACTERS]}\n..."
    why = f"Why: {inline(entry.reason[:2000])}" if entry.reason else "No reason was given."
    return [why, fenced(diff, "diff")] if own else [why]
