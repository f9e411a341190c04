"""`lessons`, and `recall` over memories, with made-up memories in the agents' formats."""

import json
import re

import pytest

from syncer.lessons.listing import find_lesson

LESSON = "Test against a real database, never a mock."


def note(text=LESSON, kind="feedback"):
    front = f"---\nname: a-note\ndescription: Tests: no mocks\nmetadata:\n  type: {kind}\n---\n"
    return f"{front}\n{text}\n\n**Why:** The migration\nfailed.\n**How to apply:** In every suite.\n"


def claude(lab, project, home="home/.claude"):
    return lab.inside(f"{home}/projects/{re.sub('[^A-Za-z0-9]', '-', str(project.path))}/memory")


def texts(folder, *arguments):
    return [lesson["text"] for lesson in folder.json("lessons", *arguments)["lessons"]]


def recalled(project, query):
    return [hit["text"] for hit in project.json("recall", query)["hits"] if hit["origin"] == "memory"]


def test_claudes_guidance_is_listed_with_its_reason_and_only_read(lab, project):
    memory = claude(lab, project)
    memory.write(
        {
            "database.md": "\ufeff" + note().replace("\n", "\r\n"),
            "flat.md": "---\ntype: feedback\n---\nSmall commits.\n",
            "person.md": note("Ann never drinks coffee.", "user"),
            "freeze.md": "---\ntype: project\n---\nThe freeze starts in March.\n",
            "MEMORY.md": "# Index\n\n- [Database](database.md): never mock\n- 提交前先跑测试\n- The API is in src.\n",
        }
    )
    before = memory.files()
    found = project.inside("src").json("lessons")["lessons"]
    assert [one["text"] for one in found] == ["提交前先跑测试", LESSON, "Small commits."]
    assert (found[1]["why"], found[1]["how"]) == ("The migration failed.", "In every suite.")
    assert (recalled(project, "freeze"), recalled(project, "coffee")) == (["The freeze starts in March."], [])
    assert memory.files() == before and project.git("status", "--porcelain") == ""


def test_a_lesson_goes_once_a_rule_holds_it_but_not_for_a_rule_that_is_only_alike(lab, project):
    claude(lab, project).write({"a.md": note("Always indent Python files with tabs.")})
    for rule in ("Never indent Python files with tabs.", "Always indent Python files with spaces."):
        project.write({"CLAUDE.md": f"- {rule}\n"})
        assert [one["similar"] for one in project.json("lessons")["lessons"]] == [["CLAUDE.md:1"]]
    project.write({"CLAUDE.md": "* **Always** indent Python\n  files with tabs. It is never wrong.\n"})
    assert texts(project) == []


def test_a_lesson_is_found_by_its_id_and_stays_dismissed(lab, project, monkeypatch):
    claude(lab, project).write({"a.md": note()})
    (listed,) = project.json("lessons")["lessons"]
    for name, value in lab.env.items():
        monkeypatch.setenv(name, value)
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    lesson = find_lesson([project.path], listed["id"])
    assert (lesson.text, lesson.why, find_lesson([project.path], "m0")) == (LESSON, "The migration failed.", None)
    project.wf("lessons", "--dismiss", "m0", exit=2)
    project.wf("lessons", "--dismiss", listed["id"])
    claude(lab, project).write({"a.md": None, "b.md": note(LESSON.replace("real ", "*real*\n"))})
    assert texts(project) == []


def test_what_several_projects_learned_stands_once_and_first(lab, template):
    one, two = (lab.project(template.url, f"code/{name}") for name in ("one", "two"))
    claude(lab, one).write({"a.md": note("Use tabs in makefiles."), "b.md": note()})
    claude(lab, two).write(
        {"a.md": note("Never use tabs in makefiles."), "b.md": note(LESSON.replace("a mock", "mocks"))}
    )
    first, *others = lab.json("lessons", "code")["lessons"]
    assert (first["text"], len(first["projects"]), len(first["other_wordings"]), len(others)) == (LESSON, 2, 1, 2)
    assert texts(one) == ["Use tabs in makefiles.", LESSON]
    assert len(texts(lab, "code", "--dismiss", first["id"])) == 2


