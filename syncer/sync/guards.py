"""Reasons for a pull or a proposal not to go ahead."""

from collections.abc import Collection, Iterable

from syncer.agents import MAIN_FILES
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.merge.result import OURS_MARKER
from syncer.merge.text import marker_lines
from syncer.project.draft import Draft
from syncer.sync.baseline import Baseline
from syncer.sync.outcome import Outcome
from syncer.text import decode_text, first_few, is_utf16, utf8_share, why_not_text

_READABLE_SHARE = 0.9  # a stray line in another encoding merges, and stays as it is


def unresolved_conflicts(baseline: Baseline) -> list[tuple[str, int]]:
    """Each of the template's files that has conflict markers, with the line of the first."""
    found = []
    for path, place in baseline.places.items():
        ours, base = baseline.ours(path), baseline.files[path]
        if (
            ours
            and ours.data != base.data
            and ours.data.count(b"<<<<<<<") > base.data.count(b"<<<<<<<")
            and (text := decode_text(ours.data, place))
        ):
            found += [(place, line) for line in marker_lines(text.body)[:1]]
    return found


def refuse_unresolved_conflicts(baseline: Baseline, but: Collection[str] = ()) -> None:
    if found := [(path, line) for path, line in unresolved_conflicts(baseline) if path not in but]:
        files = filter(None, (baseline.draft.read(path) for path, _ in found))
        is_from_a_pull = all(OURS_MARKER.strip().encode() in file.data for file in files)
        way_back = ", or take the last pull back with `wf-sync undo`" if is_from_a_pull else ""
        raise SyncError(
            f"Unresolved conflict markers in {first_few(f'{path}:{line}' for path, line in found)}.",
            f"Settle them and remove the markers{way_back}.",
        )


def unreadable_documents(baseline: Baseline) -> dict[str, str]:
    """For each of the template's documents that the project has saved as something other than text, a sentence."""
    files = ((path, baseline.ours(path)) for path in baseline.places)
    return {
        path: f"{baseline.places[path]} is {cause}, so neither wf-sync nor an agent can read its rules."
        for path, ours in files
        if ours and (cause := why_not_text(ours.data)) and is_markdown(path)
        if not why_not_text(baseline.files[path].data)
    }


def refuse_unreadable_documents(baseline: Baseline) -> None:
    """Those that hold shared rules, or are an agent's main file: sending the rest would pass for sending all."""
    needed = {*MAIN_FILES, *(tagged.path for tagged in baseline.project.ledger.tags() if tagged.tag == "shared")}
    for path, problem in unreadable_documents(baseline).items():
        if path in needed:
            raise SyncError(problem, "Mend that, then run again.")


def refuse_misfit_main_files(draft: Draft, paths: Collection[str]) -> None:
    """At adoption. Taken as they are, the template's rules would never be joined to the project's."""
    for path in (name for name in MAIN_FILES if name in paths):
        if twin := draft.other_spelling(path):
            raise SyncError(f"On Linux, agents read {path} and not {twin}.", f"Run `git mv {twin} {path}` first.")
        data = file.data if (place := draft.locate(path)) and (file := draft.read(place)) else b""
        is_utf8 = utf8_share(data) >= _READABLE_SHARE
        if cause := why_not_text(data) or (None if is_utf8 else "in another encoding than UTF-8 (save it as that)"):
            raise SyncError(f"{path} is {cause}.", "Mend that, then run again.")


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
        if hazards := hidden_text(new := _readable(outcome.after.data)):
            had, now = set(_readable(outcome.before.data if outcome.before else b"").splitlines()), new.split("\n")
            incoming = (hazard for hazard in hazards if now[hazard.line - 1].rstrip("\r") not in had)
            found += [f"{outcome.path}:{hazard.line} ({hazard.what})" for hazard in incoming]
    if found:
        is_bom = all(one.endswith("(U+FEFF))") for one in found)
        step = "Save the template's included files without a BOM." if is_bom else "Ask its maintainers why it is there."
        raise SyncError(
            f"The template brings text that a reviewer cannot see, and an agent would read: {first_few(found)}.",
            f"{step} To take it anyway, add --allow-hidden-text.",
        )


def _readable(data: bytes) -> str:
    return data.decode("utf-16" if is_utf16(data) else "utf-8-sig", "replace")
