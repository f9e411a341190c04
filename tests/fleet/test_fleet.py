"""`fleet status` and `fleet pull` over folders."""

import shutil
from pathlib import Path

import pytest
from kit import CLASHING, CONFIG, GUIDE, NEWER, REWORDED, add_after
from rich.cells import cell_len


def by_name(lab, *args, exit=0):
    return {Path(row["path"]).name: row for row in lab.json("fleet", *args, exit=exit)["projects"]}


def results(rows):
    return {name: row["result"] for name, row in rows.items()}


def copies(lab, project, *names):
    for name in names:
        shutil.copytree(project.path, lab.path / "fleet" / name)
    return [lab.inside(f"fleet/{name}") for name in names]


def test_projects_are_found_once_and_not_among_dependencies(lab, project):
    copies(lab, project, "a", "a/nested", "deep/er/b", "a/node_modules/x", "a/.claude/worktrees/y", "env/lib/z")
    lab.write({"fleet/env/pyvenv.cfg": ""})
    (lab.path / "fleet/deep/loop").symlink_to(lab.path / "fleet")
    (lab.path / "alias").symlink_to(lab.path / "fleet/a")

    rows = lab.json("fleet", "status", "fleet", "fleet/deep", "alias")["projects"]

    assert [Path(row["path"]).relative_to(lab.path).as_posix() for row in rows] == [
        "fleet/a",
        "fleet/a/nested",
        "fleet/deep/er/b",
    ]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["status", "home"], "no project under home"),
        (["status", "typo"], "no folder typo"),
        (["pull"], "either folders or --repos"),
        (["pull", ".", "--shard", "0/2"], "I from 1 to N"),
        (["pull", "--repos", "missing.txt"], "missing.txt"),
    ],
)
def test_exit_2_when_nothing_can_run(lab, args, cause):
    assert cause in lab.wf("fleet", *args, exit=2).stderr


def test_status_counts_each_column_and_fits_chinese_names(lab):
    required = "<!-- wf:required first -->\n- Search before you design.\n<!-- /wf:required -->\n"
    template = lab.template({"GUIDE.md": GUIDE, "RULES.md": required})
    name = "港口日志与船期管理系统的后台服务"
    old, _ = copies(lab, lab.project(template.url), name, "new")
    old.write({"GUIDE.md": add_after(GUIDE, "riskiest step.", "- One.", "- Two.")})
    old.replace("RULES.md", "Search before", "Search twice before")
    old.tag("project", "twice")
    template.release({"GUIDE.md": NEWER})
    lab.inside("fleet/new").pull()

    rows = by_name(lab, "status", "fleet")
    table = lab.with_env(COLUMNS="80").wf("fleet", "status", "fleet").stdout.partition("\n\n")[0].splitlines()

    columns = ("version", "behind", "untagged", "proposed", "conflicts", "waived", "result")
    assert [rows[name][column] for column in columns] == ["v1.0.0", True, 2, 0, [], 1, "behind"]
    assert [rows["new"][column] for column in columns] == ["v2.0.0", False, 0, 0, [], 0, "current"]
    assert table[0].split() == ["Project", "Version", "Behind", "Untagged", "Proposed", "Conflicts", "Waived"]
    assert max(map(cell_len, table)) <= 80 and "".join(line.split()[0] for line in table[2:]) == name


def test_a_conflict_or_a_damaged_project_stops_no_other(lab, template, project):
    _, clash, answers, ledger = copies(lab, project, "clean", "clash", "answers", "ledger")
    clash.commit({"GUIDE.md": CLASHING})
    answers.write({".copier-answers.yml": "_src_path: [unclosed\n"})
    ledger.write({".wf-sync.yml": b"\0"})
    template.release({"GUIDE.md": REWORDED})
    before = lab.inside("fleet").files()

    planned = by_name(lab, "pull", "fleet", "--dry-run", exit=1)
    assert lab.inside("fleet").files() == before
    pulled = by_name(lab, "pull", "fleet", exit=1)

    assert results(planned) == {"clean": "behind", "clash": "conflict", "answers": "failed", "ledger": "failed"}
    assert results(pulled) == results(planned) | {"clean": "updated"}
    assert (planned["clean"]["behind"], pulled["clean"]["behind"]) == (True, False)
    assert lab.read("fleet/clean/GUIDE.md") == REWORDED and "<<<<<<<" in clash.read("GUIDE.md")
    assert ".copier-answers.yml" in pulled["answers"]["error"] and ".wf-sync.yml" in pulled["ledger"]["error"]
    assert by_name(lab, "status", "fleet/clash", exit=1)["clash"]["conflicts"] == ["GUIDE.md"]
    lab.inside("fleet/clean").wf("undo")
    assert lab.read("fleet/clean/GUIDE.md") == GUIDE


