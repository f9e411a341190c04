"""Whatever rule files a project had, each of its agents gets the shared rules, and none gets another agent's."""

import re

import pytest
from kit import GUIDE

from syncer.project.folder import Folder
from syncer.sync.evident import loaded_with

CLAUDE, AGENTS, GEMINI = "CLAUDE.md", "AGENTS.md", "GEMINI.md"
RULE, COMMON = "Sign every tag.", "- Never commit a generated file."


def own(reader):
    return f"# Ours\n\n## Habits\n\n- Only {reader} may ring the bell.\n"


def existing(lab, name, files, links=None):
    project = lab.inside(f"code/{name}")
    project.git("init")
    project.write(files)
    for link, target in (links or {}).items():
        (project.path / link).symlink_to(target)
    return project


def loaded(project, main_file):
    return "".join(map(project.read, loaded_with(Folder(project.path), main_file)))


LAYOUTS = {
    "three": ({CLAUDE: own("Claude"), AGENTS: own("Codex"), GEMINI: own("Gemini")}, {}),
    "no-claude": ({AGENTS: own("Codex"), GEMINI: own("Gemini")}, {}),
    "hidden": ({f".claude/{CLAUDE}": own("Claude"), AGENTS: own("Codex")}, {}),
    "empty": ({CLAUDE: "", AGENTS: own("Codex")}, {}),
    "no-import-for-codex": ({CLAUDE: own("Claude"), AGENTS: f"{own('Codex')}\n@{CLAUDE}\n"}, {}),
    "imports-the-second": ({CLAUDE: own("Claude"), AGENTS: own("Codex"), GEMINI: f"@./{AGENTS}\n"}, {}),
    "links-to-the-second": ({CLAUDE: own("Claude"), AGENTS: own("Codex")}, {GEMINI: AGENTS}),
    "imported-by-the-home": ({CLAUDE: f"{own('Claude')}\n@{GEMINI}\n", GEMINI: own("Gemini")}, {}),
    "imports-two": ({CLAUDE: f"@{AGENTS}\n@{GEMINI}\n", AGENTS: own("Codex"), GEMINI: own("Gemini")}, {}),
}


def test_a_shared_rule_reaches_each_agent_once(lab):
    projects = {name: existing(lab, name, *layout) for name, layout in LAYOUTS.items()}
    lab.wf("init", "rules", "code", "--jobs", "1")
    projects["three"].wf("share", "-m", RULE, "--publish", "--yes")
    lab.wf("fleet", "pull", "code", "--jobs", "1")
    for name, (files, links) in LAYOUTS.items():
        project = projects[name]
        assert all(project.read(path).startswith(text) for path, text in files.items())
        assert {loaded(project, path.removeprefix(".claude/")).count(RULE) for path in (*files, *links)} == {1}, name
        assert all(change["adopted"] for change in project.changes())
    assert [loaded(projects["three"], path).count("ring the bell") for path in (CLAUDE, AGENTS, GEMINI)] == [1, 1, 1]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_either_file_can_share_and_copier_keeps_the_answer(lab, language):
    template = lab.our_template()
    project = existing(lab, "both", {CLAUDE: f"{own('Claude')}{COMMON}\n", AGENTS: f"{own('Codex')}{COMMON}\n"})
    project.wf("adopt", template.url, "--data", f"language={language}")
    project.wf("share", *(one["id"] for one in project.changes() if COMMON in one["diff"]), "--publish", "--yes")
    project.replace(AGENTS, "git grep -i ", "git grep -in ")
    project.wf("share", AGENTS, "--publish", "--yes")
    for path in (CLAUDE, AGENTS):
        assert [project.read(path).count(text) for text in (COMMON, "grep -in ", "ring the bell")] == [1, 1, 1]
    assert "ring the bell" not in template.received()
    project.commit()
    template.git("pull", "--tags", "origin", "main")
    template.version = 8
    template.release({f"fragments/{language}/learned.md.jinja": f"## Learned\n\n- {RULE}\n"})
    project.copier("update", "--defaults")
    assert RULE in project.read(AGENTS)


def test_a_new_project_is_not_asked(lab):
    assert "rules_also_in" not in lab.project(lab.our_template().url).read(".copier-answers.yml")


def test_with_another_template_each_file_gains_its_way_to_the_rules(lab):
    signpost = f"Read [the rules]({CLAUDE}) first.\n"
    template = lab.template({CLAUDE: GUIDE, AGENTS: signpost, GEMINI: f"@./{CLAUDE}\n"})
    project = existing(lab, "three", *LAYOUTS["three"])
    project.wf("adopt", template.url)
    assert project.read(AGENTS) == own("Codex").replace("## Habits", f"{signpost}\n## Habits")
    assert project.read(GEMINI) == f"{own('Gemini')}\n@./{CLAUDE}\n" and project.pull() == {}


def test_an_override_that_hides_the_rules_from_codex_is_named(lab):
    project = existing(lab, "app", {AGENTS: own("Codex"), "AGENTS.override.md": "Only review.\n"})
    assert "AGENTS.override.md in place of" in " ".join(project.json("adopt", lab.our_template().url)["notes"])


