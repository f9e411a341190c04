"""`install` and `install --uninstall`, in a home of their own."""

import json
import shutil

import pytest

CLAUDE, CODEX, GEMINI = ".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md"
SOURCE, SKILL = ".claude/skills/lesson/SKILL.md", ".claude/skills/lesson-global/SKILL.md"
RULES = (
    "# Rules\n\n<!-- wf:required memory -->\n- Search first.\n- Then think.\n- Write it down.\n<!-- /wf:required -->\n"
)
STEPS = "---\nname: lesson\n---\n\nNote it.\n\nJudge it.\n\nTag it.\n"
INSTALLED = STEPS.replace(
    "lesson\n---\n", "lesson-global\n---\n\nIf this project has a skill called `lesson`, follow that one instead.\n"
)
NO_LINKS = """\
import os, runpy
def refuse(*_): raise OSError
os.symlink = refuse
runpy.run_module("syncer", run_name="__main__")
"""


@pytest.fixture
def template(lab):
    return lab.template({"CLAUDE.md": RULES, "AGENTS.md": RULES, SOURCE: STEPS})


def tree(lab):
    """Every file, folder and link in the home, but for the cache."""
    paths = (path for path in lab.home.path.rglob("*") if ".cache" not in path.parts)
    return {path: (path.is_symlink(), path.is_file() and path.read_bytes()) for path in paths}


def release(template, project, old, new):
    files = {name: template.read(f"template/{name}").replace(old, new) for name in ("CLAUDE.md", "AGENTS.md", SOURCE)}
    template.release(files)
    project.pull()


def test_outside_a_project_the_bundled_rules_reach_every_cli_and_go_again(lab):
    before = tree(lab)
    assert {file["action"] for file in lab.json("install", "--dry-run")["files"]} == {"added", "linked"}
    assert tree(lab) == before
    lab.wf("install", "--data", "language=zh")
    assert [lab.home.read(name).count("## 记忆优先") for name in (CLAUDE, CODEX, GEMINI)] == [1, 1, 1]
    skills = [lab.home.path / cli / "skills/record-lesson-global" for cli in (".claude", ".agents")]
    assert sorted(lab.home.path.glob(".*/skills/*")) == sorted(skills)
    assert len({skill.resolve() for skill in skills if (skill / "SKILL.md").is_file()}) == 1
    assert {file["action"] for file in lab.json("install")["files"]} == {"unchanged"}
    lab.wf("install", "--uninstall")
    assert tree(lab) == before


@pytest.mark.parametrize("saved", [b"", b"\xef\xbb\xbf# Mine\r\n\r\nBe brief.", b"caf\xe9\n\n\n", b"a\r\nb\r\nc\n"])
def test_text_outside_the_block_is_kept_byte_for_byte(lab, template, saved):
    lab.home.write({CLAUDE: saved})
    before = tree(lab)
    lab.wf("install", "--template", template.url)
    template.release({"CLAUDE.md": RULES.replace("first", "twice")})
    lab.wf("install", "--template", template.url)
    now = lab.home.files()[CLAUDE]
    assert (now.startswith(saved), now.count(b"Search"), b"Search twice" in now) == (True, 1, True)
    lab.wf("install", "--uninstall")
    assert tree(lab) == before


def test_text_written_after_the_block_survives(lab, project):
    lab.home.write({CLAUDE: "Above"})
    project.wf("install")
    lab.home.write({name: lab.home.read(name) + "Below\n" for name in (CLAUDE, CODEX)})
    project.wf("install", "--uninstall")
    assert (lab.home.read(CLAUDE), lab.home.read(CODEX)) == ("Above\nBelow\n", "Below\n")


