"""`init`, and what adoption makes of hand-written rule files."""

import pytest
from kit import GUIDE

from syncer.sync.evident import language_of

COMMON = "- Never commit a generated file."
OWN = f"# Ours\n\n## Habits\n\n{COMMON}\n"
CHINESE = "# 规则\n\n- 提交之前先运行 `pnpm test`，不要提交生成的文件。\n"
MEMORY_FIRST = "wf:required memory-first"


def existing(lab, name, files, links=None):
    project = lab.inside(f"code/{name}")
    project.git("init")
    project.write(files)
    for link, target in (links or {}).items():
        (project.path / link).symlink_to(target)
    project.commit()
    return project


def init(lab, *options, exit=0):
    report = lab.json("init", "rules", "code", "--jobs", "1", *options, exit=exit)
    return report | {"projects": {one["path"].rpartition("/")[2]: one for one in report["projects"]}}


def test_each_projects_files_give_its_answers_and_its_text_stays_first(lab):
    layouts = {
        "claude": ({"CLAUDE.md": CHINESE}, {}, "zh CLAUDE.md claude"),
        "unclosed": ({"CLAUDE.md": OWN + "\n```\nmake\n"}, {}, "en CLAUDE.md claude"),
        "untitled": ({"AGENTS.md": f"{COMMON}\n"}, {}, "en AGENTS.md codex"),
        "imported": ({"AGENTS.md": OWN, "CLAUDE.md": "Read @./AGENTS.md.\n"}, {}, "en AGENTS.md claude codex"),
        "named": ({"AGENTS.md": OWN + GUIDE, "CLAUDE.md": "See AGENTS.md.\n"}, {}, "en AGENTS.md claude codex"),
        "linked": ({"AGENTS.md": OWN}, {"CLAUDE.md": "AGENTS.md"}, "en AGENTS.md claude codex"),
        "reverse": ({"CLAUDE.md": OWN}, {"AGENTS.md": "CLAUDE.md"}, "en CLAUDE.md claude codex"),
        "gemini": ({"CLAUDE.md": OWN, "GEMINI.md": "See CLAUDE.md\n"}, {}, "en CLAUDE.md claude gemini"),
    }
    projects = {name: existing(lab, name, files, links) for name, (files, links, _) in layouts.items()}
    existing(lab, "plain", {"main.py": ""})

    rows = init(lab)["projects"]

    assert rows.keys() == layouts.keys() and not lab.inside("rules").git("tag")
    for name, (files, links, expected) in layouts.items():
        project, answers = projects[name], rows[name]["answers"]
        assert [answers["language"], answers["home"], *answers["agents"]] == expected.split()
        assert all(project.read(path).startswith(text) for path, text in files.items())
        assert [path for path in files if MEMORY_FIRST in project.read(path)] == [answers["home"]]
        assert all((project.path / link).is_symlink() for link in links) and "WORKFLOW.md" not in project.files()
        assert project.json("check")["findings"] == [] and project.pull() == {}
    assert projects["imported"].read("CLAUDE.md") == "Read @./AGENTS.md.\n"
    assert projects["named"].read("CLAUDE.md").endswith("\n@AGENTS.md\n")
    assert projects["gemini"].read("GEMINI.md") == "See CLAUDE.md\n\n@./CLAUDE.md\n"
    assert projects["linked"].wf("hook", "start").stdout == ""


def test_a_dry_run_shows_it_all_and_a_second_run_adopts_only_what_is_new(lab):
    first, _ = (existing(lab, name, {"CLAUDE.md": OWN, ".gitignore": ".claude\n"}) for name in ("kestrel", "heron"))
    before = first.files()
    shown = lab.wf("init", "rules", "code", "--dry-run").stdout
    assert all(text in shown for text in (f"+<!-- {MEMORY_FIRST}", "2 of 2 projects", "Git ignores .claude/settings"))
    assert first.files() == before and not (lab.path / "rules").exists() and not (lab.home.path / ".config").exists()

    assert [group["diff"] for group in init(lab)["groups"]] == [f"+{COMMON}\n"]
    assert any((lab.home.path / ".config/wf-sync/automatic").iterdir())
    existing(lab, "plover", {"CLAUDE.md": OWN})
    again = init(lab)

    assert [row["result"] for row in again["projects"].values()] == ["current", "current", "adopted"]
    assert len(again["groups"][0]["projects"]) == 3 and COMMON not in lab.inside("rules").git("log", "--all", "-p")
    first.wf("undo")
    assert first.files() == before