def test_a_template_made_from_such_a_project_leads_each_agent_to_the_shared_rules(lab):
    lab.wf("template", "new", "rules", "--from", existing(lab, "kestrel", *LAYOUTS["three"]).path)
    project = lab.project(lab.path / "rules", "heron")
    project.wf("share", "-m", RULE, "--publish", "--yes")
    assert [loaded(project, path).count(RULE) for path in (CLAUDE, GEMINI)] == [1, 1]
    assert f"Open [{CLAUDE}]" in project.read(AGENTS) and "Only Codex" in project.read(AGENTS)


def test_a_signpost_can_get_the_rules_in_full_and_give_them_up_again(lab):
    project = lab.project(lab.our_template().url)
    before = project.files()
    project.wf("pull", "--data", f"rules_also_in=[{AGENTS}, {GEMINI}]")
    assert project.read(AGENTS) == project.read(GEMINI) == project.read(CLAUDE) and project.changes() == []
    project.wf("pull", "--data", "rules_also_in=[]")
    assert all(project.files()[path] == before[path] for path in (CLAUDE, AGENTS, GEMINI))


def test_files_as_windows_saves_them_get_the_same(lab):
    files = LAYOUTS["three"][0]
    clean = existing(lab, "clean/app", files)
    saved = existing(lab, "saved/app", {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()})
    lab.wf("init", "rules", "code", "--jobs", "1")
    assert all(saved.read(path) == "\ufeff" + clean.read(path).replace("\n", "\r\n") for path in files)


@pytest.mark.parametrize("files", [{}, {GEMINI: own("Gemini")}], ids=["missing", "own"])
def test_gemini_that_is_set_to_load_the_home_gets_no_second_copy(lab, files):
    settings = {".gemini/settings.json": f'{{"context": {{"fileName": ["{AGENTS}", "{GEMINI}"]}}}}\n'}
    project = existing(lab, "app", {AGENTS: own("Codex"), **files, **settings})
    lab.wf("init", "rules", "code")
    project.wf("share", "-m", RULE, "--publish", "--yes")
    assert RULE in project.read(AGENTS)
    assert [project.read(GEMINI) for _ in {GEMINI} & project.files().keys()] == list(files.values())


def test_the_way_to_the_home_that_adoption_wrote_is_not_harvested(lab):
    for name, rule in (("one", RULE), ("two", COMMON)):
        existing(lab, name, {GEMINI: f"{rule}\n"})
    lab.wf("init", "rules", "code", "--jobs", "1")
    assert lab.json("fleet", "harvest", "code", "--jobs", "1")["groups"] == []


@pytest.mark.parametrize("answer", ["rules_also_in=[]", f"home={AGENTS}"])
def test_a_file_that_gives_the_rules_up_keeps_its_own(lab, answer):
    project = existing(lab, "app", *LAYOUTS["three"])
    lab.wf("init", "rules", "code")
    project.wf("pull", "--data", answer)
    for path, reader in ((CLAUDE, "Claude"), (AGENTS, "Codex"), (GEMINI, "Gemini")):
        assert f"Only {reader}" in project.read(path) and project.read(path).count("ring the bell") == 1
        assert loaded(project, path).count("## Memory first") == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Sign no tag.", "Sign every release tag."),
        ("Never sign every tag.", "Sign every tag twice."),
        ("", "Sign every old tag."),
    ],
)
def test_two_edits_of_one_rule_are_never_spliced(lab, first, second):
    project = existing(lab, "app", *LAYOUTS["three"])
    lab.wf("init", "rules", "code")
    project.wf("share", "-m", RULE, "--publish", "--yes")
    project.replace(AGENTS, f"- {RULE}\n", first and f"- {first}\n")
    project.replace(GEMINI, RULE, second)
    project.replace(GEMINI, "git grep -i ", "git grep -in ")
    done = project.json("share", AGENTS, GEMINI, "--yes", exit=1)
    assert ["another way" in change["reason"] for change in done["changes"] if change["result"] == "refused"] == [True]
    proposed = lab.inside("rules").git("diff", "main", done["branch"], "--", "template/fragments/en")
    assert re.findall(r"(?m)^\+- (.*[Ss]ign .*)", proposed) == ([first] if first else [])
    assert "grep -in" in proposed


def test_a_rule_of_several_files_comes_back_once_in_each_that_does_not_keep_its_own(lab):
    files = {path: f"# Ours\n\n{COMMON}\n\n{text[8:]}" for path, text in LAYOUTS["three"][0].items()}
    project = existing(lab, "app", files)
    lab.wf("init", "rules", "code")
    ids = {one["path"]: one["id"] for one in project.changes() if COMMON in one["diff"]}
    project.wf("tag", "project", "--always", GEMINI)
    project.wf("share", ids[CLAUDE], "--publish", "--yes")
    assert [project.read(path).count(COMMON) for path in (CLAUDE, AGENTS, GEMINI)] == [1, 1, 2]


def test_a_new_rule_has_a_place_once_the_home_only_imports_a_copy(lab):
    project = existing(lab, "app", *LAYOUTS["three"])
    lab.wf("init", "rules", "code")
    project.write({CLAUDE: f"{own('Claude')}\n@{AGENTS}\n"})
    project.wf("share", "-m", RULE, "--publish", "--yes")
    assert [loaded(project, path).count(RULE) for path in (CLAUDE, AGENTS, GEMINI)] == [1, 1, 1]
