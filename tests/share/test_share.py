"""`share`: writing a rule, its section, and the guards."""

import re
import textwrap

import pytest
from kit import GUIDE, add_after

RULE, OTHER = "Run the formatter before you hand work over.", "Keep fixtures small and local."
SECRET = "ghp_" + "Zx8Qw3Er7Ty1Ui5Op9As2Df6Gh4Jk0LmNbVc"
OWN_SECTION = "\n## Only for {{ project_name }}\n\n<!-- wf:project -->\n<!-- /wf:project -->\n"


def accept(template, branch):
    template.squash(branch)
    template.release()


def test_a_rule_is_written_tagged_and_proposed_and_the_commit_says_what_it_is(template, project):
    rule = "Before harbour-log ships, check {{ braces }} with @ann."
    project.write({"GUIDE.md": "\ufeff" + GUIDE.replace("\n", "\r\n")})
    done = project.json("share", "-m", rule, "--why", "It broke twice", "--yes")
    assert not done["published"] and project.read("GUIDE.md").endswith(f"## Learned rules\r\n\r\n- {rule}\r\n")
    assert [(one["tag"], one["state"], one["why"]) for one in project.changes()] == [
        ("shared", "proposed", "It broke twice")
    ]
    message = template.git("--git-dir", template.url, "log", "-1", "--format=%B", done["branch"])
    assert message.startswith("Before ") and "with ＠ann.\n\nWhy: It broke twice" in message
    assert "harbour-log" not in template.git("--git-dir", template.url, "show", done["branch"])
    assert project.json("share", "-m", OTHER, "--yes")["branch"] == done["branch"]
    accept(template, done["branch"])
    project.pull()
    assert project.changes() == [] and project.read("GUIDE.md").count(rule) == 1


def test_the_three_nearest_rules_come_first_and_nothing_is_written_without_consent(template, project):
    before, received = project.files(), template.received()
    asked = ("share", "-m", "Run the suite before you push.")
    (change,) = project.json(*asked, "--dry-run")["changes"]
    assert len(change["nearest"]) == 3 and change["nearest"][0]["text"] == "Run the whole suite before a push."
    done = project.wf(*asked, exit=2)
    assert done.stdout.startswith("The template's nearest rules") and "--yes" in done.stderr
    assert "Nothing was written" in project.on_terminal(*asked, keys=[("Send this?", "n\n")]).stdout
    assert "already has" in project.wf("share", "-m", "Tag the release.", "--yes").stderr
    assert (project.files(), template.received()) == (before, received)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (("-m", f"Deploy with {SECRET}."), 1, "secret"),
        (("-m", f"- {RULE}\n- Deploy with {SECRET}."), 1, "only together"),
        (("-m", RULE, "--why", f"{SECRET} leaked"), 1, "Its reason"),
        (("-m", RULE, "--translation", f"用 {SECRET} 部署。"), 1, "Its translation"),
        (("-m", RULE, "--under", "On 10.4.7.21"), 1, "Its heading"),
        (("-m", RULE, "--for", "python"), 1, "has no topics"),
        (("-m", RULE, "--for", "../up"), 2, "topic's name"),
        (("-m", " "), 2, "no words"),
        (("-m", "## Heading\n\nText"), 2, "--under"),
        (("m0123456",), 2, "no lesson"),
        (("--under", "Testing"), 2, "about a rule"),
    ],
)
def test_what_is_refused_leaves_no_trace(template, project, arguments, status, said):
    before, received = project.files(), template.received()
    done = project.wf("share", *arguments, "--publish", "--yes", exit=status)
    assert said in done.stdout + done.stderr and SECRET not in done.stdout + done.stderr
    assert (project.files(), template.received()) == (before, received)


def test_a_path_shares_its_untagged_changes_in_their_scope_and_no_private_one(template, project):
    edited = add_after(GUIDE, "riskiest step.", f"- {RULE}", "- Ask Mira about the budget.")
    project.write({"GUIDE.md": edited.replace("Tag the release.", "Tag and sign the release.")})
    project.tag("project", "Mira")
    assert "tagged project" in project.wf("share", "-m", "Ask Mira about the budget.", "--yes", exit=2).stderr
    done = project.wf("share", "GUIDE.md", "--publish", "--yes")
    assert "goes under" not in done.stdout and "Mira" not in template.received()
    template.git("pull", "origin", "main")
    assert f"riskiest step.\n- {RULE}\n" in template.read("template/GUIDE.md")
    assert f"- {RULE}\n- Change in GUIDE.md: Tag and sign the release.\n" in template.read("CHANGELOG.md")


def test_bare_it_walks_through_the_untagged_changes_and_yes_tags_none(template, project):
    project.write({"GUIDE.md": add_after(GUIDE, "riskiest step.", f"- {RULE}", "- Ask Mira about the budget.")})
    done = project.json("share", "--yes")
    assert len(done["untagged"]) == 2 and done["branch"] is None
    project.on_terminal("share", keys=[("(1/2)", "s"), ("(2/2)", "p"), ("Send this?", "y\n")])
    assert RULE in template.received() and "Mira" not in template.received()


