"""`template new` and `template release`."""

import json
import re

import pytest
from kit import CONFIG, GUIDE, add_after

from syncer.authoring.changelog import in_order, next_version, with_entry

RULES = """\
# Harbour Log

- Import harbour_log, and deploy harbour-log with `${{ secrets.TOKEN }}`; {% if %} and {# are plain text.

<!-- wf:project -->
- The pilot boat is booked by phone.
<!-- /wf:project -->
"""


def release(template, *options, exit=0):
    return template.json("template", "release", *options, exit=exit)


def test_the_bundled_template_becomes_a_repository_that_works_and_releases(lab):
    lab.home.write({".config/git/ignore": ".claude\n"})
    lab.wf("template", "new", "rules")
    rules = lab.inside("rules")
    project = lab.project(rules.path)

    done = release(rules)

    assert ".claude/settings.json" in project.files() and not rules.git("status", "--short")
    assert (done["version"], done["combinations"]) == ("v1.0.0", {"rendered": 64, "possible": 256})
    assert "not an empty folder" in lab.wf("template", "new", "rules", exit=2).stderr


def test_a_projects_rule_files_come_back_and_nothing_else_is_taken(lab):
    general = {
        "AGENTS.md": "Read CLAUDE.md first. 先读规则。",
        "GEMINI.md": "@docs/style.md\n@./CLAUDE.md\n",
        "docs/style.md": "- Be brief.\n",
        ".claude/skills/harbour-log-deploy/SKILL.md": "Deploy HARBOUR-LOG.\n",
    }
    own = {
        "context.md": "PRIVATE state\n",
        "CLAUDE.local.md": "PRIVATE taste\n",
        ".claude/settings.local.json": '{"PRIVATE": 1}\n',
        ".claude/commands/key.md": "PRIVATE\nghp_" + "aB3dE5fG7h" * 3 + "J9kL1m\n",
        ".claude/commands/path.md": "PRIVATE: /home/mei/notes\n",
    }
    unrelated = {"src/main.py": "PRIVATE = 1\n", "README.md": "PRIVATE\n"}
    lab.inside("harbour-log").write(general | own | unrelated | {"CLAUDE.md": "\ufeff" + RULES.replace("\n", "\r\n")})

    made = lab.json("template", "new", "rules", "--from", "harbour-log")

    same, other = (lab.project(lab.path / "rules", name) for name in ("again/harbour-log", "tide-table"))
    assert {name: same.read(name) for name in general} == general
    assert same.read("CLAUDE.md").startswith(RULES.partition("<!--")[0])
    assert "# Tide Table\n\n- Import tide_table" in other.read("CLAUDE.md") and "tide-table" in other.read("context.md")
    assert {one["path"] for one in made["left_out"]} == {*own, "CLAUDE.md"}
    history = lab.inside("rules").git("log", "--patch", "--text")
    assert "PRIVATE" not in history and not any(word in history.lower() for word in ("pilot", "harbour"))


def test_changes_tagged_project_stay_out_of_a_new_template(lab, project):
    project.write({"GUIDE.md": add_after(GUIDE, "riskiest step.", "- Ask the harbour master.", "- Test harbour-log.")})
    project.tag("project", "master")

    lab.wf("template", "new", "rules", "--from", "project")

    assert lab.read("rules/template/GUIDE.md.jinja") == add_after(GUIDE, "riskiest step.", "- Test {{ project_name }}.")
    assert release(lab.inside("rules"))["tagged"]


def test_a_name_that_is_a_common_word_is_replaced_only_on_request(lab):
    lab.write({"shop/CLAUDE.md": "# Shop\n\n- Never shop for a library.\n"})
    assert "--name" in lab.wf("template", "new", "plain", "--from", "shop").stdout
    lab.wf("template", "new", "named", "--from", "shop", "--name", "Shop")
    assert lab.read("plain/template/CLAUDE.md.jinja").startswith(lab.read("shop/CLAUDE.md"))
    assert lab.read("named/template/CLAUDE.md.jinja").startswith("# {{ project_name }}\n\n- Never shop for a")


