"""Pushing and proposing through the command line. A fake answers the API, and git is led to a bare repository."""

import pytest
from fake_forges import FakeGitHub, FakeGitLab
from kit import GUIDE, NEWER

RULE = "- Write the test first."


def hosted(lab, fake, path, bare):
    fake.add(path)
    address = f"{fake.url}/{path}.git"
    lab.git("config", "--global", f"url.{bare}.insteadOf", address)
    return address


def fleet(lab, fake, project, count):
    """A lab whose repos.txt lists copies of the project."""
    addresses = []
    for number in range(count):
        lab.git("clone", "--bare", project.path, f"app{number}.git")
        addresses.append(hosted(lab, fake, f"ann/app{number}", lab.path / f"app{number}.git"))
    lab.write({"repos.txt": "\n".join(addresses)})
    kind = "github" if isinstance(fake, FakeGitHub) else "gitlab"
    return lab.with_env(WF_SYNC_FORGES=f"{kind}={fake.url}", **{fake.variable: "token-of-ann"})


def update(lab, exit=0):
    return lab.json("fleet", "pull", "--repos", "repos.txt", "--jobs", "2", exit=exit)["projects"]


def share(project):
    project.write({"GUIDE.md": f"{GUIDE}{RULE}\n"})
    project.tag("shared", RULE)


@pytest.mark.parametrize(
    ("scope", "source"), [("git_only", "helper"), ("git_only", "variable"), ("read_only", "helper")]
)
def test_a_gitlab_login_without_the_api_scope_pushes_and_gives_the_link(lab, template, scope, source):
    with FakeGitLab() as fake:
        getattr(fake, scope).add("ann")
        project = lab.project(hosted(lab, fake, "ann/rules", template.url))
        if source == "helper":
            lab.git("config", "--global", "credential.helper", "!echo username=ann; echo password=token-of-ann; :")
        else:
            project = project.with_env(GITLAB_TOKEN="token-of-ann")
        share(project)
        done = project.json("backflow", "--yes")
    assert RULE in template.received() and done["url"] is None
    assert "/ann/rules/-/merge_requests/new?" in done["next"] and "scope `api`" in done["next"]


@pytest.mark.parametrize(
    ("last_line", "advice"),
    [("Commits must be signed.", "commit.gpgSign"), ("Branch names start with a ticket.", "server's rules")],
)
def test_a_rejected_push_shows_the_whole_reason(lab, project, last_line, advice):
    said = ["Policy check", "------", "Checked 1 commit", "1 problem:", last_line]
    lab.write({"upstream.git/hooks/pre-receive": "#!/bin/sh\n" + "".join(f'echo "{one}"\n' for one in said) + "exit 1"})
    (lab.path / "upstream.git/hooks/pre-receive").chmod(0o755)
    share(project)
    failed = project.json("backflow", "--yes", exit=2)
    assert all(line in failed["error"] for line in said)
    assert advice in failed["next"] and "--fork" not in failed["next"]


def test_a_rate_limit_stops_every_worker_and_the_next_run_finishes(lab, template, project):
    template.release({"GUIDE.md": NEWER})
    with FakeGitHub() as fake:
        runner = fleet(lab, fake, project, 4)
        fake.scripted += [(429, {}, {"Retry-After": "900"})] * 4
        rows = update(runner, exit=1)
        assert len(fake.calls) <= 2  # each worker may have had a call under way
        assert all(row["result"] == "pushed" and "no request" in row["error"] for row in rows)
        assert "rate limit" in rows[0]["error"]
        fake.scripted.clear()
        assert {row["result"] for row in update(runner)} == {"proposed"} and len(fake.pulls) == 4


@pytest.mark.parametrize("forge", [FakeGitHub, FakeGitLab])
def test_a_closed_request_waits_for_a_newer_version(lab, template, project, forge):
    template.release({"GUIDE.md": NEWER})
    with forge() as fake:
        runner = fleet(lab, fake, project, 1)
        update(runner)
        fake.pulls[0].state, fake.pulls[0].title = "closed", "Not now"
        assert update(runner)[0]["result"] == "behind" and len(fake.pulls) == 1
        template.release({"MORE.md": "More\n"})
        assert update(runner)[0]["result"] == "proposed" and len(fake.pulls) == 2