def test_edits_in_the_block_and_in_a_skill_are_merged_and_never_removed(lab, template, project):
    project.wf("install")
    lab.home.replace(CLAUDE, "Search first.", "Search my wiki first.")
    lab.home.replace(SKILL, "Note it.", "Note it in my wiki.")
    shutil.rmtree(lab.home.path / ".cache")
    release(template, project, "Write it down.", "Write it all down.")
    release(template, project, "Tag it.", "Tag it today.")
    project.wf("install")
    assert "my wiki first.\n- Then think.\n- Write it all down." in lab.home.read(CLAUDE)
    assert lab.home.read(SKILL) == INSTALLED.replace("Note it", "Note it in my wiki").replace("Tag it", "Tag it today")
    project.wf("install", "--uninstall", exit=1)
    assert sum(b"my wiki" in data for data in lab.home.files().values()) == 2
    assert not (lab.home.path / CODEX).exists()


def test_a_conflict_is_reported_and_the_file_left_alone(lab, template, project):
    project.wf("install")
    lab.home.replace(CLAUDE, "Search first.", "Ask me first.")
    lab.home.replace(GEMINI, "<!-- wf-sync:end -->\n", "")
    before = lab.home.read(CLAUDE), lab.home.read(GEMINI)
    release(template, project, "Search first.", "Search twice.")
    actions = [file["action"] for file in project.json("install", exit=1)["files"]]
    assert actions[:3] == ["conflict", "updated", "conflict"]
    assert (lab.home.read(CLAUDE), lab.home.read(GEMINI)) == before


def test_a_block_that_came_with_the_dotfiles_is_updated_only_if_unedited(lab, template, project):
    project.wf("install")
    lab.home.replace(CODEX, "Then think.", "Then sleep.")
    shutil.rmtree(lab.home.path / ".state")
    release(template, project, "Search first.", "Search twice.")
    project.wf("install", exit=1)
    assert ("twice" in lab.home.read(CLAUDE), "sleep" in lab.home.read(CODEX)) == (True, True)


def test_links_into_dotfiles_stay_links_and_get_one_block(lab, project):
    lab.home.write({"dotfiles/rules.md": "Mine\n", "dotfiles/skills/own/SKILL.md": "Mine\n"})
    for name, target in {
        CLAUDE: "rules.md",
        CODEX: "rules.md",
        ".claude/skills": "skills",
        ".gemini/skills": "skills",
    }.items():
        (lab.home.path / name).parent.mkdir(exist_ok=True)
        (lab.home.path / name).symlink_to(f"../dotfiles/{target}")
    before = tree(lab)
    project.wf("install")
    assert ((lab.home.path / CLAUDE).is_symlink(), lab.home.read(CODEX).count("Search first")) == (True, 1)
    assert lab.home.read(SKILL) == INSTALLED
    project.wf("install", "--uninstall")
    assert tree(lab) == before


def test_the_clis_own_variables_and_codexs_override_are_honoured(lab, project):
    lab.home.write({"cx/AGENTS.override.md": "Mine\n"})
    before = tree(lab)
    project.with_env(CLAUDE_CONFIG_DIR=str(lab.home.path / "cc"), CODEX_HOME=str(lab.home.path / "cx")).wf("install")
    assert all("Search first" in lab.home.read(name) for name in ("cc/CLAUDE.md", "cx/AGENTS.override.md"))
    assert (lab.home.read("cc/skills/lesson-global/SKILL.md"), (lab.home.path / ".claude").exists()) == (
        INSTALLED,
        False,
    )
    project.wf("install", "--uninstall")
    assert tree(lab) == before


def test_the_users_own_skill_and_a_utf_16_file_are_left_alone(lab, project):
    lab.home.write({SKILL: "Mine\n", CLAUDE: "Mine\n".encode("utf-16")})
    before = tree(lab)
    assert [file["action"] for file in project.json("install", exit=1)["files"]].count("kept") == 2
    project.wf("install", "--uninstall")
    assert tree(lab) == before


