"""A hand-written file goes round the loop rule by rule, and what is private stays so."""

import pytest
from kit import GUIDE, add_after

PRIVATE, RULE = "- Brightside Bank pays late, so promise no date.", "- Run tests in a clean shell."
OWN = f"# Notes\n\n## Habits\n\nBefore a push:\n\n- Use the fast suite.\n\n## Customers\n\n{PRIVATE}\n"


@pytest.fixture
def adopted(lab, template):
    project = lab.inside("kestrel")
    project.git("init")
    project.write({"GUIDE.md": OWN})
    project.wf("adopt", template.url)
    project.commit()
    return project


def shared_by_path(template, project, *paths):
    """All that the template has received afterwards."""
    project.wf("tag", "shared", *paths or ["GUIDE.md"])
    project.wf("backflow", "--yes", exit=None)
    return template.received()


def test_what_was_there_at_adoption_is_summed_up_and_no_path_shares_it(template, adopted):
    shown = adopted.wf("status").stdout
    assert "4 changes were there at adoption" in shown and "Brightside" not in shown and "Nothing to do" in shown
    assert "Brightside" in adopted.wf("status", "--all").stdout and adopted.wf("hook", "start").stdout == ""
    adopted.write(
        {"GUIDE.md": add_after(adopted.read("GUIDE.md"), "the team.", PRIVATE).replace(f"\n{PRIVATE}\n\n", "\n", 1)}
    )
    assert "Brightside" not in shared_by_path(template, adopted)


def test_one_rule_goes_up_in_its_scope_and_comes_back_once(lab, template, adopted):
    other = lab.project(template.url, "heron")
    adopted.write({"GUIDE.md": add_after(adopted.read("GUIDE.md"), "fast suite.", RULE)})
    mine = adopted.read("GUIDE.md")
    received = shared_by_path(template, adopted)
    assert not any(word in received for word in ("Brightside", "fast suite", "Notes"))
    template.squash(adopted.change(RULE)["branch"])
    template.release()
    other.pull()
    assert f"## Habits\n\nBefore a push:\n\n{RULE}\n\n## Planning" in other.read("GUIDE.md")
    adopted.pull()
    assert adopted.read("GUIDE.md") == mine and all(change["adopted"] for change in adopted.changes())


def test_a_rule_under_a_private_line_does_not_bring_it_along(template, adopted):
    adopted.wf("tag", "project", "GUIDE.md")
    adopted.replace("GUIDE.md", PRIVATE, f"{PRIVATE}\n  {RULE}")
    adopted.tag("shared", RULE)
    (change,) = adopted.json("backflow", "--yes", exit=1)["changes"]
    assert "tagged project" in change["reason"] and "Brightside" not in template.received()


def test_the_preview_names_the_item_that_a_nested_rule_brings_along(adopted):
    adopted.replace("GUIDE.md", "fast suite.", f"fast suite.\n  {RULE}")
    adopted.tag("shared", RULE)
    (change,) = adopted.json("backflow", "--dry-run")["changes"]
    assert any("brings along" in note and "Use the fast suite." in note for note in change["notes"])


LATER = {
    "moved": {"GUIDE.md": add_after(GUIDE, "riskiest step.", PRIVATE)},
    "nested": {"GUIDE.md": f"{GUIDE}- Write years in full.\n  {PRIVATE}\n"},
    "copied": {"GUIDE.md": f"{add_after(GUIDE, 'riskiest step.', PRIVATE)}{PRIVATE}\n"},
    "reformatted": {"GUIDE.md": f"{GUIDE}\n1. Brightside Bank pays late,\n   so promise no date.\n"},
    "edited": {"GUIDE.md": f"{GUIDE}- Brightside pays very late, so never promise a firm date.\n"},
    "rewritten": {"GUIDE.md": f"{GUIDE}- Give Brightside no estimates at all.\n"},
    "split": {"GUIDE.md": f"{GUIDE}- Brightside Bank pays late.\n- Promise Brightside no date.\n"},
    "joined": {"GUIDE.md": GUIDE.replace("the team.", f"the team. {PRIVATE[2:]}")},
    "in a new file": {"GUIDE.md": GUIDE, "NOTES.md": f"# Notes\n\n- Water the plants.\n{PRIVATE}\n"},
}


@pytest.mark.parametrize("files", LATER.values(), ids=LATER)
def test_a_project_tag_holds(template, project, files):
    project.write({"GUIDE.md": f"{GUIDE}{PRIVATE}\n"})
    project.tag("project", "Brightside")
    project.write({**files, "GUIDE.md": add_after(files["GUIDE.md"], "before a push.", RULE)})
    received = shared_by_path(template, project, *files)
    assert "clean shell" in received and "Brightside" not in received


def test_only_its_own_id_shares_a_private_rule_again(template, project):
    project.write({"GUIDE.md": f"{GUIDE}- 发货前先给老客户打电话确认。\n"})
    project.tag("project", "发货")
    assert "发货" not in project.read(".wf-sync.yml")
    project.replace("GUIDE.md", "先给老客户", "务必先给客户")
    assert "发货" not in shared_by_path(template, project)
    project.tag("shared", "发货")
    assert "发货" in shared_by_path(template, project) and project.read(".wf-sync.yml").count("change:") == 1


@pytest.mark.parametrize(
    "opening", ["<!-- wf:projcet -->", "<!-- wf：project -->", "<!-- wf:project", "", "<!-- wf-project -->"]
)
def test_a_marker_that_cannot_be_read_stops_backflow(template, project, opening):
    project.write({"GUIDE.md": f"{GUIDE}{RULE}\n\n{opening}\n\n{PRIVATE}\n<!-- /wf:project -->\n"})
    project.wf("tag", "shared", "GUIDE.md")
    assert "marker" in project.wf("backflow", "--yes", exit=2).stderr and "Brightside" not in template.received()


def test_with_two_templates_in_one_file_each_gets_only_its_own(lab, template, project):
    team = lab.template({"GUIDE.md": "# Team\n\n## Review\n\n- Read the diff.\n"}, name="team")
    project.wf("adopt", team.url, "--answers-file", ".copier-answers.team.yml")
    assert project.changes() == []
    project.replace("GUIDE.md", "Read the diff.", "Read the diff.\n- Name the reviewer.")
    project.replace("GUIDE.md", "Tag the release.", "Tag the release twice.")
    received = shared_by_path(template, project)
    assert "twice" in received and not any(word in received for word in ("reviewer", "Review", "diff."))
    assert "reviewer" in team.received() and "Tag the" not in team.received()


def test_verbose_says_why_and_quotes_no_rule(template, project):
    project.write({"GUIDE.md": f"{GUIDE}{PRIVATE}\n"})
    template.release({"GUIDE.md": f"{GUIDE}{PRIVATE}\n".replace("- Tag the release.\n", "")})
    said = project.wf("status", "--verbose").stderr
    assert "the base has no such rule" in said and "stands once" in said and "the template removed it" in said
    assert "Brightside" not in said
