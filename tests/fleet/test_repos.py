"""`fleet pull --repos`, on bare repositories and on a real Gitea."""

import os
import re
import shutil

import pytest
from kit import CLASHING, CONFIG, GUIDE, NEWER, REPOSITORY, REWORDED, add_after

from syncer.fleet.listing import Shard, read_list

BRANCH = "wf-sync/update"


def published(lab, project, name="app.git"):
    """A bare repository that is the project's `origin`, and the only entry of the list."""
    lab.git("clone", "--bare", project.path, name)
    project.git("remote", "add", "origin", lab.path / name)
    lab.write({"repos.txt": f"{name}\n"})
    return lab.inside(name)


def update(lab, *options, exit=0):
    return lab.json("fleet", "pull", "--repos", "repos.txt", *options, exit=exit)["projects"]


def commit_to_branch(project, files, *options):
    project.git("fetch", "origin", BRANCH)
    project.git("checkout", "--detach", "FETCH_HEAD")
    project.write(files)
    project.git("add", "--all")
    project.git("commit", *(options or ["--message", "By hand"]))
    project.git("push", "--force", "origin", f"HEAD:refs/heads/{BRANCH}")
    commit = project.git("rev-parse", "HEAD").strip()
    project.git("checkout", "main")
    return commit


def test_a_list_is_read_as_people_save_it():
    saved = (
        "\ufeff# Ours\r\n\r\n  https://example.invalid/team/App.git  # the shop\r\n"
        "git@example.invalid:team/app\r\nhttps://me:secret@example.invalid/team/other\r\n"
        "https://me:sec/ret@example.invalid/team/third"
    )
    assert [one.name for one in read_list(saved.encode(), "list")] == [
        "https://example.invalid/team/App.git",
        "https://example.invalid/team/other",
        "list, line 6",
    ]


def test_shards_are_disjoint_complete_and_even():
    names = [f"example.invalid/team/app{number}" for number in range(400)]
    parts = [[name for name in names if Shard(number, 4).holds(name)] for number in (1, 2, 3, 4)]
    assert sorted(name for part in parts for name in part) == sorted(names) and min(map(len, parts)) > 75


def test_each_repository_is_in_one_shard_and_a_bad_address_stops_no_other(lab, template, project):
    published(lab, project)
    lab.write({"repos.txt": "--upload-pack=cat\nmissing.git\napp.git\n./app.git\nupstream.git\n"})
    template.release({"GUIDE.md": NEWER})

    rows = [
        row
        for shard in ("1/2", "2/2")
        for row in lab.json("fleet", "pull", "--repos", "repos.txt", "--shard", shard, exit=None)["projects"]
    ]

    assert sorted((row["path"], row["result"]) for row in rows) == [
        ("--upload-pack=cat", "failed"),
        ("app.git", "pushed"),
        ("missing.git", "failed"),
        ("upstream.git", "failed"),
    ]


def test_one_branch_is_pushed_only_when_there_is_something_new(lab, template, project):
    bare = published(lab, project)
    template.write({"README.md": "About the template\n"})
    template.release()
    assert update(lab)[0]["result"] == "current"
    template.release({"GUIDE.md": NEWER})
    assert update(lab, "--dry-run")[0]["result"] == "behind" and BRANCH not in bare.git("branch")
    scratch = lab.inside("scratch").path
    lab.home.write({".gitconfig": "[user]\nuseConfigOnly = true\n"})

    (row,) = update(lab.with_env(TMPDIR=str(scratch)))

    assert (row["result"], row["branch"], row["url"], row["behind"]) == ("pushed", BRANCH, None, True)
    assert bare.git("show", f"{BRANCH}:GUIDE.md") == NEWER and bare.git("show", "main:GUIDE.md") == GUIDE
    assert not list(scratch.iterdir()) and lab.home.files().keys() == {".gitconfig"}
    lab.home.write({".gitconfig": "[user]\nname = Tester\nemail = tester@example.invalid\n"})
    first = bare.git("rev-parse", BRANCH)
    project.commit({"unrelated.txt": "work goes on\n"})
    project.git("push", "origin", "main")
    update(lab)
    assert bare.git("rev-parse", BRANCH) == first
    template.release({"MORE.md": "More\n"})
    update(lab)
    assert bare.git("log", "--format=%s", f"main..{BRANCH}") == "Update the template to v4.0.0\n"