def test_a_blend_is_shown_with_its_diff(lab, template, project):
    project.write({"GUIDE.md": add_after(GUIDE, "Tag the release.", "- Wait for the mirrors.")})
    template.release({"GUIDE.md": NEWER})

    shown = lab.wf("fleet", "pull", "project").stdout

    assert "project: blended GUIDE.md" in shown and "+- Sign the tag." in shown


def test_each_template_is_contacted_once_even_if_it_is_unreachable(lab, template, project):
    gone = lab.template({"GUIDE.md": GUIDE}, name="gone")
    copies(lab, project, "a", "b", "c")
    copies(lab, lab.project(gone.url, "stranded"), "x", "y", "z")
    template.release({"GUIDE.md": NEWER})
    lab.wf("fleet", "status", "stranded")
    shutil.rmtree(gone.url)

    rows = by_name(lab.with_env(GIT_TRACE=str(lab.path / "trace")), "pull", "fleet", "--jobs", "3", exit=1)

    calls = [line for line in lab.read("trace").splitlines() if "built-in: git" in line]
    assert [sum(f"git {verb} " in call for call in calls) for verb in ("ls-remote", "fetch")] == [2, 1]
    assert results(rows) == dict.fromkeys("abc", "updated") | dict.fromkeys("xyz", "failed")
    assert "from the cache" in by_name(lab, "status", "stranded")["stranded"]["notes"][0]


def test_a_worker_that_dies_is_one_failed_row_and_tasks_need_trust(lab):
    template = lab.template({"GUIDE.md": GUIDE})
    for name in ("a", "b", "c"):
        lab.project(template.url, f"fleet/{name}", project_name=name)
    task = "import os; '{{ project_name }}' == 'a' and os.kill(os.getppid(), 9)"
    template.write({"copier.yml": f'{CONFIG}_tasks:\n- [python, -c, "{task}"]\n'})
    template.release({"GUIDE.md": NEWER})
    scratch = lab.inside("scratch").path

    untrusted = by_name(lab, "pull", "fleet", exit=1)
    trusted = by_name(lab.with_env(TMPDIR=str(scratch)), "pull", "fleet", "--trust", "--jobs", "1", exit=1)

    assert all("--trust" in row["error"] for row in untrusted.values())
    assert results(trusted) == {"a": "failed", "b": "updated", "c": "updated"} and "died" in trusted["a"]["error"]
    assert not list(scratch.iterdir())


def test_commit_works_for_projects_that_share_a_repository(lab, template, project):
    shutil.rmtree(project.path / ".git")
    copies(lab, project, "a", "b", "c", "d")
    repository = lab.inside("fleet")
    repository.git("init")
    repository.commit()
    repository.write({"a/notes.txt": "mine\n"})
    template.release({"GUIDE.md": NEWER})

    lab.wf("fleet", "pull", "fleet", "--commit", "--jobs", "4")

    assert repository.git("status", "--short") == "?? a/notes.txt\n"
    assert repository.git("log", "--format=%s").count("Update the template to v2.0.0") == 4


def test_a_terminal_gets_a_progress_bar(lab, project):
    assert "1/1" in lab.with_env(TERM="xterm").on_terminal("fleet", "pull", "project", keys=[]).stdout


def test_with_no_root_it_works_from_any_folder_of_a_project(project):
    assert [row["path"] for row in project.inside("src").json("fleet", "status")["projects"]] == [str(project.path)]


def test_pull_gives_every_project_an_answer(lab):
    rules = "# Guide\n{% if 'python' in topics %}\n- Use type hints.\n{% endif %}"
    template = lab.template({"GUIDE.md.jinja": rules}, "_subdirectory: template\ntopics: {type: yaml, default: []}\n")
    projects = [lab.project(template.url, f"code/{name}") for name in ("one", "two")]
    for topics, has_rule in (("[python]", True), ("[]", False)):
        lab.wf("fleet", "pull", "code", "--data", f"topics={topics}")
        assert ["type hints" in project.read("GUIDE.md") for project in projects] == [has_rule] * 2


def test_only_passes_over_no_second_use_of_the_template(lab):
    config = "_subdirectory: template\npart: api\n"
    template = lab.template({"{{ part }}.md": GUIDE}, config, name="parts")
    project = lab.project(template.url)
    project.copier("copy", "--defaults", "--answers-file", ".web.yml", "-dpart=web", template.url, ".")
    template.release({"{{ part }}.md": NEWER})

    lab.wf("fleet", "pull", "project", "--only", template.url)
    assert project.read("api.md") == project.read("web.md") == NEWER

    project.copier("copy", "--defaults", "--answers-file", ".other.yml", lab.template({"a.txt": "a\n"}).url, ".")
    assert ".web.yml" in by_name(lab, "pull", "project", "--only", template.url, exit=1)["project"]["error"]
