"""A proposal's life on a plain git upstream, and its way back down."""

import pytest
from kit import GUIDE, add_after

ONE, TWO = "- Write the failing test before the fix.", "- Keep fixtures small and local."
BEFORE, AFTER = "- Wake the night porter.", "- Berth seven is ours."
ANCHOR = "before a push."
REWORDED = "- Before any fix, write a test that fails."


@pytest.fixture
def branch(project):
    project.write({"GUIDE.md": add_after(GUIDE, ANCHOR, BEFORE, ONE, AFTER, TWO)})
    project.wf("tag", "shared", project.change(ONE)["id"], project.change(TWO)["id"])
    project.wf("tag", "project", "GUIDE.md")
    return project.json("backflow", "--yes")["branch"]


def proposed(project, path):
    project.wf("tag", "shared", path)
    return project.json("backflow", "--yes")["branch"]


WAYS = {
    "as sent": ({"GUIDE.md": add_after(GUIDE, ANCHOR, ONE, TWO)}, add_after(GUIDE, ANCHOR, BEFORE, ONE, AFTER, TWO)),
    "reworded": (
        {"GUIDE.md": add_after(GUIDE, ANCHOR, REWORDED, TWO)},
        add_after(GUIDE, ANCHOR, BEFORE, REWORDED, AFTER, TWO),
    ),
    "swapped": ({"GUIDE.md": add_after(GUIDE, ANCHOR, TWO, ONE)}, None),
    "in part": ({"GUIDE.md": add_after(GUIDE, ANCHOR, TWO)}, add_after(GUIDE, ANCHOR, BEFORE, ONE, AFTER, TWO)),
    "moved and reworded": (
        {"GUIDE.md": f"{add_after(GUIDE, ANCHOR, TWO)}{REWORDED}\n"},
        f"{add_after(GUIDE, ANCHOR, BEFORE, AFTER, TWO)}{REWORDED}\n",
    ),
    "to another file": ({"TESTS.md": f"# Tests\n\n{ONE}\n{TWO}\n"}, add_after(GUIDE, ANCHOR, BEFORE, AFTER)),
}


@pytest.mark.parametrize(("files", "expected"), WAYS.values(), ids=WAYS)
def test_one_copy_in_the_templates_words(template, project, branch, files, expected):
    template.merge_as(branch, files)
    project.pull()
    result = project.read("GUIDE.md")
    assert result == expected if expected else [result.count(rule) for rule in (BEFORE, ONE, AFTER, TWO)] == [1] * 4
    left = {change["diff"][1:-1]: change["tag"] for change in project.changes()}
    not_taken = {ONE: "shared"} if files == WAYS["in part"][0] else {}
    assert left == {BEFORE: "project", AFTER: "project", **not_taken}
    assert project.read(".wf-sync.yml").count("sent:") == len(not_taken)


def test_a_section_taken_in_part_leaves_the_rest_tagged(template, project):
    project.write({"GUIDE.md": f"{GUIDE}\n## Fixes\n\n{ONE}\n{TWO}\n"})
    template.merge_as(proposed(project, "GUIDE.md"), {"GUIDE.md": f"{GUIDE}\n## Fixes\n\n{REWORDED}\n"})
    project.pull()
    assert project.read("GUIDE.md") == f"{GUIDE}\n## Fixes\n\n{REWORDED}\n{TWO}\n"
    assert [(change["tag"], change["state"]) for change in project.changes()] == [("shared", "declined")]


def test_a_new_file_comes_back_reworded_under_another_name(template, project):
    project.write({"fixes.md": f"# Fixing bugs in a hurry\n\n{ONE}\n{TWO}\n"})
    theirs = f"# Fixing bugs in a hurry\n\n{REWORDED}\n{TWO}\n"
    template.merge_as(proposed(project, "fixes.md"), {"fixes.md": None, "docs/FIXES.md": theirs})
    project.pull()
    assert project.read("docs/FIXES.md") == theirs and "fixes.md" not in project.files()