@pytest.mark.parametrize("rule", ["Be brief.", "言简意赅，不说废话。"])
def test_a_template_from_a_project_has_the_loop_and_passes_a_release(lab, rule):
    repeated = "- Run the whole suite before a push.\n"
    lab.inside("p").write(
        {
            "CLAUDE.md": f"- {rule} [a](docs/a.md#b)\n{repeated}{repeated}\n@README.md\n\nUse D:\\\\work.\n",
            "AGENTS.md": "- Use pnpm.\n",
            ".cursor/rules/style.mdc": "- Use tabs.\n",
            ".gitattributes": "*.sh eol=lf\n",
            "apps/api/AGENTS.md": "- Version every route.\n",
            **dict.fromkeys(["docs/a.md", "README.md", "context.md", ".workflow/REPO.md"], "# b\n"),
        }
    )
    left_out = lab.json("template", "new", "rules", "--from", "p")["left_out"]

    assert "apps/api/AGENTS.md" in [one["path"] for one in left_out] and release(lab.inside("rules"))["tagged"]
    project = lab.project(lab.path / "rules")
    assert project.read("CLAUDE.md").startswith(f"- {rule} a\n") and "wf:required memory-first" in project.read(
        "CLAUDE.md"
    )
    assert "wf-sync hook" in project.read(".codex/hooks.json") and project.read(".claude/skills/record-lesson/SKILL.md")


def test_links_stay_links(lab):
    source = lab.inside("p")
    source.write(
        {"AGENTS.md": "- Be brief.\n", ".agents/skills/ship/SKILL.md": "Ship.\n", ".claude/settings.json": "{}\n"}
    )
    (source.path / "CLAUDE.md").symlink_to(source.path / "AGENTS.md")
    (source.path / ".claude/skills").symlink_to("../.agents/skills")
    lab.wf("template", "new", "rules", "--from", "p")

    project = lab.project(lab.path / "rules")

    assert [str((project.path / name).readlink()) for name in ("CLAUDE.md", ".claude/skills")] == [
        "AGENTS.md",
        "../.agents/skills",
    ]
    assert project.read("CLAUDE.md").count("wf:required memory") == 1 and project.read(
        ".claude/skills/record-lesson/SKILL.md"
    )
    assert release(lab.inside("rules"))["tagged"] and project.changes() == []


def test_a_line_is_held_back_and_not_its_document(lab):
    key = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", "MEI" + "aB3dE5fG7h" * 6, "-----END " + "PRIVATE KEY-----"])
    rules = f"- Be brief.\n- Never read\n  /home/mei/notes.\n\n```\nmake\n{key}\n```\n"
    allowed = '{\n  "permissions": {\n    "allow": [\n      "Bash(ls)",\n      "Read(/home/mei/**)"\n    ]\n  }\n}\n'
    lab.inside("p").write(
        {"CLAUDE.md": rules, ".claude/settings.json": allowed, ".claude/hooks/a.sh": "cd /home/mei\nrm x\n"}
    )

    assert "line 3" in lab.wf("template", "new", "rules", "--from", "p").stdout

    project = lab.project(lab.path / "rules")
    assert project.read("CLAUDE.md").startswith("- Be brief.\n\n```\nmake\n```\n")
    assert json.loads(project.read(".claude/settings.json"))["permissions"] == {"allow": ["Bash(ls)"]}
    assert not re.search("/mei|MEI|rm x", lab.inside("rules").git("log", "--patch", "--text"))


def test_a_folder_without_rules_makes_no_template(lab):
    lab.write({"plain/main.py": ""})
    assert "no rule file" in lab.wf("template", "new", "rules", "--from", "plain", exit=2).stderr
    assert not (lab.path / "rules").exists()


