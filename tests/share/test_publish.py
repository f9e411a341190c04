"""`share --publish`."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from kit import GUIDE, add_after

RULE = "Run the formatter before you hand work over."
PUBLISH = ("--publish", "--yes")


def hook(lab, name, script):
    lab.write({f"upstream.git/hooks/{name}": f"#!/bin/sh\n{script}\n"})
    (lab.path / "upstream.git/hooks" / name).chmod(0o755)


@pytest.fixture
def local(lab, template):
    """A project whose template is the folder that its owner works in."""
    return lab.project(template.path, "local")


def test_it_lands_tags_and_pulls_and_says_what_else_it_releases(template, project):
    template.push({"MORE.md": "More\n"})
    done = project.wf("share", "-m", RULE, *PUBLISH)
    assert "as v1.1.0\n       and with it: Work" in done.stdout
    assert "v1.1.0" in project.read(".copier-answers.yml") and project.changes() == []
    template.git("pull", "--tags", "origin", "main")
    assert f"- Work\n- {RULE}\n" in template.read("CHANGELOG.md") and RULE in template.git("tag", "-n9", "v1.1.0")
    assert "wf-sync/" not in template.git("ls-remote", "origin")


def test_it_leaves_the_open_request_alone(template, project):
    branch = project.json("share", "-m", "Still under review.", "--yes")["branch"]
    project.wf("share", "-m", RULE, *PUBLISH)
    template.git("pull", "origin", "main")
    assert "review" not in template.read("template/GUIDE.md")
    assert [(one["state"], one["branch"]) for one in project.changes()] == [("proposed", branch)]


def test_a_finding_stops_it_unless_projects_have_that_already(template, project):
    template.release({"OLD.md": "See [this](gone.md).\n"})
    before, received = project.files(), template.received()
    assert "missing.md" in project.wf("share", "-m", "Read [the notes](missing.md).", *PUBLISH, exit=2).stderr
    assert (project.files(), template.received()) == (before, received)
    assert project.json("share", "-m", RULE, *PUBLISH)["published"]


def test_a_push_that_fails_changes_nothing(lab, template, project):
    hook(lab, "update", 'case "$1" in refs/heads/main) ;; *) exit 1;; esac')
    before, received = project.files(), template.received()
    project.wf("share", "-m", RULE, *PUBLISH, exit=2)
    assert (project.files(), template.received()) == (before, received)


def test_a_branch_that_a_hook_protects_gets_a_proposal_and_no_tag(lab, template, project):
    hook(lab, "update", 'test "$1" != refs/heads/main')
    done = project.json("share", "-m", RULE, *PUBLISH)
    assert not done["published"] and "protected" in done["notes"][0] and project.changes()[0]["state"] == "proposed"
    assert done["branch"] in (refs := template.git("ls-remote", "origin")) and "v1.1.0" not in refs


def test_whoever_is_overtaken_builds_on_the_winner(lab, template, project):
    other = lab.project(template.url, "other")
    script = (
        "import subprocess\nfrom syncer.api import Sharing, Workspace\n"
        "first = 'wf-sync share -m First. --publish --yes'.split()\n"
        f"def approve(*_): return subprocess.call(first, cwd='{other.path}') == 0\n"
        f"print(Workspace().share(Sharing(text={RULE!r}, publish=True), approve).published[0].version)"
    )
    assert project.run("python", "-c", script).stdout.endswith("v1.2.0\n")
    assert project.read("GUIDE.md") == f"{GUIDE}\n## Learned rules\n\n- First.\n- {RULE}\n" and project.changes() == []


@pytest.mark.parametrize("is_bare", [True, False])
def test_three_publish_at_once(lab, template, is_bare):
    rules = [RULE, "Sign every tag.", "Keep fixtures small."]
    projects = [lab.project(template.url if is_bare else template.path, f"p{number}") for number in range(3)]
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda one, rule: one.json("share", "-m", rule, *PUBLISH), projects, rules))
    assert sorted(one["version"] for one in done) == ["v1.1.0", "v1.2.0", "v1.3.0"]
    projects[0].pull()
    assert [projects[0].read("GUIDE.md").count(rule) for rule in rules] == [1, 1, 1]


def test_unfinished_work_in_a_local_template_stays(template, local):
    template.write({"notes.txt": "staged\n"})
    template.git("add", "notes.txt")
    template.write({"copier.yml": template.read("copier.yml") + "# unfinished\n", "new.txt": "untracked\n"})
    unfinished = template.git("status", "--porcelain")
    local.wf("share", "-m", RULE, *PUBLISH)
    assert RULE in template.read("template/GUIDE.md") and template.git("status", "--porcelain") == unfinished
    template.replace("template/GUIDE.md", "Tag the", "Half a thought: tag the")
    before = template.files(), template.git("show-ref"), local.files()
    assert "disturb" in local.wf("share", "-m", "Sign every tag.", *PUBLISH, exit=2).stderr
    assert (template.files(), template.git("show-ref"), local.files()) == before


def test_a_side_branch_that_is_checked_out_is_neither_moved_nor_released(template, local):
    template.git("switch", "--create", "draft")
    template.commit({"template/DRAFT.md": "Not ready\n"})
    before = template.files(), template.git("rev-parse", "draft")
    local.wf("share", "-m", RULE, *PUBLISH)
    assert (template.files(), template.git("rev-parse", "draft")) == before and "DRAFT.md" not in local.files()
    assert RULE in template.git("show", "main:template/GUIDE.md") and local.changes() == []


def test_a_template_without_tags_gets_none(lab, template):
    template.git("tag", "--delete", "v1.0.0")
    project = lab.project(template.path)
    done = project.json("share", "-m", RULE, *PUBLISH)
    assert (done["published"], done["version"], template.git("tag")) == (True, None, "") and project.changes() == []


def test_a_draft_is_not_pulled_from_a_template_without_tags(lab, template):
    template.git("tag", "--delete", "v1.0.0")
    project = lab.project(template.path)
    template.git("switch", "--create", "draft")
    template.commit({"template/DRAFT.md": "Not ready\n"})
    assert "once main is checked out" in project.wf("share", "-m", RULE, *PUBLISH, exit=1).stdout
    assert RULE in template.git("show", "main:template/GUIDE.md") and "DRAFT.md" not in project.files()


def test_a_harvest_can_publish(lab, template):
    projects = [lab.project(template.url, f"fleet/{name}") for name in ("one", "two")]
    for project in projects:
        project.commit({"GUIDE.md": add_after(GUIDE, "riskiest step.", f"- {RULE}")})
    (group,) = lab.json("fleet", "harvest", "fleet")["groups"]
    assert lab.json("fleet", "harvest", "fleet", "--send", group["id"], *PUBLISH)["groups"][0]["published"]
    lab.wf("fleet", "pull", "fleet")
    assert [(one.read("GUIDE.md").count(RULE), one.changes()) for one in projects] == [(1, [])] * 2


@pytest.mark.parametrize("is_protected", [False, True])
def test_a_teams_two_steps_on_a_forge(lab, gitea, template, is_protected):
    owner, member = gitea.user(), gitea.user()
    repository = owner.repository("rules", template)
    repository.admit(member)
    sender = lab.project(repository.url, "kestrel").with_env(**member.env)
    reader = lab.project(repository.url, "heron")
    reader.pull("--auto", "--vcs-ref", "main")
    if is_protected:
        repository.api("POST", "/branch_protections", {"rule_name": "main"})
        done = sender.json("share", "-m", RULE, *PUBLISH)
        assert not done["published"] and "main is protected" in done["notes"][0]
        assert [tag["name"] for tag in repository.api("GET", "/tags")] == ["v1.0.0"]
    else:
        assert sender.json("share", "-m", "Sign every tag.", *PUBLISH)["version"] == "v1.1.0"
        done = sender.json("share", "-m", RULE, "--yes")
    (request,) = repository.requests()
    assert (request["title"], request["html_url"]) == (RULE, done["url"])
    repository.merge(request["number"])
    event = json.dumps({"session_id": "one", "cwd": str(reader.path), "prompt": "continue"})
    said, limit = reader.wf("hook", "start", stdin=event).stdout, time.monotonic() + 60
    while RULE not in said and time.monotonic() < limit:
        said += reader.wf("hook", "prompt", stdin=event).stdout
    assert RULE in said and reader.read("GUIDE.md").count(RULE) == 1
    sender.pull("--vcs-ref", "main")
    assert sender.read("GUIDE.md").count(RULE) == 1 and sender.changes() == []