def test_skills_are_copied_where_links_fail_and_go_when_the_template_drops_them(lab, template, project):
    assert project.run("python", "-c", NO_LINKS, "install").returncode == 0
    assert not (lab.home.path / SKILL).parent.is_symlink()
    release(template, project, "Tag it.", "Tag it today.")
    project.wf("install")
    assert "today" in lab.home.read(SKILL)
    template.release({SOURCE: None})
    project.pull()
    project.wf("install")
    assert list(lab.home.path.rglob("lesson*")) == []


def test_a_second_install_of_the_bundled_rules_needs_no_copier_unless_its_defaults_changed(lab):
    lab.wf("install")
    again = lab.run("python", "-X", "importtime", "-m", "syncer", "install")
    assert again.returncode == 0 and "syncer.install" in again.stderr and "copier._main" not in again.stderr
    lab.home.write({".config/copier/settings.yml": "defaults: {language: zh}\n"})
    lab.wf("install")
    assert "记忆优先" in lab.home.read(CLAUDE)


@pytest.mark.parametrize("marker", ["wf:required", "WF: Required"])
def test_a_template_with_hidden_text_is_refused(lab, template, marker):
    template.release({"CLAUDE.md": RULES.replace("first", "first\u202e").replace("wf:required", marker)})
    before = tree(lab)
    assert "CLAUDE.md:4" in lab.wf("install", "--template", template.url, exit=2).stderr
    assert tree(lab) == before


def test_a_run_elsewhere_updates_from_where_the_rules_came(lab, template, project):
    project.wf("install")
    release(template, project, "Then think", "Then ponder")
    unrelated = lab.project(lab.template({"a.md": "a\n"}, name="other").url, "unrelated")
    unrelated.wf("install")
    assert "Then ponder" in lab.home.read(CLAUDE)
    shutil.rmtree(project.path)
    assert "is gone" in lab.wf("install", exit=2).stderr
    lab.wf("install", "--template", template.url, "--vcs-ref", "v1.0.0")
    lab.wf("install")
    assert "Then think" in lab.home.read(CLAUDE)


def test_gemini_follows_its_own_home_variable(lab, project):
    project.with_env(GEMINI_CLI_HOME=str(lab.home.path / "g")).wf("install")
    assert "Search first" in lab.home.read(f"g/{GEMINI}")
    assert lab.home.read("g/.agents/skills/lesson-global/SKILL.md") == INSTALLED
    assert not (lab.home.path / ".gemini").exists()


def test_links_under_a_skills_plain_name_are_replaced_and_its_edit_kept(lab, project):
    store, links = lab.home.path / ".config/wf-sync/skills/lesson", [".claude/skills/lesson", ".gemini/skills/lesson"]
    project.wf("install")
    (record,) = lab.home.path.rglob("installed.json")
    stored = json.loads(record.read_text())
    stored["files"] = {str(store / "SKILL.md"): STEPS}
    for link in (lab.home.path / link for link in links):
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(store)
        stored["links"][str(link)] = str(store)
    record.write_text(json.dumps(stored))
    (store / "SKILL.md").write_text(STEPS.replace("Tag it", "Tag it twice"))
    project.wf("install")
    assert lab.home.read(SKILL) == INSTALLED.replace("Tag it", "Tag it twice")
    assert sorted(path.parts[-3] for path in lab.home.path.glob(".*/skills/*")) == [".agents", ".claude"]


def test_a_formatter_is_no_edit(lab, template, project):
    project.wf("install")
    for name in (CLAUDE, SKILL):
        text = lab.home.read(name).replace("\n- ", "\n* ").replace("-->\n", "-->\n\n")
        lab.home.write({name: text.replace("Then think", "Then\n  think").replace("Judge it", "Judge\nit")})
    assert {file["action"] for file in project.json("install")["files"]} == {"unchanged"}
    release(template, project, "Then think", "Then ponder")
    project.wf("install")
    assert "Then ponder" in lab.home.read(CLAUDE)
    lab.home.replace(CLAUDE, "Then ponder", "Then\n  ponder")
    project.wf("install", "--uninstall")
    assert [name for name in lab.home.files() if name.endswith(".md")] == []
