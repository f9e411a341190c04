"""A hand-written file goes round the loop rule by rule, and what is private stays so."""

import pytest
from kit import GUIDE, add_after

PRIVATE, RULE = "- Brightside Bank pays late, so promise no date.", "- Run tests in a clean shell."
OWN = f"# Notes\n\n## Habits\n\nBefore a push:\n\n- Use the fast suite.\n\n## Customers\n\n{PRIVATE}\n"


@pytest.fixture
def template(lab):
    return lab.template({"CLAUDE.md": GUIDE})


@pytest.fixture
def adopted(lab, template):
    project = lab.inside("kestrel")
    project.git("init")
    project.write({"CLAUDE.md": OWN})
    project.wf("adopt", template.url)
    project.commit()
    return project


def shared_by_path(template, project, *paths):
    """All that the template has received afterwards."""
    project.wf("tag", "shared", *paths or ["CLAUDE.md"])
    project.wf("backflow", "--yes", exit=None)
    return template.received()


def test_what_was_there_at_adoption_is_summed_up_and_no_path_shares_it(template, adopted):
    shown = adopted.wf("status").stdout
    assert "3 changes were there at adoption" in shown and "Brightside" not in shown and "Nothing to do" in shown
    assert "Brightside" in adopted.wf("status", "--all").stdout and adopted.wf("hook", "start").stdout == ""
    adopted.write(
        {"CLAUDE.md": add_after(adopted.read("CLAUDE.md"), "the team.", PRIVATE).replace(f"\n{PRIVATE}\n\n", "\n", 1)}
    )
    assert "Brightside" not in shared_by_path(template, adopted)


def test_one_rule_goes_up_in_its_scope_and_comes_back_once(lab, template, adopted):
    other = lab.project(template.url, "heron")
    adopted.write({"CLAUDE.md": add_after(adopted.read("CLAUDE.md"), "fast suite.", RULE)})
    mine = adopted.read("CLAUDE.md")
    received = shared_by_path(template, adopted)
    assert not any(word in received for word in ("Brightside", "fast suite", "Notes"))
    template.squash(adopted.change(RULE)["branch"])
    template.release()
    other.pull()
    assert f"## Habits\n\nBefore a push:\n\n{RULE}\n\n## Planning" in other.read("CLAUDE.md")
    adopted.pull()
    assert adopted.read("CLAUDE.md") == mine and all(change["adopted"] for change in adopted.changes())


def test_a_rule_under_a_private_line_does_not_bring_it_along(template, adopted):
    adopted.wf("tag", "project", "CLAUDE.md")
    adopted.replace("CLAUDE.md", PRIVATE, f"{PRIVATE}\n  {RULE}")
    adopted.tag("shared", RULE)
    (change,) = adopted.json("backflow", "--yes", exit=1)["changes"]
    assert "tagged project" in change["reason"] and "Brightside" not in template.received()


def test_the_preview_names_the_item_that_a_nested_rule_brings_along(adopted):
    adopted.replace("CLAUDE.md", "fast suite.", f"fast suite.\n  {RULE}")
    adopted.tag("shared", RULE)
    (change,) = adopted.json("backflow", "--dry-run")["changes"]
    assert any("brings along" in note and "Use the fast suite." in note for note in change["notes"])


