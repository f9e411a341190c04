"""`template upgrade`."""

import json
import subprocess

import pytest
from kit import REPOSITORY

from syncer.authoring.new import RECORD_FILE
from syncer.git import Git

FIRST_RELEASE = "4830cdb"
ROLES, HOOKS = "template/fragments/en/roles.md.jinja", "template/common/claude-settings.json.jinja"


def upgrade(template, *options, exit=0):
    return {one["path"]: one["action"] for one in template.json("template", "upgrade", *options, exit=exit)["files"]}


def make_older(template, path, now, then):
    """As if an earlier wf-sync had shipped other words."""
    record = json.loads(template.read(RECORD_FILE))
    record["sources"][path] = record["sources"][path].replace(now, then)
    template.write({path: template.read(path).replace(now, then)})
    template.commit({RECORD_FILE: json.dumps(record)})


@pytest.fixture
def rules(lab):
    lab.wf("template", "new", "rules")
    return lab.inside("rules")


@pytest.fixture
def first_release(lab):
    """A template as 0.1.0 made it."""
    if not Git(REPOSITORY).maybe("rev-parse", "--verify", "--quiet", f"{FIRST_RELEASE}^{{commit}}"):
        pytest.skip("this copy of wf-sync lacks its history")
    rules = lab.inside("rules")
    command = ["git", "--work-tree", rules.path, "restore", "--source", FIRST_RELEASE, "--", "copier.yml", "template"]
    subprocess.run(command, cwd=REPOSITORY, env={**lab.env, "GIT_INDEX_FILE": str(lab.path / "index")}, check=True)
    rules.git("init")
    return rules


def test_a_mended_hook_arrives_beside_the_persons_edits_and_only_once(rules):
    assert upgrade(rules) == {} and not rules.git("status", "--short")
    make_older(rules, HOOKS, "start; exit 0", "start")
    make_older(rules, ROLES, "may never arrive", "can get lost")
    rules.replace(HOOKS, '"hooks": {', '"model": "x",\n  "hooks": {')
    rules.commit({ROLES: rules.read(ROLES) + "- Sign each entry.\n"})
    before = rules.files()

    assert upgrade(rules, "--dry-run") == {HOOKS: "merged", ROLES: "merged"} and rules.files() == before
    upgrade(rules)

    assert "start; exit 0" in rules.read(HOOKS) and '"model": "x"' in rules.read(HOOKS)
    assert rules.read(ROLES).endswith("may never arrive.\n- Sign each entry.\n")
    assert upgrade(rules) == {}
    rules.wf("undo")
    assert rules.files() == before


def test_a_sentence_that_both_changed_is_a_conflict_and_a_deleted_file_stays_deleted(rules):
    make_older(rules, ROLES, "may never arrive", "can get lost")
    make_older(rules, HOOKS, "start; exit 0", "start")
    rules.replace(ROLES, "can get lost", "is often dropped")
    rules.write({HOOKS: None})
    assert upgrade(rules, exit=1) == {ROLES: "conflict", HOOKS: "kept"}
    assert "is often dropped" in rules.read(ROLES) and "may never arrive" in rules.read(ROLES)


def test_a_project_of_the_first_release_keeps_pulling(lab, first_release):
    rules, home = first_release, "template/en/CLAUDE.md.jinja"
    rules.commit()
    rules.replace("template/common/hooks.json.jinja", '"hooks": {', '"model": "x",\n  "hooks": {')
    rules.replace(home, "{% if gates %}", "## Style\n\n- Be brief.\n\n{% if gates %}")
    rules.commit({ROLES: rules.read(ROLES) + "- Sign each entry.\n", home: rules.read(home) + "\nLast words.\n"})
    project = lab.project(rules.path)
    project.replace("CLAUDE.md", "Sign each entry.", "Sign each entry.\n- Ring the bell.")

    assert upgrade(rules)[HOOKS] == "renamed"
    rules.commit()

    assert "conflict" not in project.pull().values()
    assert all(
        project.read("CLAUDE.md").count(text) == 1 for text in ("Be brief", "Sign each", "the bell", "Last words")
    )
    for hooks in map(project.read, (".claude/settings.json", ".codex/hooks.json")):
        assert '"model": "x"' in hooks and "; exit 0" in hooks
    assert "model" not in project.read(".gemini/settings.json")
    assert len(project.changes()) == 1 and upgrade(rules) == {}
    project.wf("check")


def test_an_edit_in_the_first_commit_is_not_taken_for_what_was_shipped(first_release):
    first_release.replace("template/en/WORKFLOW.md.jinja", "two attempts", "five attempts")
    first_release.commit()
    first_release.wf("template", "upgrade", exit=1)
    assert "five attempts" in first_release.read("template/en/WORKFLOW.md.jinja")


def test_a_template_from_a_project_gets_the_mended_hook_too(lab):
    lab.write({"kestrel/CLAUDE.md": "# Ours\n\n- Be brief.\n"})
    lab.wf("template", "new", "rules", "--from", "kestrel")
    rules, hooks = lab.inside("rules"), "template/.claude/settings.json.jinja"
    make_older(rules, hooks, "start; exit 0", "start")
    make_older(rules, "template/CLAUDE.md.jinja", "stop and ask", "ask")
    assert upgrade(rules) == {hooks: "updated", "template/CLAUDE.md.jinja": "merged"}
    assert rules.read("template/CLAUDE.md.jinja").startswith("# Ours\n\n- Be brief.\n")


def test_the_first_releases_template_from_a_project_gains_the_loop(lab):
    rules = lab.inside("rules")
    rules.write({"copier.yml": "_subdirectory: template\n", "template/CLAUDE.md.jinja": "# Ours\n\n- Be brief.\n"})
    for command in (["init"], ["add", "."], ["commit", "--message", "Start the template"]):
        rules.git(*command)
    assert upgrade(rules)["template/.claude/settings.json.jinja"] == "added"
    assert "wf:required memory-first" in rules.read("template/CLAUDE.md.jinja")


def test_what_cannot_be_upgraded_is_refused(rules, template):
    assert "was not made by" in template.wf("template", "upgrade", exit=2).stderr
    rules.write({RECORD_FILE: json.dumps({"sources": {}, "made_by": "999"})})
    assert "Upgrade wf-sync first" in rules.wf("template", "upgrade", exit=2).stderr
    rules.write({RECORD_FILE: "[]"})
    assert "damaged" in rules.wf("template", "upgrade", exit=2).stderr


def test_the_next_step_is_one_for_a_template(rules):
    assert "Next: Nothing to do." in rules.wf("template", "upgrade").stdout
    make_older(rules, HOOKS, "start; exit 0", "start")
    assert "Next: Review and commit." in rules.wf("template", "upgrade").stdout
