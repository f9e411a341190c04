"""Status, diff and tag, and the ledger that holds the tags."""

import subprocess

import pytest
from kit import GUIDE, add_after

GENERAL, PRIVATE = "- Write the test first.", "- Ask the harbour-log pilots."
OURS = add_after(GUIDE, "before a push.", GENERAL, PRIVATE)


@pytest.fixture
def edited(project):
    project.write({"GUIDE.md": OURS})
    return project


def tags(project):
    return [change["tag"] for change in project.changes()]


def test_neighbours_are_two_changes_whose_ids_survive_other_edits(lab, template, edited):
    before = {change["id"]: change["diff"] for change in edited.changes()}
    assert list(before.values()) == [f"+{GENERAL}\n", f"+{PRIVATE}\n"]
    edited.tag("shared", GENERAL)
    edited.write({"GUIDE.md": add_after(OURS, GENERAL, "- In between.").replace("\n", "\r\n")})
    template.release({"GUIDE.md": GUIDE.replace("## Planning", "## Before you start")})
    edited.pull()
    edited.commit()
    clone = lab.clone(edited.path, "laptop")
    assert before.items() <= {change["id"]: change["diff"] for change in clone.changes()}.items()
    assert clone.change(GENERAL)["tag"] == "shared"


def test_editing_a_shared_change_untags_it(edited):
    edited.tag("shared", GENERAL)
    edited.replace("GUIDE.md", "test first", "test first, for Acme")
    assert tags(edited) == ["untagged", "untagged"]


def test_a_path_tags_only_what_is_untagged_now(edited):
    edited.tag("project", PRIVATE)
    edited.inside("docs").wf("tag", "shared", "../GUIDE.md")
    edited.write({"GUIDE.md": OURS + "- Later.\n"})
    assert tags(edited) == ["shared", "project", "untagged"]


def test_diff_by_id_and_path(edited):
    shown = edited.wf("diff", edited.change(GENERAL)["id"][:6]).stdout
    assert f"+{GENERAL}" in shown and PRIVATE not in shown and "GUIDE.md:13" in shown
    assert len(edited.json("diff", "GUIDE.md")["changes"]) == 2
    assert "status" in edited.wf("diff", "0000000000", exit=2).stderr


def test_project_blocks_and_standing_rules_win(edited):
    edited.tag("shared", GENERAL)
    edited.write({"GUIDE.md": OURS + "\n## New\n\n- Open.\n<!-- wf:project -->\n- Closed.\n<!-- /wf:project -->\n"})
    assert "Closed" not in edited.change("- Open.")["diff"] and edited.change("Closed")["tag"] == "project"
    edited.wf("tag", "shared", edited.change("Closed")["id"], exit=2)
    edited.wf("tag", "shared", "--always", "*.md", exit=2)
    edited.wf("tag", "project", "--always", "*.md")
    assert set(tags(edited)) == {"project"}


def test_new_agent_files_are_offered_and_source_code_is_not(lab):
    project = lab.project(lab.template({".claude/agents/critic.md": "critic\n", "src/main.py": "pass\n"}).url)
    names = [".claude/agents/new.md", ".claude/skills/x/SKILL.md", ".claude/settings.local.json", "src/own.py", "a.md"]
    project.write(dict.fromkeys([*names, ".claude/agents/hidden.md"], "text\n") | {".gitignore": "hidden.md\n"})
    assert [change["path"] for change in project.changes()] == names[:2]
    project.wf("tag", "shared", ".")
    project.wf("tag", "shared", "a.md")
    assert [change["path"] for change in project.changes()] == [*names[:2], "a.md"]


def test_walking_through_with_suggestions(edited):
    edited.write({"GUIDE.md": OURS.replace("riskiest", "most risky") + "- Run ops/deploy.sh.\n", "ops/deploy.sh": ""})
    suggested = [change["suggestion"] and change["suggestion"]["tag"] for change in edited.json("tag")["changes"]]
    assert suggested == ["shared", None, "project", "project"] and set(tags(edited)) == {"untagged"}
    keys = [("(1/4)", "n"), ("(2/4)", "r"), ("Reason", "It pays\n"), ("(2/4)", "s"), ("(3/4)", "p"), ("(4/4)", "q")]
    assert "names this project" in edited.on_terminal("tag", keys=keys).stdout
    assert tags(edited) == ["untagged", "shared", "project", "untagged"] and edited.change(GENERAL)["why"] == "It pays"


def test_it_works_before_git_init(lab, template):
    project = lab.inside("bare")
    project.copier("copy", "--defaults", template.url, ".")
    project.write({"GUIDE.md": OURS})
    project.tag("shared", GENERAL)
    assert project.json("backflow", "--yes")["branch"]