def test_the_branch_holds_the_update_and_nothing_else(lab):
    template = lab.template({"GUIDE.md": GUIDE, "OLD.md": "Old\n"})
    project = lab.project(template.url)
    project.commit({"run.txt": "saved with CRLF\r\n", ".gitignore": "*.env\n"})
    project.write({".gitattributes": "*.txt text\n"})
    project.git("add", ".gitattributes")
    project.git("commit", "--message", "Attributes")
    bare = published(lab, project)
    template.release({"OLD.md": None, "规则/新.md": "新\n", "local.env": "A=1\n"})

    update(lab)

    changed = bare.git("diff", "--name-only", "-z", "main", BRANCH).split("\0")
    assert changed == [".copier-answers.yml", ".wf-sync.yml", "OLD.md", "规则/新.md", ""]


def test_the_projects_of_a_monorepo_share_the_branch(lab, template, project):
    for name in ("api", "web", "damaged"):
        shutil.copytree(project.path, lab.path / "mono" / name, ignore=shutil.ignore_patterns(".git"))
    mono = lab.inside("mono")
    mono.git("init")
    mono.commit({"damaged/.copier-answers.yml": "[\n"})
    bare = published(lab, mono)
    template.release({"GUIDE.md": NEWER})

    rows = update(lab, exit=1)

    assert [row["path"] for row in rows] == ["app.git/api", "app.git/damaged", "app.git/web"]
    assert [row["result"] for row in rows] == ["pushed", "failed", "pushed"]
    assert [bare.git("show", f"{BRANCH}:{name}/GUIDE.md") for name in ("api", "web")] == [NEWER, NEWER]


@pytest.mark.parametrize("how", [(), ("--amend", "--no-edit")])
def test_a_persons_commit_is_never_overwritten(lab, template, project, how):
    project.commit({"GUIDE.md": CLASHING})
    bare = published(lab, project)
    template.release({"GUIDE.md": REWORDED})
    assert update(lab, exit=1)[0]["conflicts"] == ["GUIDE.md"]
    settled = GUIDE.replace("in one sentence", "in a paragraph of ten words")
    theirs = commit_to_branch(project, {"GUIDE.md": settled}, *how)

    assert update(lab)[0]["result"] == "pushed" and bare.git("rev-parse", BRANCH).strip() == theirs
    template.release({"GUIDE.md": add_after(REWORDED, "Tag the release.", "- Sign the tag.")})
    update(lab)

    assert theirs in bare.git("rev-list", BRANCH)
    assert bare.git("show", f"{BRANCH}:GUIDE.md") == add_after(settled, "Tag the release.", "- Sign the tag.")


def test_a_branch_with_other_work_is_left_alone_while_it_conflicts(lab, template, project):
    project.commit({"GUIDE.md": CLASHING})
    bare = published(lab, project)
    template.release({"GUIDE.md": REWORDED})
    update(lab, exit=1)
    theirs = commit_to_branch(project, {"notes.txt": "on the branch\n"})
    template.release({"MORE.md": "More\n"})

    assert update(lab, exit=1)[0]["result"] == "conflict"
    project.commit({"notes.txt": "on main\n"})
    project.git("push", "origin", "main")
    assert "left alone" in update(lab, exit=1)[0]["error"]
    assert bare.git("rev-parse", BRANCH).strip() == theirs


def test_one_request_is_opened_updated_and_followed_by_the_next(lab, template, project, gitea):
    project.commit({"GUIDE.md": add_after(GUIDE, "Tag the release.", "- Ask @everyone, and fix #1.")})
    user = gitea.user()
    repository = user.repository("app", project, private=True)
    lab.write({"repos.txt": repository.url})
    runner = lab.with_env(**user.env)
    template.release({"GUIDE.md": NEWER})

    (row,) = update(runner)

    (request,) = repository.requests()
    assert (row["result"], row["url"]) == ("proposed", request["html_url"]) and not request["draft"]
    assert re.search(r"## Blended.*`GUIDE.md`.*```diff.*\+- Sign the tag\.", request["body"], re.DOTALL)
    assert "fix #1" not in request["body"]
    template.release({"MORE.md": "More\n"})
    update(runner)
    (request,) = repository.requests()
    assert (request["html_url"], request["title"]) == (row["url"], "Update the template to v3.0.0")
    repository.merge(request["number"])
    assert update(runner)[0]["result"] == "current" and not repository.requests()
    template.release({"MORE.md": "Still more\n"})
    assert update(runner)[0]["url"] == repository.requests()[0]["html_url"] != row["url"]