def test_the_opposite_rule_is_not_taken_for_ours(template, project):
    project.write({"GUIDE.md": GUIDE + "- Always squash the commits of a branch.\n"})
    project.tag("shared", "squash")
    project.wf("backflow", "--yes")
    template.release({"GUIDE.md": GUIDE + "- Never squash the commits of a branch.\n"})
    assert project.pull(exit=1) == {"GUIDE.md": "conflict"}


def test_status_follows_the_request(template, project, branch):
    assert (project.change(ONE)["state"], project.change(ONE)["request"]) == ("proposed", "open")
    template.squash(branch)
    template.push()
    assert f"{branch}  merged, not released yet" in project.wf("status").stdout
    assert {change["result"] for change in project.json("backflow", "--yes")["changes"]} == {"upstream"}


def test_a_withdrawn_change_leaves_the_branch(template, project, branch):
    project.tag("project", ONE)
    assert project.json("backflow", "--yes")["branch"] == branch
    assert ONE not in template.received() and TWO in template.received()


def test_a_maintainers_commit_is_never_overwritten(template, project, branch):
    template.git("fetch")
    template.git("switch", branch)
    template.replace("template/GUIDE.md", ONE, REWORDED)
    template.commit()
    template.git("push")
    for rule in ("- Sleep on it.", "- Say thanks."):
        project.write({"GUIDE.md": f"{project.read('GUIDE.md')}{rule}\n"})
        project.tag("shared", rule)
        assert project.json("backflow", "--yes")["branch"] == branch
    template.git("pull", "--ff-only")
    assert (
        template.read("template/GUIDE.md")
        == add_after(GUIDE, ANCHOR, REWORDED, TWO) + "- Sleep on it.\n- Say thanks.\n"
    )


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            GUIDE + "- Never commit secrets to the repository.\n",
            GUIDE + "- Never commit large binaries to the repository.\n",
        ),
        (GUIDE.replace("the team.", "the team. Mention secrets."), GUIDE.replace("Announce it", "Report it")),
    ],
)
def test_an_alike_edit_upstream_is_not_taken_for_an_open_proposal(template, project, ours, theirs):
    project.write({"GUIDE.md": ours})
    project.wf("tag", "shared", "GUIDE.md")
    project.wf("backflow", "--yes")
    template.release({"GUIDE.md": theirs})
    project.pull(exit=None)
    assert "secrets" in project.read("GUIDE.md")


JOINED = f"{ONE} {TWO[2:]}"


@pytest.mark.parametrize(
    ("sent", "taken", "left"),
    [([JOINED], [ONE, TWO], [ONE, TWO]), ([ONE, TWO], [JOINED], [JOINED])],
    ids=["split", "joined"],
)
def test_each_sentence_stands_once(template, project, sent, taken, left):
    project.write({"GUIDE.md": add_after(GUIDE, ANCHOR, *sent)})
    template.merge_as(proposed(project, "GUIDE.md"), {"GUIDE.md": add_after(GUIDE, ANCHOR, *taken)})
    project.pull()
    assert project.read("GUIDE.md") == add_after(GUIDE, ANCHOR, *left)


@pytest.mark.parametrize("theirs", ["- Red, then green.", "- Never write the failing test before the fix.", TWO])
def test_even_a_known_merge_replaces_only_what_is_recognisably_the_same(template, project, theirs):
    project.write({"GUIDE.md": add_after(GUIDE, ANCHOR, JOINED)})
    template.merge_as(proposed(project, "GUIDE.md"), {"GUIDE.md": add_after(GUIDE, ANCHOR, theirs)})
    project.pull(exit=None)
    assert JOINED in project.read("GUIDE.md") and theirs in project.read("GUIDE.md")


def test_without_evidence_a_rewording_replaces_nothing(template, project, branch):
    template.release({"GUIDE.md": f"{GUIDE}{REWORDED}\n"})
    project.pull()
    assert ONE in project.read("GUIDE.md") and project.change(ONE)["state"] == "proposed"


@pytest.mark.parametrize("is_reverted", [False, True])
def test_a_later_commit_may_reword_the_rule_unless_it_was_reverted_first(template, project, branch, is_reverted):
    template.git("fetch", "origin", branch)
    template.git("merge", "--no-ff", "--message", "Merge", "FETCH_HEAD")
    if is_reverted:
        template.git("revert", "--mainline=1", "--no-edit", "HEAD")
    template.release({"GUIDE.md": f"{GUIDE}{REWORDED}\n"})
    project.pull()
    assert (ONE in project.read("GUIDE.md"), TWO in project.read("GUIDE.md")) == (is_reverted, True)


