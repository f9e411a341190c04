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
