"""Make a project's rule files pass the checks of a release, without the rest of the project."""

from collections import defaultdict
from dataclasses import replace

from syncer.authoring.holding_back import without_lines
from syncer.authoring.rule_files import RuleFiles
from syncer.authoring.trial import as_folder
from syncer.check.accepted import ABOUT_A_LINE, mark
from syncer.check.finding import Finding
from syncer.check.links import Links
from syncer.check.run import check_folder
from syncer.formats.registry import is_markdown

# The project lives with these as they are, and no line is to blame.
_ACCEPTED = ("codex-size", "hidden-agents", "loaded-twice")
_ROUNDS = 4  # a line that goes may hold the heading that another links to


def make_releasable(rules: RuleFiles) -> list[str]:
    """Edits the files. Returns what a person should know, besides what is `left_out`."""
    notes = []
    with as_folder(rules.files) as folder:
        for path in [path for path in rules.files if is_markdown(path) and folder.place(path) == path]:
            if (document := folder.document(path)) and (body := Links(folder).unlinked(document)) != document.body:
                rules.files[path] = replace(rules.files[path], data=body.encode())
                notes.append(f"In {path}, the links to files that are not taken became plain text.")
    for _ in range(_ROUNDS):
        by_path: defaultdict[str, list[Finding]] = defaultdict(list)
        with as_folder(rules.files) as folder:
            for finding in check_folder(folder.root, rules.files.keys()):
                by_path[finding.path].append(finding)
        if not by_path:
            break
        for path, findings in by_path.items():
            notes += _mend(rules, path, findings)
    return list(dict.fromkeys(notes))


def _mend(rules: RuleFiles, path: str, findings: list[Finding]) -> list[str]:
    body = rules.files[path].data.decode()
    faults = {one.line: one for one in findings if one.rule not in _ACCEPTED}
    if not faults:
        rules.files[path] = replace(rules.files[path], data=_accepting(body, findings).encode())
        return [f"{path} accepts its `{one.rule}` findings with a comment." for one in findings]
    kinds = ", ".join(sorted({one.rule for one in faults.values()}))
    if (rest := without_lines(path, body, faults)) is None:
        del rules.files[path]
        rules.left_out[path] = f"it would fail a release ({kinds})"
    else:
        rules.files[path] = replace(rules.files[path], data=rest.encode())
        reason = f"{len(faults)} of its lines, which would fail a release ({kinds})"
        rules.left_out[path] = f"{rules.left_out[path]}; {reason}" if path in rules.left_out else f"only {reason}"
    return []


def _accepting(body: str, findings: list[Finding]) -> str:
    source = body.split("\n")
    for one in findings:
        if one.rule in ABOUT_A_LINE:
            source[one.line - 1] += f" {mark(one.rule)}"
    marks = [mark(rule) for rule in sorted({one.rule for one in findings}) if rule not in ABOUT_A_LINE]
    return "\n\n".join(["\n".join(source).rstrip("\n"), *marks]) + "\n"
