"""What a "Next:" line says to run works, and it never says that nothing is to do while something is."""

import re
import shlex

import pytest
from kit import GUIDE, NEWER

RULE = "- Ping the harbour master.\n"


def follow(folder, next_step):
    return folder.json(*shlex.split(re.search(r"`wf-sync ([^`]+)`", next_step)[1]))


@pytest.mark.parametrize("roots", [[], ["my code"]])
def test_fleet_status_names_the_pull_that_updates_them(lab, template, roots):
    project = lab.project(template.url, "my code/shop")
    template.release({"GUIDE.md": NEWER})
    follow(lab, lab.json("fleet", "status", *roots)["next"])
    assert project.read("GUIDE.md") == NEWER


def test_a_fleet_pull_that_moves_only_the_version_asks_for_a_commit(template, project):
    template.release()
    assert "commit" in project.json("fleet", "pull", ".")["next"] and project.git("status", "--porcelain")
    assert project.json("fleet", "pull", ".")["next"] == "Nothing to do."


def test_status_names_the_pull_that_takes_a_prerelease(template, project):
    template.push({"GUIDE.md": NEWER})
    template.git("push", "origin", "HEAD:refs/tags/v2.0.0rc1")
    follow(project, project.json("status", "--prereleases")["next"])
    assert project.read("GUIDE.md") == NEWER


def test_a_file_that_waits_is_named_as_a_shell_needs_it(lab):
    template = lab.template({"our logo.png": b"\0first"})
    project = lab.project(template.url)
    project.write({"our logo.png": b"\0ours"})
    template.release({"our logo.png": b"\0second"})
    next_step = project.json("pull", exit=1)["next"]
    assert project.json("status")["next"] == next_step
    follow(project, next_step)
    assert project.json("status")["waiting"] == []


def test_an_open_request_is_not_forgotten(project):
    project.write({"GUIDE.md": GUIDE + RULE})
    change = project.change(RULE.strip())["id"]
    project.wf("share", change, "--yes")
    assert "open request" in project.json("status")["next"]
    assert "no longer shared" in project.json("tag", "project", change)["next"]


def test_diff_does_not_speak_for_the_template(template, project):
    template.release({"GUIDE.md": NEWER})
    assert follow(project, project.json("diff")["next"])["behind"]
