"""Backflow against a real Gitea."""

import pytest
from kit import CONFIG, GUIDE

ONE, TWO = "- Write the failing test before the fix.", "- Keep fixtures small and local."


@pytest.fixture
def hosted(lab, gitea):
    """The maintainer's clone, the repository, and a project of its owner's with one shared change."""
    template = lab.template({"en/GUIDE.md": GUIDE, "zh/GUIDE.md": "# 指南\n"}, CONFIG)
    owner = gitea.user()
    repository = owner.repository("rules", template)
    project = lab.project(repository.url).with_env(**owner.env)
    project.write({"en/GUIDE.md": f"{GUIDE}{ONE}\n- A private neighbour.\n"})
    project.tag("shared", ONE, why="Thanks @keeper; closes #1")
    return template, repository, project


def test_open_update_squash_and_pull(lab, hosted):
    _, repository, project = hosted
    assert "PUBLIC" in project.wf("backflow", "--dry-run").stdout
    url = project.json("backflow", "--yes")["url"]
    project.replace("en/GUIDE.md", "## Testing\n\n", f"## Testing\n\n{TWO}\n")
    project.tag("shared", TWO)
    assert project.json("backflow", "--yes")["url"] == url
    (request,) = repository.requests()
    body = request["body"]
    assert request["html_url"] == url and f"+{ONE}" in body and f"+{TWO}" in body and "zh/GUIDE.md" in body
    assert "neighbour" not in body and "closes #1" not in body and "`@keeper`" in body
    repository.merge(request["number"])
    assert f"{url}  merged, not released yet" in project.wf("status").stdout
    project.pull("--vcs-ref", "main")
    assert [change["diff"] for change in project.changes()] == ["+- A private neighbour.\n"]
    assert not any(repository.owner.token.encode() in data for data in lab.files().values())


def test_a_closed_request_is_declined_until_retagged(hosted):
    _, repository, project = hosted
    project.wf("backflow", "--yes")
    repository.close(1)
    assert project.change(ONE)["state"] == "declined"
    assert project.json("backflow", "--yes")["branch"] is None and repository.requests() == []
    project.tag("shared", ONE)
    assert project.json("backflow", "--yes")["url"].endswith("/2")


def test_a_fork_needs_its_own_consent(gitea, hosted):
    _, repository, project = hosted
    stranger = gitea.user()
    project = project.with_env(**stranger.env)
    assert "--fork" in project.wf("backflow", "--yes", exit=2).stderr
    assert stranger.api("GET", "/user/repos") == []
    for _ in range(2):
        project.wf("backflow", "--yes", "--fork")
    (request,) = repository.requests()
    assert request["head"]["repo"]["owner"]["login"] == stranger.name


def test_a_run_that_dies_after_the_push_finishes_on_the_next(hosted):
    _, repository, project = hosted
    dying = "import os, syncer.backflow.send as s, syncer.cli.main as m; s.record_proposal = lambda *_: os._exit(9)"
    dying += "; m.main()"
    assert project.run("python", "-c", dying, "backflow", "--yes").returncode == 9
    assert project.json("backflow", "--yes")["url"] == repository.requests()[0]["html_url"]
    assert len(repository.api("GET", "/branches")) == 2


def test_a_private_template_is_read_with_the_token(hosted):
    _, repository, project = hosted
    repository.api("PATCH", "", {"private": True})
    assert "(private)" in project.wf("backflow", "--yes").stdout
