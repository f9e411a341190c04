"""What a template may do under Copier, it may do under pull."""

import shutil

import pytest
from kit import CONFIG, GUIDE, NEWER

FACTS = CONFIG + "_external_data: {facts: facts.yml}\n"
USES_FACTS = "Use Python {{ _external_data.facts.python }}.\n\n- One.\n"


@pytest.mark.parametrize("kept_in", ["a commit", "the work tree", "an ignored file"])
def test_changed_external_data_reaches_the_files(lab, kept_in):
    template = lab.template({"GUIDE.md.jinja": USES_FACTS}, FACTS)
    ignored = "facts.yml\n" if kept_in == "an ignored file" else ""
    lab.inside("project").write({"facts.yml": "python: '3.11'\n", ".gitignore": ignored})
    project = lab.project(template.url)
    if ignored:
        project.wf("status")
    project.write({"facts.yml": "python: '3.12'\n", "GUIDE.md": project.read("GUIDE.md") + "- Mine.\n"})
    if kept_in == "a commit":
        project.commit()
    status = project.json("status")
    assert status["behind"] and [change["diff"].strip() for change in status["changes"]] == ["+- Mine."]
    project.pull()
    assert project.read("GUIDE.md") == "Use Python 3.12.\n\n- One.\n- Mine.\n" and project.pull() == {}

    project.write({"facts.yml": "python: '3.13'\n"})
    template.release({"GUIDE.md.jinja": "# Guide\n\n" + USES_FACTS})
    project.pull()
    assert project.read("GUIDE.md") == "# Guide\n\nUse Python 3.13.\n\n- One.\n- Mine.\n"


def test_an_edit_of_a_line_with_external_data_stays(lab):
    template = lab.template({"GUIDE.md.jinja": USES_FACTS}, FACTS)
    lab.inside("project").write({"facts.yml": "python: '3.11'\n"})
    project = lab.project(template.url)
    project.replace("GUIDE.md", "3.11", "3.9")
    assert project.pull() == {} and len(project.changes()) == 1


PLACED = """\
# {{ _folder_name|upper }}

- Made in {{ _copier_conf.dst_path }}.
- Import {{ _folder_name|replace('-', '_') }}.
"""


@pytest.mark.parametrize("has_history", [True, False])
@pytest.mark.parametrize("typed", ["work/night-owl", "."])
def test_the_location_is_that_of_the_copy_in_any_clone(lab, typed, has_history):
    template = lab.template({"GUIDE.md.jinja": PLACED, "{{ _folder_name }}.md": GUIDE})
    first = lab.inside("work/night-owl")
    (first if typed == "." else lab).copier("copy", "--defaults", template.url, typed)
    if has_history:
        first.git("init")
        first.commit()
    shutil.copytree(first.path, lab.path / "elsewhere")
    line = "- Run {{ _folder_name }} in {{ _copier_conf.dst_path }}.\n"
    template.release({"GUIDE.md.jinja": PLACED + line, "{{ _folder_name }}.md": NEWER})
    for project in (first, lab.inside("elsewhere")):
        before = project.read("GUIDE.md")
        assert project.changes() == []
        assert project.pull() == {"GUIDE.md": "updated", "night-owl.md": "updated"}
        assert project.read("GUIDE.md") == f"{before}- Run night-owl in {typed}.\n"


def test_words_added_beside_the_folders_name_are_an_edit(lab):
    template = lab.template({"GUIDE.md.jinja": "# Guide\n\n- Work in {{ _folder_name }}\n"})
    lab.copier("copy", "--defaults", template.url, "kestrel")
    project = lab.inside("kestrel")
    project.replace("GUIDE.md", "kestrel", "kestrel, never above it")
    assert len(project.changes()) == 1


def test_a_task_finds_a_repository_that_is_not_the_projects(lab):
    template = lab.template({"GUIDE.md": GUIDE}, CONFIG + "_tasks: ['git config core.hooksPath .githooks']\n")
    project = lab.inside("project")
    project.git("init")
    project.copier("copy", "--trust", "--defaults", template.url, ".")
    project.git("config", "core.hooksPath", "mine")
    template.release({"GUIDE.md": NEWER})
    assert project.pull("--trust") == {"GUIDE.md": "updated"}
    assert project.git("config", "core.hooksPath") == "mine\n"


@pytest.mark.parametrize(
    "later",
    [
        "choices: [ruff, mypy], default: [mypy]",
        "choices: {ruff: ruff, mypy: mypy, black: {value: black, validator: Gone}}",
    ],
    ids=["removed", "disabled, with no default"],
)
def test_a_withdrawn_choice_leaves_the_other_values(lab, later):
    question = CONFIG + "tools: {type: str, multiselect: true, %s}\n"
    template = lab.template({"TOOLS.jinja": "{{ tools }}\n"}, question % "choices: [ruff, black, mypy]")
    project = lab.project(template.url, tools="[ruff, black]")
    template.write({"copier.yml": question % later + "team: {type: str, help: Which team}\n"})
    template.release()
    asked = lab.clone(project.path, "asked")
    assert "tools is now ['ruff']" in project.wf("pull", "--data", "team=core").stderr
    assert asked.on_terminal("pull", keys=[("Which team", "core\n")]).returncode == 0
    assert project.read("TOOLS") == asked.read("TOOLS") == "['ruff']\n"


@pytest.mark.parametrize(
    "name", [".template.yml", "origin.lock", ".project/state.yml", "config/tpl.yaml", "x/made.yml"]
)
def test_an_answers_file_of_any_name_is_found(lab, name):
    template = lab.template({"GUIDE.md": GUIDE}, f"{CONFIG}_answers_file: {name}\n")
    project = lab.project(template.url, "fleet/app")
    answers = project.read(name)
    project.write({f"{name}.orig" if "/" not in name else "a.bak": answers, "NOTES.md": f"Ours:\n\n{answers}"})
    template.release({"GUIDE.md": NEWER})
    rows = lab.json("fleet", "status", "fleet", exit=None)["projects"]
    assert [(row["path"].endswith("app"), row["behind"]) for row in rows] == [(True, True)]
    assert project.inside("deep").pull() == {"GUIDE.md": "updated"}


def test_a_folder_that_only_holds_the_answers_is_not_taken_for_the_project(lab):
    template = lab.template({"GUIDE.md": GUIDE, "tools/run.txt": "x\n"}, CONFIG + "_answers_file: tools/made.yml\n")
    project = lab.project(template.url)
    template.release({"GUIDE.md": NEWER})
    assert "--answers-file tools/made.yml" in project.inside("tools").wf("pull", exit=2).stderr
    assert project.pull("--answers-file", "tools/made.yml") == {"GUIDE.md": "updated"}
