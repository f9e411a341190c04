"""Formatting is never an edit: with the real Prettier and mdformat."""

import os
import shutil
import sys

import pytest

PRETTIER = os.environ.get("WF_SYNC_TEST_PRETTIER") or shutil.which("prettier")
FORMATTERS = {
    "prettier": [PRETTIER, "--write"],
    "prettier, wrapping": [PRETTIER, "--write", "--prose-wrap", "always"],
    "mdformat": [sys.executable, "-m", "mdformat"],
    "mdformat, wrapping": [sys.executable, "-m", "mdformat", "--wrap", "72"],
}
LONG = "that touches *credentials*, billing, migrations, the __init__ files or the public interface"
MESSY = f"""\
Rules
=====

<!-- wf:required first -->
* Ask the critic about anything {LONG}.
* Match `*.ts` files, a_b and 2 * 3 <b>only</b>.
<!-- /wf:required -->

Steps:
1) Branch.
2) Commit, see [the notes][Notes].
    * 提交之前先运行全部测试，并且确认没有遗漏任何需要更新的文档、配置文件以及其他相关内容，然后再通知 reviewer。

|Role|Reads|
|-|-|
|lead|all|

***

[Notes]: https://example.com/notes
"""


@pytest.fixture(params=FORMATTERS)
def reformat(request):
    command = FORMATTERS[request.param]
    if not command[0]:
        pytest.skip("Prettier was not found: put it on PATH or set WF_SYNC_TEST_PRETTIER")

    def run(project):
        done = project.run(*command, ".")
        assert done.returncode == 0, done.stderr

    return run


def test_no_change_no_lost_tag_and_updates_arrive_formatted(lab, reformat):
    template = lab.template({"RULES.md": MESSY})
    project = lab.project(template.url)
    project.replace("RULES.md", "<!-- /wf:required -->\n", f"<!-- /wf:required -->\n\nKeep *this* for us {LONG}.\n")
    project.tag("project", "for us")
    before = project.change("for us")["id"]
    reformat(project)
    assert [(change["id"], change["tag"]) for change in project.changes()] == [(before, "project")]
    newer = MESSY.replace("the critic", "a reviewer").replace("|lead|all|", "|lead|all|\n|a visitor|*nothing*|")
    template.release(
        {"RULES.md": newer.replace("1) Branch.", f"1) Branch.\n2) Test all {LONG}.").replace("2) C", "3) C")}
    )
    project.pull()
    pulled = project.read("RULES.md")
    reformat(project)
    assert project.read("RULES.md") == pulled and "reviewer about" in pulled and len(project.changes()) == 1


@pytest.mark.parametrize("language", ["en", "zh"])
def test_our_own_template_survives(lab, reformat, language):
    project = lab.project(lab.our_template().url, language=language, gates=True, scheduled_update=True)
    reformat(project)
    assert project.changes() == [] and project.pull() == {}
    project.wf("check")


def test_a_ledger_that_prettier_spread_and_git_merged_is_read_whole(lab, template, project):
    if not PRETTIER:
        pytest.skip("Prettier was not found: put it on PATH or set WF_SYNC_TEST_PRETTIER")
    project.commit({"GUIDE.md": project.read("GUIDE.md") + "- Ring the bell.\n- Feed the cat.\n"})
    project.wf("tag", "project", "--always", "docs/**")
    project.commit()
    laptop = lab.clone(project.path, "laptop")
    for clone, word in ((project, "bell"), (laptop, "cat")):
        clone.tag("project", word, why=f"Only we have a {word}, and nobody else should ever be told about that")
        assert clone.run(PRETTIER, "--write", ".wf-sync.yml").returncode == 0
        clone.commit()
    assert project.run("git", "pull", "--no-rebase", laptop.path, "main").returncode == 1
    assert [(change["tag"], change["why"][:16]) for change in project.changes()] == [
        ("project", "Only we have a b"),
        ("project", "Only we have a c"),
    ]