def test_tags_given_at_once_all_survive(edited):
    ids = [change["id"] for change in edited.changes()]
    running = [subprocess.Popen(["wf-sync", "tag", "shared", one], cwd=edited.path, env=edited.env) for one in ids]
    assert [process.wait() for process in running] == [0, 0] and tags(edited) == ["shared", "shared"]


@pytest.mark.parametrize("setting", ["merge=union", "merge=text", "diff3"])
def test_tags_from_two_clones_are_their_union(lab, edited, setting):
    edited.commit({"GUIDE.md": OURS + "- Third.\n", ".gitattributes": f".wf-sync.yml {setting}\n"})
    other = lab.clone(edited.path, "other-machine")
    for clone, own, both in ((edited, GENERAL, "shared"), (other, PRIVATE, "project")):
        clone.tag("shared", own)
        clone.tag(both, "Third")
        clone.commit()
    style = "diff3" if setting == "diff3" else "merge"
    edited.run("git", "-c", f"merge.conflictStyle={style}", "pull", "--no-rebase", other.path)
    assert tags(edited) == ["shared", "shared", "project"]
    edited.tag("project", PRIVATE)
    assert "<<<" not in edited.read(".wf-sync.yml") and edited.read(".wf-sync.yml").count("format:") == 1


def test_a_hand_edited_ledger_keeps_its_comments(edited):
    one, two = (change["id"] for change in edited.changes())
    saved = "\ufeff# Top\nformat: 1\nrecords:\n  # Above\n"
    saved += f"  - change: {one}  # Beside\n    tag: Shared\n    path: GUIDE.md\n# End"
    edited.write({".wf-sync.yml": saved.replace("\n", "\r\n")})
    edited.wf("tag", "project", two, "--why", 'a: "b" # 不是注释\n{c}')
    edited.wf("tag", "project", one)
    assert all(comment in edited.read(".wf-sync.yml") for comment in ("# Top\r\n", "# Above", "# Beside", "# End"))
    assert edited.change(PRIVATE)["why"] == 'a: "b" # 不是注释\n{c}'


BOMB = "- &a0 [x]\n" + "".join(f"- &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ("format: 3\nrecords:\n", "line 1, has format 3"),
        ("format: 1\nrecords:\n- {change: a, tag: shared\n", "line 3"),
        ("format: 1\nrecords:\n\n- {change: a, tag: public, path: x}\n", "line 4"),
        ("format: 1\nrecords:\n- {always: x, tag: shared}\n", "line 3"),
        ("format: 1\nrecords:\n" + BOMB, "limit"),
        ("format: 1\nrecords:\n- " + "[" * 10_000, "limit"),
    ],
    ids=["newer", "torn", "unknown tag", "always shared", "alias bomb", "nesting"],
)
def test_a_bad_ledger_is_named_and_never_rewritten(edited, saved, message):
    edited.write({".wf-sync.yml": saved})
    for command in (["tag", "shared", "GUIDE.md"], ["pull"]):
        assert message in edited.wf(*command, exit=2).stderr
    assert edited.read(".wf-sync.yml") == saved


@pytest.mark.parametrize("text", ["x" * 10_000_000, ">" * 10_000 + " deep"], ids=["long line", "nested quotes"])
def test_documents_past_the_limits_are_refused(project, text):
    project.write({"GUIDE.md": f"{GUIDE}\n{text}\n"})
    assert "GUIDE.md is past the limit" in project.wf("status", exit=2).stderr


def test_outside_a_project_the_error_gives_the_next_step(lab):
    assert "adopt" in lab.inside("empty").json("status", exit=2)["next"]


def test_text_tagged_project_stays_so_under_a_new_heading(project):
    project.write({"GUIDE.md": f"{GUIDE}{PRIVATE}\n"})
    project.tag("project", PRIVATE)
    project.write({"GUIDE.md": f"{GUIDE}\n## Pilots\n\n{PRIVATE}\n"})
    project.wf("tag", "shared", "GUIDE.md")
    assert tags(project) == ["project"]
    project.tag("shared", PRIVATE)
    assert tags(project) == ["shared"]


def test_the_same_text_twice_never_turns_from_project_to_shared(project):
    project.write({"GUIDE.md": add_after(f"{GUIDE}{GENERAL}\n", "one sentence.", GENERAL)})
    for tag, change in zip(("shared", "project"), project.changes(), strict=True):
        project.wf("tag", tag, change["id"])
    assert tags(project) == ["shared", "project"]
    project.write({"GUIDE.md": f"{GUIDE}{GENERAL}\n"})
    assert tags(project) == ["project"]


@pytest.mark.parametrize("glob", ["", "!", "[z-a]"])
def test_a_standing_rule_must_be_a_pattern(edited, glob):
    assert "no pattern" in edited.wf("tag", "project", "--always", glob, exit=2).stderr
    assert tags(edited) == ["untagged", "untagged"]
