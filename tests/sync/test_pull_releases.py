"""Tags that move or float, copies of the template that lag, and what pull says of a release."""

import time

import pytest
from kit import CONFIG, GUIDE, NEWER, REWORDED

MISTAKE = GUIDE + "- A mistake.\n"


@pytest.fixture
def template(lab):
    """Its commits are from long before any project was made."""
    today = lab.env
    lab.env = today | {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    template = lab.template({"GUIDE.md": GUIDE})
    lab.env = today
    return template


def move(template, tag, *options):
    template.git("tag", "--force", *options, tag)
    template.git("push", "--force", "--tags")


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("later", [NEWER, REWORDED, GUIDE.replace("- Tag the release.\n", "")], ids=["+", "~", "-"])
def test_a_tag_moved_to_a_commit_older_than_the_project(lab, template, later, has_git):
    template.push({"GUIDE.md": later})
    if has_git:
        lab.project(template.url).commit({"GUIDE.md": "- Mine.\n\n" + GUIDE})
    else:
        lab.copier("copy", "--defaults", template.url, "project")
    project = lab.inside("project")
    lab.env = lab.env | {"GIT_COMMITTER_DATE": f"{int(time.time()) + 60} +0000"}
    move(lab.inside(template.path.name), "v1.0.0", *(["-m1"] if later == NEWER else []))  # added lines tell nothing
    assert "has moved" in project.wf("pull").stderr
    assert project.read("GUIDE.md").removeprefix("- Mine.\n\n") == later


@pytest.mark.parametrize("told_by", ["git's history", "the release before", "the tag's date", "nothing"])
def test_a_deleted_rule_is_not_taken_for_a_moved_tag(lab, template, told_by):
    template.push({"GUIDE.md": NEWER})
    move(template, "v2.0.0" if told_by == "the release before" else "v1.0.0", *(["-m1"] if "date" in told_by else []))
    lab.copier("copy", "--defaults", template.url, "project")
    project = lab.inside("project")
    project.git("init")
    if told_by == "git's history":
        project.commit()
    project.commit({"GUIDE.md": GUIDE})
    assert project.pull() == {}


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("later", [NEWER, REWORDED], ids=["+", "~"])
def test_a_change_declined_in_an_update_is_not_taken_for_a_moved_tag(lab, template, later, is_committed):
    project = lab.project(template.url)
    today, lab.env = lab.env, lab.env | {"GIT_COMMITTER_DATE": "2020-02-01T00:00:00Z"}
    template.push({"OTHER.md": "- Rest.\n"})
    template.release({"GUIDE.md": later})
    lab.env = today
    lab.copier("update", "--defaults", "project")
    (project.commit if is_committed else project.write)({"GUIDE.md": GUIDE})
    assert project.pull() == {}


@pytest.mark.parametrize("ref", [None, "main"])
@pytest.mark.parametrize("has_ledger", [True, False])
def test_a_stale_copy_of_the_template_is_refused(lab, template, ref, has_ledger):
    template.release({"GUIDE.md": MISTAKE})
    lab.git("clone", "--bare", template.url, "stale.git")
    (template.push if ref else template.release)({"GUIDE.md": GUIDE})
    options = ["--vcs-ref", ref] if ref else []
    project = lab.project(template.url, options=["--vcs-ref", "v1.0.0"] if has_ledger else options)
    project.pull(*options)
    before = project.files()
    assert "out of date" in project.wf("pull", "--template", lab.path / "stale.git", *options, exit=2).stderr
    assert project.files() == before


def test_a_followed_branch_that_went_back_is_taken_only_when_named(template, project):
    template.push({"GUIDE.md": MISTAKE})
    project.pull("--vcs-ref", "main")
    template.git("push", "--force", "origin", "HEAD^:main")
    assert "--vcs-ref main" in project.wf("pull", exit=2).stderr
    assert project.pull("--vcs-ref", "main") == {"GUIDE.md": "updated"}


def release_with_floating_tags(template, version):
    steps = (f"- {{version: v1.{minor}.0, command: 'echo 1.{minor} >> migrated'}}\n" for minor in (1, 2))
    template.write({"copier.yml": f"{CONFIG}_migrations:\n{''.join(steps)}"})
    template.push({"VERSION": f"{version}\n"})
    move(template, version)
    for tag in ("v1", "stable"):
        move(template.with_env(GIT_COMMITTER_DATE=""), tag, "--message", "Floating")


@pytest.mark.parametrize("options", [(), ("--vcs-ref", "v1"), ("--vcs-ref", "stable"), ("--vcs-ref", "main")])
def test_the_release_is_recorded_and_migrated_to_not_a_floating_tag(template, project, options):
    release_with_floating_tags(template, "v1.1.0")
    if "main" in options:
        template.push()
    project.pull("--trust", *options)
    assert project.read("migrated") == "1.1\n" and "_commit: v1.1.0" in project.read(".copier-answers.yml")


def test_a_floating_tag_that_copier_recorded_repeats_no_migration(lab, template):
    release_with_floating_tags(template, "v1.1.0")
    template.git("push", "origin", ":stable")
    project = lab.project(template.url)
    assert "_commit: v1\n" in project.read(".copier-answers.yml")
    release_with_floating_tags(template, "v1.2.0")
    project.pull("--trust")
    assert (project.read("migrated"), project.read("VERSION")) == ("1.2\n", "v1.2.0\n")


def test_pull_says_what_awaits_a_release_and_what_the_template_has_to_say(template, project):
    messages = "_message_before_update: Back {{ project_name }} up.\n_message_after_update: Restart it.\n"
    template.write({"copier.yml": CONFIG + messages})
    template.release()
    template.push({"GUIDE.md": NEWER})
    for options in (["--dry-run"], []):
        said = project.wf("pull", *options).stderr
        assert "Back harbour-log up.\nRestart it.\n" in said and "1 commit awaits a release" in said
    assert project.wf("pull").stderr.startswith("1 commit awaits")
    assert "await" not in project.wf("pull", "--vcs-ref", "main").stderr
