"""A template whose files were saved with a BOM, CRLF and no final newline serves projects as a clean one does."""

import codecs
import json

import pytest
from kit import add_after

from syncer.authoring.new import RECORD_FILE

ROLES, HOME = "template/fragments/en/roles.md.jinja", "template/en/CLAUDE.md.jinja"
SKILL = ".claude/skills/record-lesson/SKILL.md"
ANSWERS = {"project_name": "kestrel", "topics": "[web]"}


def cleanly(data):
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").rstrip(b"\n") + b"\n"


def on_windows(data):
    return codecs.BOM_UTF8 + cleanly(data)[:-1].replace(b"\n", b"\r\n")


def release(template, saved):
    template.commit({path: saved(data) for path, data in template.files().items()})
    template.wf("template", "release", "--combinations", "1")


def lines_of(project):
    """Without what is only formatting: a BOM at the very start, and blank lines."""
    texts = {path: data.decode("utf-8-sig") for path, data in project.files().items() if "wf-sync" not in path}
    return {path: [line for line in text.split("\n") if line and "_commit" not in line] for path, text in texts.items()}


def test_sharing_accepting_upgrading_and_pulling(lab):
    lab.wf("template", "new", "rules")
    rules = lab.inside("rules")
    record = json.loads(rules.read(RECORD_FILE))
    for path, now, then in (ROLES, "may never arrive", "can get lost"), (HOME, "The one list", "The list"):
        record["sources"][path] = record["sources"][path].replace(now, then)
        rules.replace(path, now, then)
    rules.write({RECORD_FILE: json.dumps(record), ".gitattributes": None})  # or git would mend the line ends
    release(rules, cleanly)
    first, second = (lab.project(rules.path, name, **ANSWERS) for name in ("first", "second"))

    release(rules, on_windows)
    first.wf("share", "-m", "Seed the dice.", "--publish", "--yes")
    first.replace(SKILL, "\n## ", "\nKeep it short.\n\n## ")
    for project, rule in (first, "- Sign each entry."), (second, "- Be brief."):
        project.write({"CLAUDE.md": add_after(project.read("CLAUDE.md"), "can get lost.", rule)})
        project.wf("share", ".", "--yes")
    second.wf("share", "-m", "Pin each font.", "--for", "web", "--yes")
    rules.wf("template", "accept", "--all")
    rules.wf("template", "upgrade")
    assert all(text in rules.read(ROLES) for text in ("may never arrive", "Sign each entry", "Be brief"))
    release(rules, on_windows)

    copied = lab.project(rules.path, "copied", **ANSWERS)
    for project in (first, second, copied):
        assert "conflict" not in project.pull().values() and project.changes() == []
    release(rules, cleanly)
    clean = lab.project(rules.path, "clean", **ANSWERS)
    assert lines_of(first) == lines_of(second) == lines_of(copied) == lines_of(clean)
    assert all(text in clean.read("CLAUDE.md") for text in ("the dice", "each font")) and "short." in clean.read(SKILL)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("part.md", "- One.\n".encode("utf-16"), "as UTF-8"),
        ("part.md", "- One.\n".encode("utf-8-sig"), "BOM"),
        ("Part.md", b"- One.\n", "letter case"),
    ],
)
def test_a_release_of_another_template_names_the_fragment_that_is_saved_wrongly(lab, name, data, cause):
    template = lab.template({"CLAUDE.md.jinja": '# Rules\n\n{% include "parts/part.md" ignore missing %}'})
    template.commit({f"parts/{name}": data})
    (finding,) = template.json("template", "release", exit=1)["findings"]
    assert f"parts/{name}" in finding["path"] + finding["message"] and cause in finding["message"]