def test_a_worktree_and_moved_folders_have_the_projects_memory(lab, project):
    project.git("worktree", "add", "../linked")
    claude(lab, project, "moved").write({"a.md": note()})
    linked = lab.inside("linked").with_env(CLAUDE_CONFIG_DIR=str(lab.path / "moved"))
    assert (texts(project), texts(linked)) == ([], [LESSON])
    lab.write({"moved/projects/named/memory/a.md": note("Sign tags.")})
    assert "Sign tags." in texts(linked.with_env(CLAUDE_CODE_PROJECT_DIR_NAME="named"))


def test_a_setting_moves_the_memory_unless_it_came_with_the_repository(lab, project):
    lab.home.write({"notes/a.md": note()})
    project.write({".claude/settings.local.json": json.dumps({"autoMemoryDirectory": "~/notes"})})
    assert texts(project) == [LESSON]
    project.commit()
    assert texts(project) == []


@pytest.mark.parametrize("names", [("项目一", "项目二"), (f"{'x' * 200}/one", f"{'x' * 200}/two")], ids=["zh", "long"])
def test_a_project_whose_folder_gets_the_same_name_does_not_get_the_memory(lab, template, names):
    one, two = (lab.project(template.url, name) for name in names)
    name = re.sub("[^A-Za-z0-9]", "-", str(one.path))
    folder = lab.home.inside(f".claude/projects/{name if len(name) <= 200 else name[:200] + '-1x2y'}")
    folder.write({"memory/a.md": note(), "0b7e.jsonl": json.dumps({"cwd": str(one.path)})})
    assert (texts(one), texts(two), recalled(two, "database")) == ([LESSON], [], [])


def test_codexs_one_file_is_split_by_project(lab, project):
    def group(folder, animal):
        return (
            f"# Task Group: zoo\n\nscope: feeding\napplies_to: cwd={folder}; reuse_rule=any\n\n## Task 1: feed\n\n"
            f"- rollout of the {animal}\n\n## User preferences\n\n- the {animal} eats first [Task 1][Task 2]\n\n"
            f"## Reusable knowledge\n\n- The {animal} pen is in src. [Task 1]\n\n"
        )

    other = lab.inside("project two").path
    text = group(f"{project.path}/src and its tests", "walrus") + group(other, "otter") + group("anywhere", "heron")
    lab.write({"cx/memories/MEMORY.md": text})
    project = project.with_env(CODEX_HOME=str(lab.path / "cx"))
    assert texts(project) == ["the walrus eats first"]
    assert (len(recalled(project, "walrus")), recalled(project, "otter heron")) == (2, [])


@pytest.mark.parametrize("told_by", ["registry", "marker"])
def test_geminis_folder_is_looked_up_and_not_guessed(lab, project, told_by):
    gemini = lab.inside("g/.gemini")
    said = "- The user's name is Ann.\n- Run the linter before a commit.\n  - Also on docs.\n"
    gemini.write({"tmp/project-1/memory/MEMORY.md": said, "tmp/project/memory/MEMORY.md": "- Never feed otters.\n"})
    if told_by == "registry":
        gemini.write({"projects.json": json.dumps({"projects": {str(project.path): "project-1", "/o": "project"}})})
    else:
        gemini.write({"tmp/project-1/.project_root": str(project.path)})
    found = texts(project.with_env(GEMINI_CLI_HOME=str(lab.path / "g")))
    assert found == ["Run the linter before a commit.\n  - Also on docs."]


def test_damaged_unknown_and_secret_files_are_skipped_and_named(lab, project):
    token = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    bad = {"binary.md": b"\0\1", "latin.md": b"Never caf\xe9\n", "yaml.md": "---\ntype: [\n---\nNever.\n"}
    bad |= {"open.md": "---\ntype: user\nNever.\n", "index.db": "x", "key.md": note(f"Always log in with {token}")}
    claude(lab, project).write({"good.md": note(), **bad})
    found = project.json("lessons")
    assert [one["text"] for one in found["lessons"]] == [LESSON]
    assert [name for name in bad if name not in " ".join(found["skipped"])] == []
    shown = project.wf("recall", "log in")
    assert "binary.md" in shown.stderr and token not in shown.stdout + json.dumps(found)