def test_a_failing_project_stops_no_other_and_other_templates_stay(lab):
    existing(lab, "broken", {"CLAUDE.md": OWN, ".wf-sync.yml": "format: 9\n"})
    lab.project(lab.our_template("team").url, "code/taken")
    scaffold = lab.project(lab.template({"main.py": "pass\n", "README.md": "A\n", "docs/a.md": "A\n"}).url, "code/app")
    scaffold.commit({"CLAUDE.md": OWN, "main.py": "print()\n", "README.md": "B\n", "docs/a.md": "B\n"})

    rows = init(lab, exit=1)["projects"]

    assert {name: row["result"] for name, row in rows.items()} == {
        "app": "adopted",
        "broken": "failed",
        "taken": "skipped",
    }
    scaffold.replace("CLAUDE.md", COMMON, f"{COMMON}\n- Ring the bell.")
    assert "1 untagged change" in scaffold.wf("hook", "start").stdout
    only = lab.json("fleet", "status", "code", "--only", "rules")["projects"]
    assert [(row["result"], row.get("untagged")) for row in only] == [("current", 1)]
    (lab.path / "upstream.git").rename(lab.path / "gone.git")
    assert lab.json("fleet", "pull", "code/app", "--only", "rules")["projects"][0]["result"] == "current"
    assert "No project there uses" in lab.wf("fleet", "status", "code/app", "--only", "nothing", exit=2).stderr


def test_only_limits_a_list_of_repositories_too(lab, template, project):
    other = lab.project(lab.template({"A.md": "a\n"}, name="scaffold").url, "other")
    lab.write({"repos.txt": f"{project.path}\n{other.path}\n"})
    template.release({"GUIDE.md": GUIDE + "- Sign the tag.\n"})
    rows = lab.json("fleet", "pull", "--repos", "repos.txt", "--only", template.url, "--dry-run")["projects"]
    assert [row["result"] for row in rows] == ["behind", "skipped"]


def test_on_a_terminal_each_shared_rule_is_offered(lab):
    projects = [existing(lab, name, {"CLAUDE.md": OWN}) for name in ("kestrel", "heron")]
    keys = [("[q]uit?", "s"), ("Reason", "Both have it\n"), ("this?", "y\n")]
    assert lab.on_terminal("init", "rules", "code", keys=keys).returncode == 0
    assert COMMON in lab.project(lab.path / "rules", roles=False).read("CLAUDE.md")
    for project in projects:
        project.pull()
        assert project.read("CLAUDE.md").count(COMMON) == 1


def test_the_methodology_is_there_for_the_asking_and_bad_arguments_make_nothing(lab):
    project = existing(lab, "kestrel", {"CLAUDE.md": OWN, "WORKFLOW.md": "# Ours\n\n- Plan first.\n"})
    for arguments in (["code", "--data", "role=true"], ["code", "--data", "home=x"], ["gone"], ["bin"]):
        lab.wf("init", "rules", *arguments, exit=2)
    assert not (lab.path / "rules").exists() and "not an empty" in lab.wf("init", "bin", "code", exit=2).stderr

    files = init(lab, "--data", "cross_machine=true")["projects"]["kestrel"]["files"]

    actions = {file["path"]: file["action"] for file in files}
    assert (actions["WORKFLOW.md"], actions["CROSS-MACHINE.md"]) == (
        "kept",
        "added",
    ) and "PARALLEL-WORK.md" not in actions
    project.wf("pull", "--take", "WORKFLOW.md")
    assert "overseer" in project.read("WORKFLOW.md")


def test_codex_still_reads_to_the_end_of_a_long_file(lab):
    project = existing(lab, "long", {"AGENTS.md": "".join(f"- Rule {number:0990}.\n" for number in range(32))})
    init(lab)
    assert project.read(".codex/config.toml") == "project_doc_max_bytes = 65536\n"
    project.wf("check")


def test_rules_behind_an_import_are_loaded_once(lab):
    url = lab.our_template().url
    fresh = lab.project(url, "fresh").read("CLAUDE.md")
    upkeep = fresh[fresh.index("## Keeping") : fresh.index("## Rules for")]
    for name, pasted in (("fresh", fresh), ("part", upkeep)):
        project = existing(lab, name, {"CLAUDE.md": "# Ours\n\n@RULES.md\n", "RULES.md": pasted})
        project.wf("adopt", url)
        loaded = project.read("CLAUDE.md") + project.read("RULES.md")
        assert [loaded.count(text) for text in ("Ask the person before", MEMORY_FIRST)] == [1, 1]
        assert project.json("check")["findings"] == [] and project.pull() == {}


