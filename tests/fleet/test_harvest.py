"""`fleet harvest`."""

import random
from pathlib import Path

import pytest
from kit import CONFIG, GUIDE, add_after

from syncer import likeness
from syncer.fleet.groups import GeneralWording, Member, find_groups

LONG = "-Before a release, build the package, install it in a clean environment, and run the whole suite there."


def member(project, diff, path="GUIDE.md", scope=()):
    sides = ("".join(line[1:].strip(" -*,") for line in diff.split("\n") if line[:1] == sign) for sign in "-+")
    return Member(
        Path(project), "template", f"{project}{diff}", path, "edit", (), {GeneralWording(scope, *sides): diff}, None
    )


def adding(lab, template, name, *rules):
    project = lab.project(template.url, f"fleet/{name}", project_name=name)
    project.commit({"GUIDE.md": add_after(GUIDE, "riskiest step.", *rules)})
    return project


def groups(lab, *options):
    return lab.json("fleet", "harvest", "fleet", *options)["groups"]


def names(group):
    return [Path(path).name for path in group["projects"]]


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        ("+- Run the linter before every push.", "+* Always run the linter before pushing", True),
        ("+- Pin every dependency to an exact version.", "+- Pin all dependencies to exact versions.", True),
        ("+- Never commit generated files.", "+- Don't commit generated files!", True),
        ("+- Run the full test suite before merging.", "+- Run the whole test suite before you merge.", True),
        ("+- 提交前先运行全部测试。", "+- 提交之前要运行全部测试", True),
        ("+- Always squash commits before a merge.", "+- Never squash commits before a merge.", False),
        ("+- 合并前要压缩提交记录。", "+- 合并前不要压缩提交记录。", False),
        ("+- Run the linter before every push.", "+- Run the tests before every push.", False),
        ("+- Run the slow browser tests before a merge.", "+- Run the slow browser tests after a merge.", False),
        ("+- Keep each source file under 300 lines long.", "+- Keep each source file under 500 lines long.", False),
        ("+- Run `make lint` and read its report first.", "+- Run `make docs` and read its report first.", False),
        ("+- Prefer tabs over spaces.", "+- Prefer spaces over tabs.", False),
        ("+- Sign the tag.", "-- Sign the tag.", False),
        (f"{LONG}\n+{LONG[1:]} Sign it.", f"{LONG}\n+{LONG[1:]} Ask Legal.", False),
        (f"{LONG}\n+{LONG[1:]} Sign the tag.", f"{LONG}\n+{LONG[1:]} Always sign tags.", True),
    ],
)
def test_what_counts_as_the_same_change(one, other, together):
    assert len(find_groups([member("a", one), member("b", other)])) == together


def test_entries_of_data_must_be_equal_and_one_project_is_no_group():
    entries = {"a": '+  "Bash(npm run test)",', "b": '+  "Bash(npm run test)"', "c": '+  "Bash(npm run tests)"'}
    twice = [member("a", "+- Sign the tag.", path) for path in ("CLAUDE.md", "AGENTS.md")]
    (group,) = find_groups([*twice, *(member(name, diff, "settings.json") for name, diff in entries.items())])
    assert group.projects == [Path("a"), Path("b")]


def test_comparisons_grow_in_line_with_the_changes(monkeypatch):
    dice, compared, measure = random.Random(1), [], likeness.similarity
    monkeypatch.setattr(likeness, "similarity", lambda one, other: compared.append(1) or measure(one, other))
    vocabulary = ["".join(dice.choices("bcfhklmpr", k=6)) for _ in range(200)]
    rules = [dice.sample(vocabulary, 10) for _ in range(1500)]
    members = [member("a", f"+- {' '.join(rule)}") for rule in rules]
    members += [member("b", f"+- {' '.join(rule[1:])}") for rule in rules]

    assert len(find_groups(members)) == len(rules) and len(compared) <= 12 * len(members)


def test_answers_are_set_aside_and_private_changes_and_other_templates_are_left_out(lab, template):
    for name in ("tide-table", "port-fees", "billing"):
        adding(lab, template, name, f"- Import `{name.replace('-', '_')}`.")
    adding(lab, template, "dock-map", "- Import `dock_map`.").tag("project", "Import")
    adding(lab, lab.template({"GUIDE.md": GUIDE}, name="other"), "stranger", "- Import `stranger`.")

    (group,) = groups(lab)

    assert (names(group), group["diff"]) == (
        ["billing", "port-fees", "tide-table"],
        "+- Import `{{ project_name }}`.\n",
    )
    assert "3 of 4 projects added this rule" in lab.wf("fleet", "harvest", "fleet").stdout


def test_of_equally_common_wordings_the_most_ordinary_is_sent():
    usual = "+- Run the linter before every push.\n"
    odd = [usual.replace("- Run", "* run"), usual.replace(".", ""), usual.replace("- Run", "- Always run")]
    (group,) = find_groups([member(str(number), diff) for number, diff in enumerate([*odd, usual])])
    assert group.diff == usual


