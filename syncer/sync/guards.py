"""Reasons for a pull not to go ahead."""

from collections.abc import Collection, Iterable

from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.merge.text import marker_lines
from syncer.sync.baseline import Baseline
from syncer.sync.outcome import Outcome
from syncer.text import decode_text, why_not_text

_SHOWN = 5


def unresolved_conflicts(baseline: Baseline) -> list[tuple[str, int]]:
    """Each of the template's files that has conflict markers, with the line of the first."""
    found = []
    for path, place in baseline.places.items():
        ours, base = baseline.ours(path), baseline.files[path]
        if (
            ours
            and ours.data.count(b"<<<<<<<") > base.data.count(b"<<<<<<<")
            and (text := decode_text(ours.data, place))
        ):
            found += [(place, line) for line in marker_lines(text.body)[:1]]
    return found


def refuse_unresolved_conflicts(baseline: Baseline, but: Collection[str] = ()) -> None:
    if found := [(path, line) for path, line in unresolved_conflicts(baseline) if path not in but]:
        raise SyncError(
            f"Unresolved conflict markers in {_some(f'{path}:{line}' for path, line in found)}.",
            "Settle them and remove the markers, or take the last pull back with `wf-sync undo`.",
        )


def refuse_hidden_text(outcomes: Iterable[Outcome]) -> None:
    from syncer.hazards.scan import hidden_text

    found = []
    for outcome in outcomes:
        if outcome.after is None or not outcome.writes:
            continue
        found += [f"the name {outcome.path!a} ({hazard.what})" for hazard in hidden_text(outcome.path)]
        is_plain = outcome.after.data.isascii() and not is_markdown(outcome.path)  # a script may hold colour codes
        if is_plain or why_not_text(outcome.after.data) == "binary":
            continue
        old, new = (_readable(file.data if file else b"") for file in (outcome.before, outcome.after))
        had, now = set(old.splitlines()), new.split("\n")
        incoming = (hazard for hazard in hidden_text(new) if now[hazard.line - 1].rstrip("\r") not in had)
        found += [f"{outcome.path}:{hazard.line} ({hazard.what})" for hazard in incoming]
    if found:
        is_bom = all(one.endswith("(U+FEFF))") for one in found)
        step = "Save the template's included files without a BOM." if is_bom else "Ask its maintainers why it is there."
        raise SyncError(
            f"The template brings text that a reviewer cannot see, and an agent would read: {_some(found)}.",
            f"{step} To take it anyway, add --allow-hidden-text.",
        )


def _readable(data: bytes) -> str:
    return data.decode("utf-16" if why_not_text(data) else "utf-8-sig", "replace")


def _some(items: Iterable[str]) -> str:
    found = list(items)
    return ", ".join(found[:_SHOWN]) + (f" and {len(found) - _SHOWN} more" if found[_SHOWN:] else "")
