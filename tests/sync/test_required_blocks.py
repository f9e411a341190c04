"""Required blocks from the template to `check`: dropped, altered, added to, waived."""

import pytest
from kit import add_after

BLOCK = """\
<!-- wf:required memory -->
## Memory

- Search before you design.
- Write each lesson down.
<!-- /wf:required -->
"""
RULES = f"# Rules\n\n{BLOCK}\n## Style\n\n- Keep it short.\n"


@pytest.fixture
def template(lab):
    return lab.template({"CLAUDE.md": RULES, ".gitattributes": "* text=auto eol=lf\n"})


def findings(project, exit):
    return [(one["rule"], one["path"], one["line"]) for one in project.json("check", exit=exit)["findings"]]


@pytest.mark.parametrize("dropped", [BLOCK + "\n", "<!-- /wf:required -->\n"])
def test_pull_restores_a_dropped_block_with_no_new_version(project, dropped):
    project.replace("CLAUDE.md", dropped, "")
    project.replace("CLAUDE.md", "short", "very short")
    assert findings(project, 1) == [("required-block", "CLAUDE.md", 3)]
    assert project.pull() == {"CLAUDE.md": "restored"}
    assert project.read("CLAUDE.md") == RULES.replace("short", "very short")
    assert findings(project, 0) == []


def test_pull_restores_a_dropped_block_in_its_new_wording(template, project):
    project.replace("CLAUDE.md", BLOCK + "\n", "")
    template.release({"CLAUDE.md": RULES.replace("design", "design anything")})
    project.pull()
    assert project.read("CLAUDE.md") == RULES.replace("design", "design anything")


def test_fix_restores_a_dropped_block_and_not_an_altered_one(project):
    project.replace("CLAUDE.md", BLOCK + "\n", "")
    project.wf("check", "--fix")
    assert project.read("CLAUDE.md") == RULES
    project.replace("CLAUDE.md", "each lesson", "some lessons")
    project.wf("check", "--fix", exit=1)
    assert "some lessons" in project.read("CLAUDE.md")


def test_an_altered_block_keeps_the_edit_and_fails_until_it_is_shared(project):
    project.replace("CLAUDE.md", "each lesson", "some lessons")
    project.pull()
    assert "some lessons" in project.read("CLAUDE.md")
    assert findings(project, 1) == [("required-block", "CLAUDE.md", 7)]
    project.tag("shared", "some lessons")
    assert findings(project, 0) == []
    assert project.json("status")["waivers"] == []


def test_a_waiver_needs_a_reason_and_is_listed(project):
    project.replace("CLAUDE.md", "- Write each lesson down.\n", "")
    project.wf("tag", "project", project.change("each lesson")["id"], exit=None)
    assert len(findings(project, 1)) == 1
    project.tag("project", "each lesson", why="Lessons go in the tracker")
    assert findings(project, 0) == []
    assert "memory in CLAUDE.md: Lessons go in the tracker" in project.wf("status").stdout
    project.pull()
    assert "each lesson" not in project.read("CLAUDE.md")


def test_adding_to_a_block_and_rewrapping_it_are_allowed(project):
    added = add_after(RULES, "design.", "- Ask a colleague too.")
    project.write({"CLAUDE.md": added.replace("each lesson down.", "each\n  lesson down. Date it.")})
    assert findings(project, 0) == []


def test_deleting_the_whole_file_fails(project):
    project.write({"CLAUDE.md": None})
    assert findings(project, 1) == [("required-block", "CLAUDE.md", 1)]


def test_without_the_template_a_dropped_block_is_still_found_and_the_gap_is_reported(template, project):
    project.replace(".copier-answers.yml", template.url, "https://templates.invalid/rules.git")
    project.commit()
    report = project.json("check")
    assert "not in the cache" in report["unchecked"][0]
    assert "wf-sync status" in report["next"]
    project.replace("CLAUDE.md", BLOCK, "See [this](gone.md).\n")
    assert findings(project, 1) == [("broken-link", "CLAUDE.md", 3), ("required-block", "CLAUDE.md", 3)]


def test_a_template_with_tasks_is_checked_without_running_them(lab):
    config = f"_subdirectory: template\n_tasks: ['echo > {lab.path}/ran']\n"
    template = lab.template({"CLAUDE.md": RULES, ".gitattributes": "* eol=lf\n"}, config, name="tasks")
    project = lab.project(template.url, options=["--skip-tasks"])
    project.replace("CLAUDE.md", "each lesson", "some lessons")
    assert findings(project, 1) == [("required-block", "CLAUDE.md", 7)]
    assert not (lab.path / "ran").exists()