def test_a_group_is_proposed_once_and_comes_back_as_one_copy(lab, template):
    rule = "- Run the linter on {} before every push."
    projects = [
        adding(lab, template, name, rule.format(name), f"- Ask {who}.")
        for name, who in [("tide-table", "Mei"), ("port-fees", "Ola")]
    ]
    projects.append(adding(lab, template, "dock-map", rule.format("dock-map")))
    (group,) = groups(lab)
    send = ("fleet", "harvest", "fleet", "--send", group["id"], "--why", "Three needed it")
    before = lab.inside("fleet").files()
    lab.wf(*send, exit=2)
    lab.wf(*send, "--dry-run")
    assert lab.inside("fleet").files() == before

    (sent,) = lab.json(*send, "--yes")["groups"]

    received = template.received()
    assert "Three needed it" in received and not any(word in received for word in ("Ask", "port-fees", "tide-table"))
    lab.wf(*send, "--yes")
    for project in projects:
        assert [project.change("linter")[key] for key in ("tag", "state")] == ["shared", "proposed"]
        project.wf("backflow", "--yes")
    assert template.received() == received
    template.squash(sent["branch"])
    template.release()
    lab.wf("fleet", "pull", "fleet")
    for project in projects:
        assert [line for line in project.read("GUIDE.md").splitlines() if "linter" in line] == [
            rule.format(project.path.name)
        ]
    assert "- Ask Mei." in projects[0].read("GUIDE.md") and not groups(lab)


def test_a_group_is_not_sent_with_one_projects_common_name_in_it(lab, template):
    for name in ("billing", "search"):
        adding(lab, template, name, f"- Deploy {name} on Mondays.")
    (group,) = groups(lab)
    assert "common words" in lab.wf("fleet", "harvest", "fleet", "--send", group["id"], "--yes", exit=2).stderr


def test_a_terminal_walks_through_the_groups(lab, template):
    projects = [adding(lab, template, name, "- Draw it first.", "- Sign the plan.") for name in ("one", "two")]

    keys = [("(1/2)", "n"), ("(2/2)", "s"), ("Reason", "Both did\n"), ("Send this?", "y\n")]
    assert lab.on_terminal("fleet", "harvest", "fleet", keys=keys).returncode == 0

    assert [[change["state"] for change in project.changes()] for project in projects] == [["local", "proposed"]] * 2


def test_only_the_wording_and_scope_that_were_sent_are_tagged(lab, template):
    rule = "- Run the full integration suite before every release."
    same = [adding(lab, template, "dock-map", rule), adding(lab, template, "port-fees", rule.replace("- ", "* "))]
    near = adding(lab, template, "tide-table", rule.replace("release", "release for Brightside"))
    elsewhere = lab.project(template.url, "fleet/crew-list")
    elsewhere.commit({"GUIDE.md": f"{GUIDE}{rule}\n"})
    (group,) = groups(lab)
    assert [change["near"] for change in group["changes"]] == [False, False, True, True]
    lab.wf("fleet", "harvest", "fleet", "--send", group["id"], "--yes")
    tags = [project.change("integration")["tag"] for project in (*same, near, elsewhere)]
    assert tags == ["shared", "shared", "untagged", "untagged"] and "Brightside" not in template.received()


@pytest.mark.parametrize("headings", [("always", "never"), ("patterns", "anti-patterns"), ("做法", "错误做法")])
def test_the_same_words_under_opposite_headings_are_no_group(headings):
    assert find_groups([member(name, "+- Push to main.", scope=(name,)) for name in headings]) == []


@pytest.mark.parametrize("options", [[], ["--publish"]])
def test_sending_under_only_leaves_the_other_templates_alone(lab, template, options):
    other = lab.template({"build.txt": "x\n"}, f"{CONFIG}_tasks: ['echo ran >> {lab.path}/tasks.log']\n", name="other")
    projects = [adding(lab, template, name, "- Sleep on every estimate.") for name in ("dock-map", "port-fees")]
    for project in projects:
        project.copier("copy", "--defaults", "--trust", "--answers-file", ".other.yml", other.url, ".")
    lab.write({"tasks.log": None})
    (group,) = groups(lab, "--only", template.url)

    sent = lab.json("fleet", "harvest", "fleet", "--only", template.url, "--send", group["id"], "--yes", *options)

    assert ("Commit in dock-map" in sent["next"]) == bool(options)
    assert "Sleep on every" in template.received() and not (lab.path / "tasks.log").exists()
    assert f"sent: {group['changes'][1]['id']}" in projects[1].read(".wf-sync.yml")


def test_a_label_is_no_group_and_keeps_opposite_rules_apart(lab, template):
    for name, label in (("dock-map", "Avoid"), ("port-fees", "Avoid"), ("tide-table", "Prefer")):
        project = lab.project(template.url, f"fleet/{name}")
        style = f"**{label}** (mostly)\n\n- Use global variables.\n\n**Keep every function short.**\n"
        project.commit({"GUIDE.md": f"{GUIDE}\n## Style\n\n{style}"})
    bold, group = groups(lab)
    assert "function short" in bold["diff"]
    assert "global variables" in group["diff"] and names(group) == ["dock-map", "port-fees"]
