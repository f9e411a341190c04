"""Nothing leaves but what was tagged shared, and not all of that."""

import pytest
from kit import CONFIG, GUIDE

RULE = "- Write the test first."


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("- Use " + "ghp_" + "aB3dE6gH9jK2" * 3, "secret"),
        ("- Use " + "sk-ant-" + "api03-" + "aB3dE6gH9jK2" * 8 + " <!-- pragma: allowlist secret -->", "secret"),
        ("- Notes are in /home/" + "dana/notes.", "home folder"),
        ("- Be kind\u202e.", "hidden"),
        ("- Clone git@forge.example:quayside/harbour-log.git first.", "address"),
        ("- Run harbourlogctl daily.", "this project's name"),
    ],
)
def test_a_hazard_is_refused_and_the_rest_goes(template, project, line, cause):
    project.git("remote", "add", "origin", "git@forge.example:quayside/harbour-log.git")
    project.write({"GUIDE.md": f"{GUIDE}{line}\n{RULE}\n"})
    project.wf("tag", "shared", "GUIDE.md")
    refused, sent = project.json("backflow", "--yes", exit=1)["changes"]
    assert cause in refused["reason"] and sent["result"] == "proposed"
    assert RULE in template.received() and line[:24] not in template.received()


def test_ordinary_workflow_text_is_no_secret(template, project):
    project.write({"GUIDE.md": GUIDE + "- Pass ${{ secrets.TOKEN }} to actions/checkout@" + "1a2b3c4d5e" * 4 + ".\n"})
    project.wf("tag", "shared", "GUIDE.md")
    assert project.json("backflow", "--yes")["branch"]


@pytest.mark.parametrize("edit", ["Log in as admin with plum-tree.\n- Try plum-tree.\n", "Our word: plum-tree!\n"])
def test_a_secret_answer_never_leaves(lab, edit):
    config = CONFIG + "word: {type: str, secret: true, default: x}\n"
    template = lab.template({"A.md.jinja": "Log in as admin with {{ word }}.\n"}, config)
    project = lab.project(template.url, word="plum-tree")
    project.write({"A.md": edit})
    project.wf("tag", "shared", "A.md")
    assert project.json("backflow", "--yes", exit=1)["branch"] is None
    assert "plum" not in template.received()


def test_the_project_is_named_only_for_credit_and_none_of_its_objects_leave(template, project):
    project.commit({"GUIDE.md": f"{GUIDE}{RULE}\n- Untagged.\n"})
    project.tag("shared", RULE, why="Harbour-Log broke; fixes #12, ask @someone")
    project.wf("backflow", "--yes")
    received = template.received().replace("project_name: harbour-log", "")
    assert not any(text in received.lower() for text in ("harbour", "untagged", "fixes #12", "@someone"))
    blob = project.git("rev-parse", "HEAD:GUIDE.md").strip()
    assert template.run("git", "--git-dir", template.url, "cat-file", "-e", blob).returncode


def test_reasons_and_titles_pass_the_guards(template, project):
    project.write({"GUIDE.md": f"{GUIDE}{RULE}\n"})
    project.tag("shared", RULE, why="See /Users/" + "dana/notes.txt")
    assert "its reason" in project.json("backflow", "--yes", exit=1)["changes"][0]["reason"]
    project.tag("shared", RULE)
    project.wf("backflow", "--yes", "--title", "AIza" + "Sy" + "aB3dE6gH9jK" * 3, exit=2)
    assert RULE not in template.received()
    project.wf("backflow", "--yes", "--credit")
    assert "From: harbour-log" in template.received()


def test_nothing_is_sent_without_consent_or_a_tag(template, project):
    project.write({"GUIDE.md": f"{GUIDE}{RULE}\n"})
    assert project.json("backflow", "--yes")["branch"] is None
    project.wf("backflow", "--yes", project.change(RULE)["id"], exit=2)
    project.tag("shared", RULE)
    assert "--yes" in project.wf("backflow", exit=2).stderr
    assert f"+{RULE}" in project.on_terminal("backflow", keys=[("Send this?", "n\n")]).stdout
    assert RULE not in template.received()


def test_a_local_upstreams_work_tree_is_never_touched(lab, template):
    project = lab.project(str(template.path))
    template.write({"template/GUIDE.md": GUIDE + "- Unsaved.\n"})
    before = template.files(), template.git("status", "--porcelain", "--branch")
    project.write({"GUIDE.md": f"{GUIDE}{RULE}\n"})
    project.tag("shared", RULE)
    assert RULE in template.git("show", project.json("backflow", "--yes")["branch"])
    assert (template.files(), template.git("status", "--porcelain", "--branch")) == before


def test_words_that_were_edited_out_stay_out_after_a_failed_push(lab, template, project):
    lab.stand_in("editor", "import sys; open(sys.argv[1], 'w').write('- Warn customers early.\\n')")
    lab.write({"upstream.git/hooks/pre-receive": "#!/bin/sh\nexit 1\n"})
    (lab.path / "upstream.git/hooks/pre-receive").chmod(0o755)
    project.write({"GUIDE.md": GUIDE + "- Phone Brightside Bank.\n"})
    project.tag("shared", "Brightside")
    project.with_env(EDITOR="editor").wf("backflow", "--yes", "--edit", exit=2)
    lab.write({"upstream.git/hooks/pre-receive": None})
    project.tag("shared", "Brightside")
    project.wf("backflow", "--yes")
    assert "Warn customers" in template.received() and "Brightside" not in template.received()


def test_a_secret_answer_is_known_from_history_once_its_file_is_gone(lab):
    config = CONFIG + "word: {type: str, secret: true, default: x}\n"
    project = lab.project(
        lab.template({"env.jinja": "WORD={{ word }}\n", "GUIDE.md": GUIDE}, config).url, word="plum-tree"
    )
    project.commit({"env": None, "GUIDE.md": GUIDE + "- Try plum-tree.\n"})
    project.wf("tag", "shared", "GUIDE.md")
    assert "secret answer" in project.json("backflow", "--yes", exit=1)["changes"][0]["reason"]


def test_the_remotes_name_and_host_stay_out_of_reasons(template, project):
    project.git("remote", "add", "origin", "https://forge.example/quayside/tern-gateway.git")
    project.write({"GUIDE.md": f"{GUIDE}{RULE}\n"})
    project.tag("shared", RULE, why="TernGateway broke: https://forge.example/quayside/tern-gateway/issues/3")
    project.wf("backflow", "--yes")
    assert not any(word in template.received().lower() for word in ("tern", "forge.example", "quayside"))


def test_a_lead_in_that_was_reworded_is_not_quoted_with_the_rules_under_it(project):
    project.write({"GUIDE.md": GUIDE + "\nBefore Brightside ships:\n\n- Warn the customers.\n"})
    project.wf("tag", "shared", "GUIDE.md")
    script = (
        "from syncer.api import Workspace\nfrom syncer.backflow.prepare import BackflowOptions\n"
        "wanted = BackflowOptions(edit=lambda _, text: text.replace('Brightside', 'anything'))\n"
        "Workspace().backflow(lambda prepared, _: print(prepared.message, prepared.diff), wanted)"
    )
    shown = project.run("python", "-c", script).stdout
    assert "Before anything ships" in shown and "Brightside" not in shown