def test_a_closed_request_waits_for_a_newer_version_even_if_its_branch_is_deleted(lab, template, project, gitea):
    user = gitea.user()
    repository = user.repository("app", project)
    lab.write({"repos.txt": repository.url})
    runner = lab.with_env(**user.env)
    template.release({"GUIDE.md": NEWER})
    update(runner)
    repository.close(1)
    project.git("push", user.signed(repository.url), "--delete", BRANCH)

    (row,) = update(runner)

    assert row["result"] == "behind" and "closed unmerged" in row["notes"][0] and not repository.requests()
    template.release({"MORE.md": "More\n"})
    assert update(runner)[0]["url"].endswith("/2")


def test_a_conflicted_request_is_a_draft_until_it_is_settled_and_no_token_is_kept(lab, template, project, gitea):
    project.commit({"GUIDE.md": CLASHING})
    user = gitea.user()
    repository = user.repository("app", project, private=True)
    project.git("remote", "add", "origin", user.signed(repository.url))
    lab.write({"repos.txt": user.signed(repository.url)})
    template.release({"GUIDE.md": REWORDED})

    done = lab.wf("fleet", "pull", "--repos", "repos.txt", "--json", exit=1)

    (request,) = repository.requests()
    assert request["draft"] and "conflicted" in request["title"] and "Conflicted" in request["body"]
    assert user.token not in f"{done.stdout}{done.stderr}{request}{lab.home.files()}"
    commit_to_branch(project, {"GUIDE.md": CLASHING})
    assert update(lab)[0]["result"] == "proposed"
    (request,) = repository.requests()
    assert not request["draft"] and "conflicted" not in f"{request['title']}{request['body']}".lower()


def test_without_a_token_the_branch_is_pushed_and_the_page_is_named(lab, template, project, gitea):
    user = gitea.user()
    repository = user.repository("app", project)
    lab.git("config", "--global", f"url.{user.signed(repository.url)}.pushInsteadOf", repository.url)
    lab.write({"repos.txt": repository.url})
    template.release({"GUIDE.md": NEWER})

    assert f"/app/compare/main...{BRANCH}" in lab.wf("fleet", "pull", "--repos", "repos.txt").stdout
    assert not repository.requests()
    assert update(lab.with_env(**user.env))[0]["url"] == repository.requests()[0]["html_url"]


def test_the_documented_matrix_passes_actionlint(lab):
    actionlint = os.environ.get("WF_SYNC_TEST_ACTIONLINT") or shutil.which("actionlint")
    if not actionlint:
        pytest.skip("actionlint was not found: put it on PATH or set WF_SYNC_TEST_ACTIONLINT")
    (workflow,) = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / "docs/fleets.md").read_text("utf-8"), re.DOTALL)
    lab.write({"fleet.yml": workflow})
    done = lab.run(actionlint, "fleet.yml")
    assert done.returncode == 0 and "--shard" in workflow, done.stdout + done.stderr


def test_a_templates_task_gets_the_users_own_environment_and_the_run_leaves_no_state(lab, template, project):
    published(lab, project)
    template.write({"copier.yml": f"{CONFIG}_tasks: ['echo $XDG_CACHE_HOME $XDG_STATE_HOME > {lab.path}/seen']\n"})
    template.release({"GUIDE.md": NEWER})
    assert update(lab, "--trust")[0]["result"] == "pushed"
    assert lab.read("seen").split() == [lab.env["XDG_CACHE_HOME"], lab.env["XDG_STATE_HOME"]]
    assert not [*lab.home.path.glob(".state/wf-sync/projects/*"), *lab.home.path.glob(".cache/wf-sync/renders/*")]


def test_a_repository_on_this_machine_is_not_told_to_accept_a_proposal(lab, template, project):
    published(lab, project)
    template.release({"GUIDE.md": NEWER})
    assert update(lab)[0]["notes"] == [f"Merge its branch {BRANCH} with git."]