LATER = {
    "moved": {"CLAUDE.md": add_after(GUIDE, "riskiest step.", PRIVATE)},
    "nested": {"CLAUDE.md": f"{GUIDE}- Write years in full.\n  {PRIVATE}\n"},
    "copied": {"CLAUDE.md": f"{add_after(GUIDE, 'riskiest step.', PRIVATE)}{PRIVATE}\n"},
    "reformatted": {"CLAUDE.md": f"{GUIDE}\n1. Brightside Bank pays late,\n   so promise no date.\n"},
    "edited": {"CLAUDE.md": f"{GUIDE}- Brightside pays very late, so never promise a firm date.\n"},
    "rewritten": {"CLAUDE.md": f"{GUIDE}- Give Brightside no estimates at all.\n"},
    "split": {"CLAUDE.md": f"{GUIDE}- Brightside Bank pays late.\n- Promise Brightside no date.\n"},
    "made a list": {"CLAUDE.md": f"{GUIDE}- Brightside:\n  - bank pays late\n  - promise no date\n"},
    "named by a heading": {
        "CLAUDE.md": f"{GUIDE}\n### Brightside\n\n- Bank pays late, so promise no date.\n- Smile.\n"
    },
    "split unevenly": {"CLAUDE.md": f"{GUIDE}- Brightside is slow.\n- A bank pays late, so promise no date.\n"},
    "copied and extended": {"CLAUDE.md": f"{GUIDE}{PRIVATE}\n{PRIVATE[:-1]} in writing.\n"},
    "copied into a new file": {"CLAUDE.md": f"{GUIDE}{PRIVATE}\n", "NOTES.md": f"- Water the plants.\n{PRIVATE}\n"},
    "joined": {"CLAUDE.md": GUIDE.replace("the team.", f"the team. {PRIVATE[2:]}")},
    "in a new file": {"CLAUDE.md": GUIDE, "NOTES.md": f"# Notes\n\n- Water the plants.\n{PRIVATE}\n"},
}


@pytest.mark.parametrize("files", LATER.values(), ids=LATER)
def test_a_project_tag_holds(template, project, files):
    project.write({"CLAUDE.md": f"{GUIDE}{PRIVATE}\n"})
    project.tag("project", "Brightside")
    project.write({**files, "CLAUDE.md": add_after(files["CLAUDE.md"], "before a push.", RULE)})
    received = shared_by_path(template, project, *files)
    assert "clean shell" in received and "Brightside" not in received


def test_a_project_tag_holds_when_only_a_number_is_edited(lab):
    template = lab.template({"a.yml": "port: 80\n"}, name="data")
    project = lab.project(template.url)
    project.write({"a.yml": "port: 48151\n"})
    project.tag("project", "48151")
    project.write({"a.yml": "port: 48152\n"})
    assert project.change("48152")["tag"] == "project"


def test_a_rule_that_is_moved_back_does_not_get_its_earlier_shared_tag(project):
    for tag, text in [("shared", f"{GUIDE}{PRIVATE}\n"), ("project", add_after(GUIDE, "riskiest step.", PRIVATE))]:
        project.write({"CLAUDE.md": text})
        project.tag(tag, "Brightside")
    project.write({"CLAUDE.md": f"{GUIDE}{PRIVATE}\n"})
    assert project.change("Brightside")["tag"] == "project"
    project.tag("shared", "Brightside")
    assert project.change("Brightside")["tag"] == "shared"


def test_only_its_own_id_shares_a_private_rule_again(template, project):
    project.write({"CLAUDE.md": f"{GUIDE}- 发货前先给老客户打电话确认。\n"})
    project.tag("project", "发货")
    assert "发货" not in project.read(".wf-sync.yml")
    project.replace("CLAUDE.md", "先给老客户", "务必先给客户")
    assert "发货" not in shared_by_path(template, project)
    project.tag("shared", "发货")
    assert "发货" in shared_by_path(template, project) and project.read(".wf-sync.yml").count("change:") == 1


@pytest.mark.parametrize(
    "opening",
    [
        "<!-- wf:projcet -->",
        "<!-- wf：project -->",
        "<!-- wf:project",
        "",
        "<!-- wf-project -->",
        "<!--\nwf:project\n-->",
    ],
)
def test_a_marker_that_cannot_be_read_stops_backflow(template, project, opening):
    project.write({"CLAUDE.md": f"{GUIDE}{RULE}\n\n{opening}\n\n{PRIVATE}\n<!-- /wf:project -->\n"})
    project.wf("tag", "shared", "CLAUDE.md")
    assert "marker" in project.wf("backflow", "--yes", exit=2).stderr and "Brightside" not in template.received()


