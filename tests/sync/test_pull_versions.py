"""Which version pull takes, and how it finds its base."""

import os
import shutil

import pytest
from kit import ANSWERS_SOURCE, CONFIG, GUIDE, add_after

MINE, THEIRS = "- Ping the harbour master.", "- Estimate in days."
OURS = add_after(GUIDE, "Tag the release.", MINE)
NEWER = add_after(GUIDE, "one sentence.", THEIRS)
BOTH = add_after(NEWER, "Tag the release.", MINE)


def test_tags_are_followed_until_a_branch_is_named(template, project):
    template.push({"GUIDE.md": NEWER})
    status = project.json("status")
    assert status["behind"] is False and len(status["templates"][0]["unreleased"]) == 1
    project.pull("--vcs-ref", "main")
    template.push({"NEXT.md": "next\n"})
    assert project.pull() == {"NEXT.md": "added"}
    assert "older" in project.wf("pull", "--vcs-ref", "v1.0.0", exit=2).stderr


def test_a_project_past_the_latest_tag_is_not_downgraded(lab, template):
    template.push({"GUIDE.md": NEWER})
    project = lab.project(f"git+file://{template.url}", options=["--vcs-ref", "HEAD"])
    assert project.pull() == {} and project.read("GUIDE.md") == NEWER


def test_prereleases_only_when_asked(template, project):
    template.push({"GUIDE.md": NEWER})
    template.git("tag", "v2.0.0rc1")
    template.git("push", "--tags")
    assert project.pull() == {}
    assert project.pull("--prereleases") == {"GUIDE.md": "updated"}


def test_release_that_changes_nothing_here_is_not_behind(template, project):
    template.write({"README.md": "About the template\n"})
    template.release()
    assert project.json("status")["behind"] is False


def test_copy_of_a_dirty_checkout_recovers_its_base(lab):
    checkout = lab.inside("checkout")
    checkout.git("init")
    sources = {f"template/{name}": text for name, text in ANSWERS_SOURCE.items()}
    checkout.commit({"copier.yml": CONFIG, "template/GUIDE.md": GUIDE, **sources})
    checkout.write({"template/DRAFT.md": "draft\n"})
    project = lab.project(str(checkout.path))
    project.write({"GUIDE.md": OURS})
    checkout.commit()
    checkout.commit({"template/GUIDE.md": NEWER})
    assert "nearest" in project.wf("pull").stderr
    assert (project.read("GUIDE.md"), project.read("DRAFT.md")) == (BOTH, "draft\n")
    assert "nearest" not in project.wf("status").stderr


def test_base_that_was_rewritten_away_upstream(lab, template):
    template.release({"GUIDE.md": GUIDE + "- Rest.\n"})
    project = lab.project(template.url)
    project.write({"GUIDE.md": OURS + "- Rest.\n"})
    template.git("push", "origin", ":v2.0.0")
    template.git("tag", "--delete", "v2.0.0")
    template.git("commit", "--amend", "--message", "Reworded")
    template.release({"GUIDE.md": NEWER + "- Rest.\n"})
    project.pull()
    assert project.read("GUIDE.md") == BOTH + "- Rest.\n"


@pytest.mark.parametrize("has_ledger", [True, False])
def test_moved_tag(template, project, has_ledger):
    project.write({"GUIDE.md": OURS})
    if has_ledger:
        project.tag("project", MINE)
    template.push({"GUIDE.md": NEWER})
    template.git("tag", "--force", "v1.0.0")
    template.git("push", "--force", "--tags")
    assert project.json("status")["behind"] is True
    project.pull()
    assert project.read("GUIDE.md") == BOTH


@pytest.mark.parametrize(("run_in", "source", "target"), [(".", "upstream", "app"), ("upstream", ".", "../app")])
def test_relative_address(lab, template, run_in, source, target):
    lab.inside(run_in).copier("copy", "--defaults", source, target)
    template.release({"GUIDE.md": NEWER})
    assert lab.inside("app").pull() == {"GUIDE.md": "updated"}