def test_a_value_that_review_changed_comes_back(lab):
    template = lab.template({"ci.yml": "retries: 1\n"})
    project = lab.project(template.url)
    project.write({"ci.yml": "retries: 1\ntimeout: 5\n"})
    template.merge_as(proposed(project, "ci.yml"), {"ci.yml": "retries: 1\ntimeout: 9\n"})
    project.pull()
    assert project.read("ci.yml") == "retries: 1\ntimeout: 9\n"


def test_two_projects_with_one_proposal_get_a_branch_each(lab, template, project, branch):
    other = lab.project(template.url, "twin")
    other.write({"GUIDE.md": add_after(GUIDE, ANCHOR, ONE, TWO)})
    other.wf("tag", "shared", "GUIDE.md")
    assert other.json("backflow", "--yes")["branch"] != branch


def test_a_change_that_was_withdrawn_is_named_and_never_replaced(template, project, branch):
    project.wf("tag", "project", project.change(ONE)["id"], project.change(TWO)["id"])
    assert branch in project.json("backflow", "--yes")["next"]
    template.release({"GUIDE.md": add_after(GUIDE, ANCHOR, REWORDED)})
    project.pull(exit=None)
    assert ONE in project.read("GUIDE.md")


UNIT, INTEGRATION = (f"- Run the {kind} tests before every merge." for kind in ("unit", "integration"))


@pytest.mark.parametrize(
    ("taken", "stays"),
    [(UNIT, True), (UNIT.replace("every", "each"), True), (UNIT.replace("unit", "unit and integration"), False)],
    ids=["as sent", "reworded", "joined"],
)
def test_of_two_alike_rules_only_the_one_that_was_taken_gives_way(template, project, taken, stays):
    project.write({"GUIDE.md": f"{GUIDE}{UNIT}\n{INTEGRATION}\n"})
    template.merge_as(proposed(project, "GUIDE.md"), {"GUIDE.md": f"{GUIDE}{taken}\n"})
    project.pull()
    assert project.read("GUIDE.md") == f"{GUIDE}{taken}\n" + (f"{INTEGRATION}\n" if stays else "")


def test_the_same_words_stay_in_a_scope_that_was_not_taken(template, project):
    mine = f"{add_after(GUIDE, ANCHOR, ONE)}{ONE}\n"
    project.write({"GUIDE.md": mine})
    template.merge_as(proposed(project, "GUIDE.md"), {"GUIDE.md": f"{GUIDE}{ONE}\n"})
    project.pull()
    assert project.read("GUIDE.md") == mine


def test_a_rule_does_not_give_way_to_a_file_that_the_project_deleted(lab):
    template = lab.template({"GUIDE.md": GUIDE, "STYLE.md": "- Be brief.\n"}, name="two")
    project = lab.project(template.url)
    project.write({"GUIDE.md": f"{GUIDE}{ONE}\n", "STYLE.md": None})
    template.merge_as(proposed(project, "GUIDE.md"), {"STYLE.md": f"- Be brief.\n{ONE}\n"})
    project.pull()
    assert ONE in project.read("GUIDE.md")


def test_a_rule_that_was_edited_after_it_was_sent_keeps_the_edit(template, project, branch):
    project.replace("GUIDE.md", "before the fix.", "before the fix, except for typos.")
    edited = project.read("GUIDE.md")
    template.merge_as(branch, {"GUIDE.md": add_after(GUIDE, ANCHOR, ONE, TWO)})
    project.pull()
    assert project.read("GUIDE.md") == edited
    assert project.change("except for typos")["diff"].startswith(f"-{ONE}\n")


def test_a_rule_that_was_deleted_after_it_was_sent_arrives(template, project, branch):
    project.replace("GUIDE.md", f"{ONE}\n", "")
    template.merge_as(branch, {"GUIDE.md": add_after(GUIDE, ANCHOR, ONE, TWO)})
    project.pull()
    assert project.read("GUIDE.md").count(ONE) == 1