def test_an_accepted_finding_does_not_stop_backflow(template, project):
    project.write({"CLAUDE.md": f"{GUIDE}{RULE}\n- Read [this](gone.md). <!-- wf:accept broken-link -->\n"})
    project.tag("shared", RULE)
    project.wf("backflow", "--yes")
    assert RULE in template.received()


def test_with_two_templates_in_one_file_each_gets_only_its_own(lab, template, project):
    team = lab.template({"CLAUDE.md": "# Team\n\n## Review\n\n- Read the diff.\n"}, name="team")
    project.wf("adopt", team.url, "--answers-file", ".copier-answers.team.yml")
    assert project.changes() == []
    project.replace("CLAUDE.md", "Read the diff.", "Read the diff.\n- Name the reviewer.")
    project.replace("CLAUDE.md", "Tag the release.", "Tag the release twice.")
    received = shared_by_path(template, project)
    assert "twice" in received and not any(word in received for word in ("reviewer", "Review", "diff."))
    assert "reviewer" in team.received() and "Tag the" not in team.received()


TEAM = "# Team\n\n## Review\n\n- Read the whole diff.\n"


@pytest.fixture
def team(lab, project):
    """A second template in the same file, which also has one of the first one's rules."""
    both = TEAM.replace("## Review", "## Shipping\n\n- Tag the release.\n\n## Review")
    team = lab.template({"CLAUDE.md": both}, name="team")
    project.wf("adopt", team.url, "--answers-file", ".copier-answers.team.yml")
    project.commit()
    return team


@pytest.mark.parametrize("left", [TEAM, None], ids=["the rule", "the file"])
def test_what_one_template_drops_stays_if_the_other_has_it(project, team, left):
    team.release({"CLAUDE.md": left})
    project.pull()
    text = project.read("CLAUDE.md")
    assert text.startswith(GUIDE) and ("whole diff" in text) == bool(left) and project.changes() == []


def test_take_leaves_what_is_another_templates_or_another_tools(project, team):
    block = "\n<!-- KIT:START -->\n- Read the manual.\n<!-- KIT:END (generated) -->\n"
    wanted = project.read("CLAUDE.md") + block
    project.write({"CLAUDE.md": add_after(wanted, "riskiest step.", PRIVATE)})
    project.pull("--take", "CLAUDE.md")
    assert project.read("CLAUDE.md") == wanted


def test_a_copy_of_one_templates_rule_is_no_change_against_the_other(project, team):
    project.write({"CLAUDE.md": add_after(project.read("CLAUDE.md"), "riskiest step.", "- Read the whole diff.")})
    assert project.changes() == []


def test_verbose_says_why_and_quotes_no_rule(template, project):
    project.write({"CLAUDE.md": f"{GUIDE}{PRIVATE}\n"})
    template.release({"CLAUDE.md": f"{GUIDE}{PRIVATE}\n".replace("- Tag the release.\n", "")})
    said = project.wf("status", "--verbose").stderr
    assert "the base has no such rule" in said and "stands once" in said and "the template removed it" in said
    assert "Brightside" not in said


def test_the_projects_own_title_is_kept_and_is_no_change_until_it_is_edited(template, adopted):
    def titles():
        return [change["tag"] for change in adopted.changes("--all") if "# Notes" in change["diff"]]

    assert titles() == [] and "# Notes" not in adopted.wf("diff").stdout
    template.release({"CLAUDE.md": GUIDE.replace("# Guide", "# Handbook")})
    adopted.pull()
    assert adopted.read("CLAUDE.md").startswith("# Notes\n") and titles() == []
    adopted.replace("CLAUDE.md", "# Notes", "# Notes for agents")
    assert titles() == ["untagged"]
