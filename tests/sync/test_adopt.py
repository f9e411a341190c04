"""Attaching projects whose files were copied or written by hand."""

import json

import pytest
from kit import GUIDE, add_after

RULES = [
    "Back up before a migration.", "Pin every dependency.", "Log in UTC.", "Review your own diff first.",
    "Delete dead code.", "Rotate keys each quarter.", "Prefer small releases.", "Measure, then tune.", "Say thanks.",
]  # fmt: skip


def version(number):
    text = add_after(GUIDE, "riskiest step.", *(f"- {rule}" for rule in RULES[: number - 1]))
    return text.replace("whole suite", "entire suite") if number > 5 else text


def test_version_three_of_ten_copied_and_edited(lab):
    template = lab.template({"GUIDE.md.jinja": "For {{ project_name }}.\n\n" + version(1), "OLD.md": version(4)})
    for number in range(2, 11):
        template.release({"GUIDE.md.jinja": "For {{ project_name }}.\n\n" + version(number)})
    template.release({"OLD.md": None, "NEW.md": version(5)})

    def edited(text):
        text = text.replace("- Tag the release.\n", "").replace("every dependency", "every dependency but ours")
        return f"For harbour-log.\n\n{text}- Ring the bell.\n"

    project = lab.inside("project")
    project.write({"GUIDE.md": edited(version(3)), "OLD.md": version(4), "main.py": "pass\n"})
    before = project.files()
    assert "Say thanks." in project.wf("adopt", template.url, "--dry-run").stdout and project.files() == before
    project.wf("adopt", template.url)
    assert project.read("GUIDE.md") == edited(version(10))
    assert project.read("NEW.md") == version(5) and "OLD.md" not in project.files()
    assert [change["tag"] for change in project.changes()] == ["untagged"] * 3
    assert "pull" in project.wf("adopt", template.url, exit=2).stderr
    project.wf("undo")
    assert project.files() == before


def test_hand_written_files_keep_every_line_and_gain_the_template_once(lab):
    template = lab.our_template()
    fresh = lab.project(template.url, "fresh", project_name="shop", rules_also_in="[AGENTS.md]")
    title, sections = fresh.read("CLAUDE.md").split("\n", 1)
    heading, pasted = (next(line for line in sections.splitlines() if line.startswith(mark)) for mark in ("## ", "- "))
    own = {
        "CLAUDE.md": f"# Shop\r\n\r\n- Prices are in cents.\r\n\r\n{heading}\r\n\r\n{pasted}\r\n",
        "AGENTS.md": "Use pnpm.",
        "context.md": "Our notes\n",
        ".gitattributes": "*.png binary\n",
        ".claude/settings.json": json.dumps({"model": "x", "hooks": {"Stop": []}}, indent=2),
    }
    project = lab.inside("shop")
    project.git("init")
    project.write(own)
    project.inside("src").wf("adopt", "../../upstream.git")
    assert project.read("CLAUDE.md") == f"# Shop\n\n- Prices are in cents.\n{sections}".replace("\n", "\r\n")
    assert project.read("AGENTS.md") == f"Use pnpm.\n{sections}".removesuffix("\n")
    assert title not in project.read("CLAUDE.md") and all(change["adopted"] for change in project.changes())
    assert project.read("context.md") == "Our notes\n"
    assert {"*.png binary", *fresh.read(".gitattributes").splitlines()} <= set(
        project.read(".gitattributes").splitlines()
    )
    settings = json.loads(project.read(".claude/settings.json"))
    assert settings["model"] == "x" and settings["hooks"].keys() == {"Stop", "SessionStart", "UserPromptSubmit"}
    assert project.pull() == {}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_language_of_the_copied_files_is_recognised(lab, language):
    template = lab.our_template()
    project = lab.inside("copied")
    project.write({"WORKFLOW.md": lab.project(template.url, language=language).read("WORKFLOW.md")})
    project.wf("adopt", template.url, "--data", "project_name=project")
    assert f"language: {language}" in project.read(".copier-answers.yml") and project.changes() == []


def test_a_hook_with_the_same_matcher_is_no_copy_of_the_templates(lab):
    def settings(*commands):
        groups = [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]} for command in commands]
        return json.dumps({"hooks": {"PreToolUse": groups}}, indent=2) + "\n"

    template, project = lab.template({"settings.json": settings("./bin/guard")}), lab.inside("shop")
    project.git("init")
    project.write({"settings.json": settings("./bin/audit")})
    project.wf("adopt", template.url)
    assert project.read("settings.json") == settings("./bin/audit", "./bin/guard")


def test_settings_that_only_look_like_the_templates_gain_its_entries(lab):
    def settings(*denied):
        return json.dumps({"permissions": {"allow": ["Read"], "deny": list(denied)}}, indent=2) + "\n"

    template = lab.template({"settings.json": settings("Read(.env)"), ".gitignore": "dist\nbuild\n.env\n"})
    repository = lab.inside("mono")
    repository.git("init")
    package = repository.inside("packages/api")
    package.write({"settings.json": settings("Bash(rm)"), ".gitignore": "dist\nbuild\n"})
    package.wf("adopt", template.url)
    assert sorted(json.loads(package.read("settings.json"))["permissions"]["deny"]) == ["Bash(rm)", "Read(.env)"]
    assert ".env" in package.read(".gitignore")


@pytest.mark.parametrize(
    ("name", "encoding", "cause"),
    [("Claude.md", "utf-8", "git mv Claude.md"), ("CLAUDE.md", "utf-16", "UTF-16"), ("CLAUDE.md", "gbk", "encoding")],
)
def test_a_main_file_that_agents_cannot_read_is_refused_with_the_cause(lab, name, encoding, cause):
    template = lab.template({"CLAUDE.md": GUIDE})
    project = lab.inside("project")
    project.write({name: "# 规则\n\n- 先查记忆，再动手。\n".encode(encoding)})
    assert cause in project.wf("adopt", template.url, exit=2).stderr
    assert list(project.files()) == [name]
