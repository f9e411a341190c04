"""`pull --commit` commits the update, and leaves the person's own work as uncommitted as it was."""

import pytest
from kit import GUIDE, NEWER, add_after

STAGED, DRAFT = "- A staged line.\n", "- A draft.\n"


def versions(project):
    return [project.git("show", "HEAD:GUIDE.md"), project.git("show", ":GUIDE.md"), project.read("GUIDE.md")]


@pytest.mark.parametrize(("staged", "unstaged"), [("", DRAFT), (STAGED, ""), (STAGED, DRAFT)])
def test_edits_of_a_pulled_file_stay_out(template, project, staged, unstaged):
    project.write({"GUIDE.md": GUIDE + staged})
    project.git("add", "GUIDE.md")
    project.write({"GUIDE.md": GUIDE + staged + unstaged})
    template.release({"GUIDE.md": NEWER})
    project.pull("--commit")
    assert versions(project) == [NEWER, NEWER + staged, NEWER + staged + unstaged]
    assert project.git("status", "--porcelain")[3:] == "GUIDE.md\n"


def test_a_staged_line_that_left_the_file_stays_staged(template, project):
    project.write({"GUIDE.md": GUIDE + STAGED})
    project.git("add", "GUIDE.md")
    project.write({"GUIDE.md": GUIDE})
    template.release({"GUIDE.md": NEWER})
    project.pull("--commit")
    assert versions(project) == [NEWER, NEWER + STAGED, NEWER]


def test_an_edit_beside_the_update_in_a_file_with_crlf(template, project):
    project.git("config", "core.autocrlf", "true")
    project.write({"GUIDE.md": add_after(GUIDE, "Tag the release.", DRAFT.strip()).replace("\n", "\r\n")})
    template.release({"GUIDE.md": NEWER})
    project.pull("--commit")
    assert project.git("show", "HEAD:GUIDE.md") == NEWER and "A draft.\r\n" in project.read("GUIDE.md")


@pytest.mark.parametrize(
    ("own", "released"),
    [
        ({"GUIDE.md": GUIDE + DRAFT}, {"GUIDE.md": None, "RULES.md": GUIDE}),
        ({".gitignore": "drafts\n"}, {".gitignore": "dist\n"}),
    ],
    ids=["renamed", "untracked"],
)
def test_what_cannot_be_parted_is_not_committed(template, project, own, released):
    head = project.git("rev-parse", "HEAD")
    project.write(own)
    template.release(released)
    assert "cannot be parted" in project.wf("pull", "--commit", exit=1).stderr
    assert project.git("rev-parse", "HEAD") == head and not project.git("diff", "--cached")


def test_an_earlier_pull_is_not_half_committed(template, project):
    template.release({"GUIDE.md": NEWER})
    project.pull()
    template.release({"NEW.md": "new\n"})
    assert "earlier pull" in project.wf("pull", "--commit", exit=1).stderr
    assert "v1.0.0" in project.git("show", "HEAD:.copier-answers.yml") and "NEW.md" in project.files()
    assert "earlier pull" in project.wf("pull", "--commit", exit=1).stderr
    assert "earlier pull" in project.wf("fleet", "pull", ".", "--commit", exit=1).stdout


def test_a_staged_file_that_left_the_disk_is_not_overwritten(template, project):
    project.write({"NEW.md": STAGED})
    project.git("add", "NEW.md")
    project.write({"NEW.md": None})
    template.release({"NEW.md": "new\n"})
    assert "cannot be parted" in project.wf("pull", "--commit", exit=1).stderr
    assert project.git("show", ":NEW.md") == STAGED


def test_line_ends_a_mode_and_a_removal_from_git_stay_uncommitted(template, project):
    project.write({"GUIDE.md": GUIDE.replace("\n", "\r\n")})
    project.git("update-index", "--chmod=+x", "GUIDE.md")
    template.release({"GUIDE.md": NEWER})
    project.pull("--commit")
    assert project.git("ls-tree", "HEAD", "GUIDE.md").startswith("100644")
    assert project.git("cat-file", "-s", "HEAD:GUIDE.md") == f"{len(NEWER.encode())}\n"
    assert project.git("ls-files", "--stage", "GUIDE.md").startswith("100755")
    project.git("rm", "--cached", "--force", "GUIDE.md")
    project.write({".git/info/exclude": "GUIDE.md\n"})
    template.release({"GUIDE.md": GUIDE})
    project.pull("--commit")
    assert project.git("status", "--porcelain") == "D  GUIDE.md\n"


@pytest.mark.parametrize(("option", "mark"), [("--skip-worktree", "S"), ("--assume-unchanged", "h")])
def test_edits_that_git_overlooks_stay_overlooked(template, project, option, mark):
    project.git("update-index", option, "GUIDE.md")
    project.write({"GUIDE.md": GUIDE + DRAFT})
    template.release({"GUIDE.md": NEWER})
    project.pull("--commit")
    assert versions(project) == [NEWER, NEWER, NEWER + DRAFT] and project.git("ls-files", "-v", "GUIDE.md")[0] == mark


def before_each_commit(project, script):
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (project.path / ".git/hooks/pre-commit").chmod(0o755)


def test_a_refused_commit_leaves_nothing_that_undo_would_miss(template, project):
    before_each_commit(project, "echo Not today >&2; exit 1")
    template.release({"GUIDE.md": NEWER})
    assert "Not today" in project.wf("pull", "--commit", exit=1).stderr
    project.wf("undo")
    assert project.git("status", "--porcelain") == ""


def test_what_a_hook_adds_is_not_left_staged_for_removal(template, project):
    before_each_commit(project, "echo Formatted. >> GUIDE.md; git add GUIDE.md")
    project.write({"mine.txt": STAGED})
    project.git("add", "mine.txt")
    template.release({"GUIDE.md": NEWER})
    project.pull("--commit")
    assert project.git("status", "--porcelain") == "A  mine.txt\n"


def test_a_locked_index_stops_the_commit(template, project):
    head = project.git("rev-parse", "HEAD")
    project.write({".git/index.lock": ""})
    template.release({"GUIDE.md": NEWER})
    assert "index.lock" in project.wf("pull", "--commit", exit=1).stderr and project.git("rev-parse", "HEAD") == head