def test_moving_to_another_address(lab, template, project):
    template.release({"GUIDE.md": NEWER})
    os.rename(template.url, lab.path / "fork.git")
    assert "--template" in project.wf("pull", exit=2).stderr
    project.pull("--template", "../fork.git")
    assert f"_src_path: {lab.path / 'fork.git'}" in project.read(".copier-answers.yml").replace("\n    ", " ")
    assert project.read("GUIDE.md") == NEWER and project.pull() == {}


def test_status_answers_from_the_cache_when_the_template_is_unreachable(template, project):
    template.release({"GUIDE.md": NEWER})
    project.wf("status")
    shutil.rmtree(template.url)
    done = project.wf("status")
    assert "behind" in done.stdout and "cache" in done.stderr
    assert project.json("status", "--offline")["behind"] is True
    project.wf("pull", exit=2)


@pytest.mark.parametrize("damaged", ["", "objects", "renders", "HEAD"])
def test_a_corrupt_cache_heals(lab, template, project, damaged):
    project.write({"GUIDE.md": OURS})
    template.release({"GUIDE.md": NEWER})
    project.wf("status")
    cache = lab.home.inside(".cache/wf-sync")
    for name in cache.files():
        if damaged in name or "renders" in name:
            (cache.path / name).chmod(0o600)
            cache.write({name: b"garbage"})
    project.pull()
    assert project.read("GUIDE.md") == BOTH


def test_new_questions_without_a_terminal(template, project):
    template.write({"copier.yml": CONFIG + "team: {type: str}\nsize: 3\nport: {type: int}\n"})
    template.release({"TEAM.md.jinja": "{{ team }} {{ size }} {{ port }}\n"})
    message = project.wf("pull", exit=2).stderr
    assert "team, port" in message and "size" not in message
    assert project.json("status")["behind"] is True
    assert "size is 3" in project.wf("pull", "-d", "team=core", "-d", "port=80").stderr
    assert project.read("TEAM.md") == "core 3 80\n"


def test_only_new_questions_are_asked_on_a_terminal(template, project):
    template.write({"copier.yml": CONFIG + "team: {type: str, help: Which team}\n"})
    template.release({"TEAM.md.jinja": "{{ team }} of {{ project_name }}\n"})
    done = project.on_terminal("pull", keys=[("Which team", "core\n")])
    assert done.returncode == 0 and project.read("TEAM.md") == "core of harbour-log\n"


def test_answers_file_keeps_its_comments_and_line_ends(template, project):
    saved = "\ufeff# Ours.\n" + project.read(".copier-answers.yml").replace("v1.0.0", "v1.0.0  # pinned") + "# End.\n"
    project.write({".copier-answers.yml": saved.replace("\n", "\r\n")})
    template.release({"GUIDE.md": NEWER})
    project.pull()
    assert project.read(".copier-answers.yml") == saved.replace("v1.0.0", "v2.0.0").replace("\n", "\r\n")


def test_several_templates_in_one_run(lab, template, project):
    second = lab.template({"CI.md": "one\n"}, CONFIG + "_answers_file: .copier-answers.ci.yml\n", name="ci")
    project.copier("copy", "--defaults", second.url, ".")
    template.release({"GUIDE.md": NEWER})
    second.release({"CI.md": "two\n"})
    assert project.pull("--dry-run", "--answers-file", ".copier-answers.ci.yml") == {"CI.md": "updated"}
    assert project.pull() == {"GUIDE.md": "updated", "CI.md": "updated"}
    assert "v2.0.0" in project.read(".copier-answers.ci.yml")