def test_a_release_reaches_projects_once_its_command_has_pushed_it(template, project):
    template.write({"template/GUIDE.md": GUIDE + "- Sign the tag.\n"})
    assert "uncommitted" in template.wf("template", "release", exit=2).stderr
    template.git("commit", "--all", "--message", "Sign tags")
    assert not release(template, "--dry-run")["tagged"] and "CHANGELOG.md" not in template.files()

    command = template.inside("template").wf("template", "release").stdout.splitlines()[-1].removeprefix("Next: ")

    assert command == "git push --atomic origin main v1.1.0" and not project.json("status")["behind"]
    assert template.git("show", "v1.1.0:CHANGELOG.md").endswith("\n\n- Sign tags\n")
    template.run(*command.split())
    assert project.pull() == {"GUIDE.md": "updated"}
    assert release(template)["version"] is None


@pytest.mark.parametrize(("fault", "rule"), [("[gone](gone.md)", "broken-link"), ("{{ 1 / 0 }}", "render")])
def test_a_finding_under_rare_answers_stops_the_release(lab, fault, rule):
    questions = "owner: {type: str}\nci: false\nhost: {choices: [a, b], when: '{{ ci }}', default: a}\n"
    template = lab.template({"GUIDE.md": GUIDE}, CONFIG + questions)
    template.push({"CLAUDE.md.jinja": f"{{% if host == 'b' %}}{fault}{{% endif %}}\n"})

    (finding,) = release(template, exit=1)["findings"]

    assert (finding["rule"], finding["answers"]) == (rule, {"ci": True, "host": "b"})
    assert template.git("tag") == "v1.0.0\n" and not template.git("status", "--short")


def test_many_questions_are_sampled_and_the_output_says_so(lab):
    template = lab.template({"GUIDE.md": GUIDE}, CONFIG + "".join(f"option{n}: false\n" for n in range(20)))
    template.push({"MORE.md": "More\n"})
    assert "64 of 1,048,576 combinations" in template.wf("template", "release").stdout


def test_a_translation_is_owed_until_it_is_made(lab):
    template = lab.template({"GUIDE.en.md": GUIDE, "GUIDE.zh.md": "# 指南\n"})
    owed = []
    for files in ({"GUIDE.en.md": GUIDE + "- Sign.\n"}, {"MORE.md": "More\n"}, {"GUIDE.zh.md": "# 指南\n- 签名。\n"}):
        template.push(files)
        owed.append([one["path"] for one in release(template)["translations_owed"]])
    assert owed == [["template/GUIDE.zh.md"], ["template/GUIDE.zh.md"], []]


def test_no_changelog_is_written_where_projects_would_receive_it(lab):
    template = lab.template({"GUIDE.md": GUIDE}, "project_name: harbour-log\n")
    template.push({"MORE.md": "More\n"})
    assert "_exclude" in template.wf("template", "release").stderr
    assert "CHANGELOG.md" not in template.files() and "- Work" in template.git("tag", "-n9", "v1.1.0")


def test_a_release_that_git_turns_down_changes_nothing(template):
    template.push({"MORE.md": "More\n"})
    head = template.git("rev-parse", "HEAD")
    for version, cause in (("latest", "for a version"), ("1.0", "not later")):
        assert cause in template.wf("template", "release", "--version", version, exit=2).stderr
    template.write({".git/refs/tags/v1.1.0.lock": ""})

    template.wf("template", "release", exit=2)

    assert template.git("rev-parse", "HEAD") == head and not template.git("status", "--short")


@pytest.mark.parametrize(
    ("tags", "expected"),
    [("v1.9.3 v1.10.2 latest", "v1.11.0"), ("0.3", "0.4"), ("v7", "v8"), ("v1.2.0 v2.0.0rc1", "v2.0.0")],
)
def test_the_next_version_follows_the_last(tags, expected):
    assert next_version(in_order(tags.split()), None) == expected


def test_an_entry_takes_over_unreleased_notes_and_keeps_line_endings():
    saved = b"# Changes\r\n\r\n## [Unreleased]\r\n\r\nBy hand.\r\n\r\n## v1\r\n"
    assert with_entry(saved, "CHANGELOG.md", "## v2\n") == saved.replace(b"By", b"## v2\r\n\r\nBy")