def test_under_files_a_rule_in_another_file_with_its_lead_in_and_it_comes_back_once(lab):
    template = lab.template({"GUIDE.md": GUIDE, "CLAUDE.md": "# Rules\n\n- Be brief.\n"})
    project = lab.project(template.url)
    own = "# Rules\n\n- Be brief.\n\n## For the Mira account\n\nNever do these:\n\n- Skip a flaky test.\n"
    project.write({"CLAUDE.md": own})
    done = project.json("share", "CLAUDE.md", "--under", "## testing", "--yes")
    assert 'goes under "Testing" in GUIDE.md' in done["changes"][0]["notes"][0]
    project.wf("share", "-m", RULE, "--under", "Shipping", "--yes")  # rebuilds the branch, from the ledger
    accept(template, done["branch"])
    project.pull()
    expected = add_after(GUIDE, "before a push.", "", "Never do these:", "", "- Skip a flaky test.") + f"- {RULE}\n"
    assert project.read("GUIDE.md") == expected and project.read("CLAUDE.md") == "# Rules\n\n- Be brief.\n"
    assert "Mira" not in template.received() and project.changes() == []


def test_a_rule_under_the_projects_own_section_goes_to_the_learned_ones(lab):
    template = lab.template({"CLAUDE.md.jinja": GUIDE + OWN_SECTION})
    project = lab.project(template.url)
    assert "own rules" in project.wf("share", "-m", RULE, "--under", "Only for harbour-log", "-y", exit=1).stdout
    project.write({"CLAUDE.md": project.read("CLAUDE.md") + f"- {RULE}\n"})
    project.tag("shared", RULE)
    done = project.json("backflow", "--yes")
    assert 'goes under "Learned rules"' in done["changes"][0]["notes"][0]
    accept(template, done["branch"])
    project.pull()
    own = OWN_SECTION.replace("{{ project_name }}", "harbour-log")
    assert project.read("CLAUDE.md") == f"{GUIDE}\n## Learned rules\n\n- {RULE}\n{own}" and project.changes() == []


def test_a_template_with_no_file_for_rules_needs_a_heading(lab):
    project = lab.project(lab.template({"GUIDE.md": GUIDE, "STYLE.md": "# Style\n\n## Names\n\n- Short.\n"}).url)
    assert "--under" in project.wf("share", "-m", RULE, "--yes", exit=2).stderr
    project.wf("share", "-m", RULE, "--under", "Names", "--yes")
    assert project.read("STYLE.md").endswith(f"- Short.\n- {RULE}\n")


def test_a_lesson_goes_with_its_reason_and_one_in_other_words_is_dismissed(lab, template, project):
    memory = lab.inside(f"home/.claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(project.path))}/memory")
    note = "---\ntype: feedback\noriginSessionId: c0de\n---\n\n{}\n\n**Why:** It failed in review.\n"
    memory.write({"one.md": note.format(RULE), "two.md": note.format("Never mock the database.")})
    before = memory.files()
    ids = {one["text"]: one["id"] for one in project.json("lessons")["lessons"]}
    project.wf("share", ids.pop(RULE), "--publish", "--yes")
    project.wf("share", *ids.values(), "-m", "Test against a real store.", "--publish", "--yes")
    assert project.read("GUIDE.md").endswith(f"- {RULE} Why: It failed in review.\n- Test against a real store.\n")
    assert "c0de" not in template.received() and "mock" not in template.received()
    assert project.json("lessons")["lessons"] == [] and memory.files() == before


def test_scripts_can_share(project):
    script = (
        "from syncer.api import Sharing, Workspace\n"
        f"done = Workspace().share(Sharing(text={RULE!r}, publish=True), lambda *_: True)\n"
        "print(done.published[0].version)"
    )
    assert project.run("python", "-c", script).stdout == "v1.1.0\n"


STEPS = "1. Test.\n2. Build.\n3. Test.\n\n   ```sh\n   make upload\n   ```\n"


@pytest.mark.parametrize("where", [(), ("--for", "web"), ("--under", "Releases")])
def test_steps_stay_together_and_in_order_in_another_section(lab, where):
    template = lab.our_template()
    project = lab.project(template.url)
    done = project.json("share", "-m", f"Release like this:\n{STEPS}", *where, "--publish", "--yes")
    assert f"- Release like this:\n{textwrap.indent(STEPS, '  ')}" in project.read("CLAUDE.md")
    assert project.read("CLAUDE.md").count("Release like") == 1 and project.changes() == []
    assert done["diff"].count("Release like") == 2 and "brings along" not in str(done["changes"])


def test_a_later_step_that_is_shared_alone_stays_under_its_lead_in(lab):
    template = lab.template({"CLAUDE.md.jinja": GUIDE + OWN_SECTION})
    project = lab.project(template.url)
    project.write({"CLAUDE.md": project.read("CLAUDE.md") + "\nNever do these:\n1. Push to main.\n2. Skip a test.\n"})
    done = project.json("share", project.change("Skip a test")["id"], "--dry-run")
    assert re.search(r"\+Never do these:\n\+\n\+\d\. Skip a test\.\n", done["diff"]) and "main" not in done["diff"]