@pytest.mark.parametrize("options", [[], ["--data", "home=CLAUDE.md"]])
def test_adopt_hides_no_agents_md(lab, options):
    project = existing(lab, "kestrel", {"AGENTS.md": OWN})
    project.wf("adopt", lab.our_template().url, *options)
    assert "@AGENTS.md" in project.read("CLAUDE.md") and (MEMORY_FIRST in project.read("CLAUDE.md")) == bool(options)
    project.wf("check")


def test_changing_an_answer_carries_edits_and_tags_and_drops_what_is_unused(lab):
    project = lab.project(lab.our_template().url)
    project.replace("CLAUDE.md", "## Rules for", "## Releases\n\n- Ship on Mondays.\n\n## Rules for")
    project.tag("project", "Mondays")
    before = project.read("CLAUDE.md")
    for home in ("AGENTS.md", "CLAUDE.md"):
        project.wf("pull", "--data", f"home={home}")
        assert [(change["path"], change["tag"]) for change in project.changes()] == [(home, "project")]
    assert project.read("CLAUDE.md") == before
    project.wf("pull", "--data", "roles=false", "--data", "agents=[claude]")
    assert not {"WORKFLOW.md", "CROSS-MACHINE.md", "AGENTS.md", ".codex/hooks.json"} & project.files().keys()


def test_a_second_file_with_rules_can_become_the_home(lab):
    project = existing(lab, "both", {"CLAUDE.md": OWN, "AGENTS.md": f"# Other\n\n- Use pnpm.\n\n{'Long. ' * 5400}\n"})
    init(lab)
    project.wf("pull", "--data", "home=AGENTS.md")
    assert all(change["adopted"] for change in project.changes())
    assert "project_doc_max_bytes" in project.read(".codex/config.toml")
    texts = (COMMON, "Use pnpm.", MEMORY_FIRST, "@AGENTS.md")
    assert [project.read("AGENTS.md").count(text) for text in texts] == [0, 1, 1, 0]
    assert [project.read("CLAUDE.md").count(text) for text in texts] == [1, 0, 0, 1]
    rules = lab.inside("rules")
    rules.commit({"template/fragments/en/learned.md.jinja": "## Learned\n\n- Sign every tag.\n"})
    project.pull()
    assert "Sign every tag." in project.read("AGENTS.md")


@pytest.mark.parametrize(
    ("text", "language"),
    [(CHINESE, "zh"), (GUIDE + "Label it 提交.", "en"), ("生成されたファイルをコミットしない。", "en")],
)
def test_the_language_is_told_from_the_text(text, language):
    assert language_of([text]) == language


def test_the_sentence_that_opens_a_generated_file_is_no_shared_rule(lab):
    rule = "This file provides guidance to agents. Keep it under 200 lines."
    openings = [
        "This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.",
        "> This file provides guidance to agentic coding tools\n> when working with code in this repository.",
        "本文件为 Claude Code (claude.ai/code) 在此代码库中工作时提供指导。",
    ]
    for name in ("kestrel", "heron"):
        existing(lab, name, {"CLAUDE.md": "\n\n".join(["# CLAUDE.md", *openings, rule]) + "\n"})
    for report in (init(lab), lab.json("fleet", "harvest", "code", "--jobs", "1")):
        assert [group["diff"] for group in report["groups"]] == [f"+{rule}\n"]


def test_a_second_run_does_not_call_a_project_current_that_is_behind(lab):
    sender, other = (
        existing(lab, name, {"CLAUDE.md": f"# Ours\n\n- Feed the {name}.\n"}) for name in ("kestrel", "heron")
    )
    init(lab)
    sender.wf("share", "-m", "Sign every tag.", "--publish", "--yes")
    before = other.files()
    rows = init(lab)["projects"]
    assert {name: row["result"] for name, row in rows.items()} == {"kestrel": "current", "heron": "behind"}
    assert other.files() == before


def test_gemini_md_imports_the_rules_if_it_is_the_only_rule_file(lab):
    project = existing(lab, "solo", {"GEMINI.md": OWN})
    init(lab)
    assert project.read("GEMINI.md") == f"{OWN}\n@./AGENTS.md\n" and MEMORY_FIRST in project.read("AGENTS.md")
    assert all(change["adopted"] for change in project.changes()) and project.json("check")["findings"] == []


def test_a_rule_file_in_another_letter_case_is_named_and_not_doubled(lab):
    project = existing(lab, "app", {"Claude.md": OWN})
    row = init(lab, exit=1)["projects"]["app"]
    assert "Claude.md" in row["error"] and list(project.files()) == ["Claude.md"]