def test_what_copier_puts_into_the_context_is_the_same(lab):
    source = (
        "{{ _commit }} {{ _src_path }} {{ _copier_conf.vcs_ref_hash }} {{ _folder_name }} {{ _external_data.x.a }}\n"
    )
    template = lab.template({"ID.jinja": source}, CONFIG + "_external_data: {x: extra.yml}\n")
    project = lab.inside("project")
    project.write({"extra.yml": "a: 7\n"})
    lab.project(template.url)
    assert project.changes() == []
    template.release()
    project.pull()
    assert project.read("ID") == f"v2.0.0 {template.url} {template.git('rev-parse', 'HEAD').strip()} project 7\n"


def test_a_broken_template_is_named_and_changes_nothing(template, project):
    template.release({"GUIDE.md": NEWER, "late.md.jinja": "{{ missing.key }}\n"})
    before = project.files()
    assert "late.md.jinja" in project.wf("pull", exit=2).stderr
    assert project.files() == before


@pytest.mark.parametrize("option", ["--vcs-ref", "--template"])
def test_hostile_names_stay_text(project, option):
    done = project.wf("pull", f"{option}=--upload-pack=echo>pwned [red]\x1b[2J", exit=2)
    assert "[red]\\x1b[2J" in done.stderr and not list(project.path.parent.rglob("pwned*"))


def test_answers_mean_what_they_mean_to_copier(lab):
    template = lab.template({"a.jinja": "{{ n }} {{ size }}\n"}, CONFIG + "n: {choices: [y, n], default: n}\nsize: x\n")
    project = lab.project(template.url, n="y", size="1e3")
    template.release({"a.jinja": "{{ n }} {{ size }}!\n"})
    project.pull()
    assert project.read("a") == "y 1e3!\n"
    assert "project_name" in project.wf("pull", "--data", "projectname=x", exit=2).stderr


def test_history_squashed_into_one_commit_still_brings_what_is_new(template, project):
    project.commit({"GUIDE.md": OURS.replace("- Name the riskiest step.\n", "")})
    template.git("push", "origin", ":v1.0.0")
    template.git("tag", "--delete", "v1.0.0")
    template.git("update-ref", "-d", "HEAD")
    template.release({"GUIDE.md": NEWER, "NEW.md": "new\n"})
    assert project.pull() == {"GUIDE.md": "merged", "NEW.md": "added"}
    assert project.read("GUIDE.md") == BOTH.replace("- Name the riskiest step.\n", "")


def test_a_file_that_two_templates_have_stays_when_one_lets_go(lab, template, project):
    second = lab.template({"GUIDE.md": GUIDE}, CONFIG + "_answers_file: .copier-answers.two.yml\n", name="two")
    project.copier("copy", "--defaults", second.url, ".")
    second.release({"GUIDE.md": None})
    assert project.pull("--answers-file", ".copier-answers.two.yml") == {}


def test_dirty_copy_with_no_git_gets_what_was_committed_with_its_draft(lab):
    checkout = lab.inside("checkout")
    checkout.git("init")
    sources = {f"template/{name}": text for name, text in ANSWERS_SOURCE.items()}
    checkout.commit({"copier.yml": CONFIG, "template/GUIDE.md": GUIDE, **sources})
    draft = "- One.\n- Two.\n- Three.\n"
    checkout.write({"template/GUIDE.md": GUIDE + draft})
    lab.copier("copy", "--defaults", checkout.path, "app")
    checkout.git("switch", "--detach")
    checkout.commit({"template/GUIDE.md": NEWER + draft})
    project = lab.inside("app")
    project.replace("GUIDE.md", "- Tag the release.\n", "")
    project.pull()
    assert project.read("GUIDE.md") == NEWER.replace("- Tag the release.\n", "") + draft


def test_a_file_that_a_migration_removed_is_not_called_kept(template, project):
    project.write({"GUIDE.md": GUIDE + "- Mine.\n"})
    template.write({"copier.yml": CONFIG + "_migrations: [git rm -qf GUIDE.md]\n"})
    template.release({"GUIDE.md": None})
    pulled = project.json("pull", "--trust")
    assert pulled["files"] == [] and "removed GUIDE.md" in " ".join(pulled["notes"])