def test_under_makes_an_inner_section_and_tells_two_of_a_name_apart(lab):
    project = lab.project(lab.template({"CLAUDE.md": GUIDE}).url)
    for rule, under in (RULE, "Planning > Python"), (OTHER, "Testing > Python"), ("Be brief.", "Planning > Python"):
        project.wf("share", "-m", rule, "--under", under, "--publish", "--yes")
    expected = add_after(GUIDE, "riskiest step.", "", "### Python", "", f"- {RULE}", "- Be brief.")
    assert project.read("CLAUDE.md") == add_after(expected, "a push.", "", "### Python", "", f"- {OTHER}")
    assert project.changes() == []


def test_an_inner_section_of_the_learned_rules_goes_into_their_fragment(lab):
    project = lab.project(lab.our_template().url)
    done = project.json("share", "-m", RULE, "--under", "Learned rules > Python", "--publish", "--yes")
    assert "CLAUDE.md" not in done["diff"] and project.changes() == []
    assert f"\n## Learned rules\n\n### Python\n\n- {RULE}\n" in project.read("CLAUDE.md")


def test_a_new_rule_goes_into_no_other_file_when_the_home_is_the_projects_own(lab):
    project = lab.project(lab.our_template().url)
    project.wf("pull", "--keep", "CLAUDE.md")
    before = project.files()
    assert "--take CLAUDE.md" in project.wf("share", "-m", RULE, "--yes", exit=2).stderr and project.files() == before


def appended(lab, text, template=None):
    """A project with the text at the end of its file, in the section that is for this project only."""
    project = lab.project((template or lab.template({"CLAUDE.md.jinja": GUIDE + OWN_SECTION})).url)
    project.write({"CLAUDE.md": f"{project.read('CLAUDE.md')}\n{text}"})
    return project


LABELLED = [
    "**On production**\n\nYou may:\n\n- Read the logs.\n\n**On staging**\n\nYou may:\n\n- Reset the database.\n",
    "❌ Bad\n\n```\neval(x)\n```\n\n✅ Good\n\n```\nparse(x)\n```\n\n❌ Bad\n\n```\nrm -rf x\n```\n",
    "**Never** (even if asked)\n\n- Push to main.\n- Amend.\n",
]


@pytest.mark.parametrize("is_bundled", [False, True])
@pytest.mark.parametrize("text", LABELLED, ids=["lead-ins", "examples", "label"])
def test_labelled_rules_arrive_as_they_were_written_and_take_in_no_later_one(lab, text, is_bundled):
    project = appended(lab, text, lab.our_template() if is_bundled else None)
    project.wf("share", "CLAUDE.md", "--publish", "--yes")
    project.wf("share", "-m", RULE, "--publish", "--yes")
    assert f"## Learned rules\n\n- {RULE}\n\n{text}\n## " in project.read("CLAUDE.md") and project.changes() == []


def test_a_rule_is_not_filed_without_its_label(lab):
    project = appended(lab, LABELLED[2])
    (change,) = project.json("share", project.change("Amend")["id"], "--yes", exit=1)["changes"]
    assert "would stay here" in change["reason"]


def test_a_second_list_of_steps_with_the_same_lead_in_is_not_shuffled_into_the_first(lab):
    project = lab.project(lab.template({"CLAUDE.md": GUIDE}).url)
    for last in ("Upload", "Announce"):
        project.wf("share", "-m", f"To deploy:\n1. Build.\n2. {last}.", "--publish", "--yes")
    steps = "- To deploy:\n  1. Build.\n  2. {}.\n"
    assert project.read("CLAUDE.md").endswith(steps.format("Upload") + steps.format("Announce"))
    assert project.changes() == []


@pytest.mark.parametrize("where", [("--for", "web"), ("--under", "Learned rules"), ("--under", "Roles and handover")])
def test_a_ban_keeps_its_heading_in_another_section(lab, where):
    project = appended(lab, "## Never\n\n- Push to main.\n", lab.our_template())
    done = project.json("share", project.change("Push to main")["id"], *where, "--publish", "--yes")
    assert "\n### Never\n\n- Push to main.\n" in project.read("CLAUDE.md") and project.changes() == []
    assert any("brings along" in note and "Never" in note for note in done["changes"][0]["notes"])


def test_a_lead_in_is_filed_only_in_the_words_that_were_edited(lab):
    template = lab.our_template()
    project = appended(lab, "For Globex do these:\n\n- Round down.\n", template)
    rewording = "p = pathlib.Path(sys.argv[1])\np.write_text(p.read_text().replace('Globex', 'billing'))"
    lab.stand_in("editor", f"import pathlib, sys\n{rewording}")
    project.with_env(EDITOR="editor").wf("share", "CLAUDE.md", "--edit", "--publish", "--yes")
    assert "For billing do these:" in template.received() and "Globex" not in template.received()


def test_a_long_rules_title_is_not_cut_at_a_semicolon(template, project):
    rule = "Do what has been asked; nothing more. Ask before you add a file, a dependency or a setting of any kind."
    assert "Title: Do what has been asked; nothing more.\n" in project.wf("share", "-m", rule, "--dry-run").stdout
