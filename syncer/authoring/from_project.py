"""A template made from a project's rule files, mended so that it passes a release without the rest of the project."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from syncer.authoring.holding_back import without_lines
from syncer.authoring.loop import NAME, add_loop, as_sources, loop_part, pin_line_endings, rendered
from syncer.authoring.new import ATTRIBUTES, NewTemplate, create, refuse_if_used
from syncer.authoring.rule_files import STATE_FILES, RuleFiles, read_rule_files
from syncer.authoring.trial import as_folder
from syncer.changes.names import is_distinctive
from syncer.check.accepted import ABOUT_A_LINE, mark
from syncer.check.finding import Finding
from syncer.check.links import Links
from syncer.check.run import check_folder
from syncer.disk import File
from syncer.errors import SyncError
from syncer.formats.registry import is_markdown
from syncer.project.answers import read_answers
from syncer.project.root import answers_files
from syncer.sync.options import Options
from syncer.upstream.bundled import bundled_template

_LINKING = re.compile(r"[^.。\n]*\[([\w.-]+)\]\([^()]*\)[^.。\n]*[.。]")
_CONFIG = f"""\
_subdirectory: template
_preserve_symlinks: true

# These belong to the project from the moment they are created.
_skip_if_exists: [{", ".join(STATE_FILES)}]

_message_before_copy: |
  Does this project already have its own CLAUDE.md, AGENTS.md or other rule files?
  Copier would overwrite or skip them. Stop here and run `wf-sync adopt TEMPLATE`, which keeps every line.

{NAME}:
  type: str
  help: Project name
  default: "{{{{ _folder_name }}}}"
"""
# The project lives with these as they are, and no line is to blame.
_ACCEPTED = ("codex-size", "hidden-agents", "loaded-twice")
_ROUNDS = 4  # a line that goes may hold the heading that another links to


def from_project(folder: Path, project: Path, name: str | None, options: Options) -> NewTemplate:
    refuse_if_used(folder)
    root = project.resolve()
    rules = read_rule_files(root, options)
    if not rules.files.keys() - {ATTRIBUTES}:
        why = "".join(f" {path} is left out: {reason}." for path, reason in rules.left_out.items())
        raise SyncError(
            f"{project} has no rule file to take, such as CLAUDE.md, AGENTS.md or one under .claude/.{why}",
            "Name the project's top folder, or leave out --from to start from the bundled template.",
        )
    is_replaced = bool(name) or is_distinctive(_name_of(root))
    name = name or _name_of(root)
    taken = sorted(rules.files)
    answers, home = add_loop(rules.files)
    if own_state := [path for path in STATE_FILES if path in rules.left_out]:
        bundled = rendered({**answers, "gates": True})
        rules.files.update({path: _blank(bundled[path], rules.files) for path in own_state})
    pin_line_endings(rules.files, answers)
    notes = _make_releasable(rules)
    answers_source = File((bundled_template() / "template/common/answers.yml.jinja").read_bytes())
    sources = as_sources(rules.files, name if is_replaced else None)
    sources |= {"copier.yml": File(_CONFIG.encode()), "template/{{ _copier_conf.answers_file }}.jinja": answers_source}
    create(folder, sources, loop_part(answers, home))
    notes.append(f"It has the hooks, the record-lesson skill, and the memory-first block in {home}.")
    if is_replaced:
        notes.append(f"The name {name} became {{{{ {NAME} }}}}.")
    else:
        notes.append(
            f"The name {name} is a common word, so it stays as it is. With --name, it is replaced all the same."
        )
    return NewTemplate(folder, [path for path in taken if path in rules.files], rules.left_out, notes)


def _name_of(root: Path) -> str:
    answers = (read_answers(root, file).values.get(NAME) for file in answers_files(root))
    return next((answer for answer in answers if answer and isinstance(answer, str)), root.name)


def _blank(bundled: File, taken: Mapping[str, File]) -> File:
    """Without the sentences that link to a document which this template will not have."""
    return File(_LINKING.sub(lambda found: found[0] if found[1] in taken else "", bundled.data.decode()).encode())


def _make_releasable(rules: RuleFiles) -> list[str]:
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
