"""Automatic pulls: what arrives by itself, what is only announced, and undo."""

import json

import pytest
from filelock import FileLock
from kit import CLASHING, CONFIG, GUIDE, NEWER, REWORDED, add_after, eventually

RULE = "Quarantine every flaky walrus."
WITH_RULE = add_after(GUIDE, "a push.", f"- {RULE}")
SKILL = ".claude/skills/lint/SKILL.md"


def hook(project, name, session="one"):
    event = {"session_id": session, "cwd": str(project.path), "prompt": "continue"}
    return project.wf("hook", name, stdin=json.dumps(event)).stdout


def until(project, words, session="one"):
    """What the prompts of a session are told, up to these words."""
    said = []
    eventually(lambda: said.append(hook(project, "prompt", session)) or words in "".join(said))
    return "".join(said)


def session(project, words, name="one"):
    said = hook(project, "start", name)
    return said if words in said else said + until(project, words, name)


def assert_only_announced(project, reason):
    before = project.files()
    said = session(project, "was not pulled")
    assert reason in said and "walrus" not in said and project.files() == before


@pytest.fixture
def automatic(project):
    project.wf("pull", "--auto")
    return project


def test_a_clean_update_arrives_and_each_running_session_hears_it_once(template, automatic):
    automatic.write({"GUIDE.md": add_after(GUIDE, "a push.", "- Our own rule.")})
    hook(automatic, "start", "earlier")
    head = automatic.git("rev-parse", "HEAD")
    template.release({"GUIDE.md": WITH_RULE.replace("- Tag the release.\n", "")})
    said = session(automatic, RULE)
    assert f"GUIDE.md > Testing:\n  + {RULE}\nGUIDE.md > Shipping:\n  - Tag the release.\n" in said
    assert RULE in automatic.read("GUIDE.md") and "Our own rule" in automatic.read("GUIDE.md")
    assert automatic.git("rev-parse", "HEAD") == head and not automatic.git("diff", "--cached")
    assert [RULE in hook(automatic, "prompt", name) for name in ("one", "earlier", "earlier")] == [False, True, False]
    assert RULE not in hook(automatic, "start", "later") + hook(automatic, "prompt", "later")


def test_only_the_person_switches_it_on(lab, template, project):
    project.write({".copier-answers.yml": project.read(".copier-answers.yml") + "_auto: true\nauto: true\n"})
    project.wf("pull", "--auto", "--dry-run")
    template.release({"GUIDE.md": WITH_RULE})
    eventually(lambda: "is behind" in hook(project, "start"))
    other = lab.project(template.url, "other")
    other.wf("pull", "--auto")
    project.wf("pull", "--no-auto", "--commit", exit=2)
    project.wf("pull", "--no-auto")
    eventually(lambda: "is behind" in hook(project, "start"))
    assert RULE not in project.read("GUIDE.md")
    other.wf("pull", "--auto")
    assert RULE in session(project, RULE)


def test_undo_keeps_it_away_until_the_person_pulls_and_their_own_undo_point_stays(template, project):
    original = project.files()
    template.release({"GUIDE.md": NEWER})
    project.wf("pull", "--auto")
    own = project.files()
    with_rule = add_after(NEWER, "a push.", f"- {RULE}")
    template.release({"GUIDE.md": with_rule})
    session(project, RULE)
    assert "Another `wf-sync undo`" in project.wf("undo").stderr and project.files() == own
    assert_only_announced(project, "undo")
    template.release({"GUIDE.md": with_rule + "- Later.\n"})
    assert_only_announced(project, "undo")
    project.wf("undo")
    assert project.files() == original
    project.pull()
    template.release({"GUIDE.md": with_rule + "- Latest.\n"})
    assert "+ Latest." in session(project, "Latest")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"GUIDE.md": WITH_RULE + "- Be\u200b kind.\n"}, "cannot see"),
        ({"GUIDE.md": WITH_RULE + "- Be \x1b[8mkind.\n"}, "cannot see"),
        ({"Makefile": "all:\n\techo walrus\n"}, "run code"),
        ({SKILL: "---\nallowed-tools: Bash\n---\nwalrus\n"}, "permission"),
    ],
)
def test_what_needs_a_person_is_only_announced(template, automatic, files, reason):
    template.release({"GUIDE.md": WITH_RULE} | files)
    assert_only_announced(automatic, reason)


def test_a_conflict_and_an_unfinished_merge_hold_it_for_as_long_as_they_last(template, automatic):
    automatic.write({"GUIDE.md": CLASHING})
    template.release({"GUIDE.md": REWORDED})
    assert_only_announced(automatic, "conflicts")
    automatic.write({"GUIDE.md": GUIDE, ".git/MERGE_HEAD": automatic.git("rev-parse", "HEAD")})
    assert_only_announced(automatic, "middle of a merge")
    automatic.write({".git/MERGE_HEAD": None})
    assert "short paragraph" in session(automatic, "was pulled")


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ("_tasks: ['echo > {ran}']", "runs code"),
        ("_jinja_extensions: [marking.Marking]", "runs code"),
        ("_migrations: ['echo > {ran}']", "migration"),
        ("licence: MIT", "new question"),
    ],
)
def test_not_even_a_trusted_template_runs_code_or_has_a_question_answered(lab, template, automatic, setting, reason):
    ran = lab.path / "ran"
    extension = "from jinja2.ext import Extension\nclass Marking(Extension): pass\n"
    lab.write({"python/marking.py": f"open({str(ran)!r}, 'w')\n{extension}"})
    lab.home.write({".config/copier/settings.yml": f"trust: ['{template.url}']\n"})
    template.write({"copier.yml": f"{CONFIG}{setting.format(ran=ran)}\n"})
    template.release({"GUIDE.md": WITH_RULE})
    project = automatic.with_env(PYTHONPATH=str(lab.path / "python"))
    assert_only_announced(project, reason)
    eventually(lambda: list(lab.home.path.rglob("*.sqlite")))
    assert not ran.exists()
    assert project.run("wf-sync", "pull").returncode == 0
    assert ran.exists() == ("{ran}" in setting or "marking" in setting)


def test_a_branch_that_the_ledger_names_is_not_pulled(template, automatic):
    template.git("switch", "--create", "wf-sync/unreviewed")
    template.commit({"template/GUIDE.md": WITH_RULE})
    template.git("push", "origin", "HEAD")
    automatic.write({".wf-sync.yml": "format: 1\nrecords:\n- {follow: wf-sync/unreviewed, for: .copier-answers.yml}\n"})
    assert_only_announced(automatic, "follows a branch")


def test_a_link_does_not_lead_prose_into_a_program(template, automatic):
    (automatic.path / "GUIDE.md").rename(automatic.path / "conftest.py")
    (automatic.path / "GUIDE.md").symlink_to("conftest.py")
    template.release({"GUIDE.md": WITH_RULE})
    assert_only_announced(automatic, "run code")


@pytest.mark.parametrize("locked", ["projects/*/lock", "mirrors/*.lock"])
def test_under_a_lock_the_hooks_answer_and_pull_later(lab, template, automatic, locked):
    template.release({"GUIDE.md": WITH_RULE})
    (lock,) = lab.home.path.rglob(locked)
    with FileLock(lock):
        assert hook(automatic, "start") == ""
        eventually(lambda: list(lab.home.path.rglob("pull-due")))
        assert RULE not in automatic.read("GUIDE.md")
    until(automatic, RULE)


def test_on_a_slow_network_it_arrives_at_a_prompt_and_not_between_them(lab, template, project):
    slow = lab.path / "slow"
    lab.stand_in(
        "ssh",
        f"import os, sys, time\nwhile os.path.exists({str(slow)!r}): time.sleep(0.1)\n"
        f"if '-G' not in sys.argv: os.execvp('git', ['git', 'upload-pack', {template.url!r}])",
    )
    project.replace(".copier-answers.yml", template.url, "git@templates.invalid:rules.git")
    project.wf("pull", "--auto")
    template.release({"GUIDE.md": WITH_RULE})
    slow.touch()
    try:
        assert hook(project, "start") + hook(project, "prompt") == ""
    finally:
        slow.unlink()
    eventually(lambda: list(lab.home.path.rglob("*.sqlite")))
    assert RULE not in project.read("GUIDE.md")
    until(project, RULE)
    assert RULE in project.read("GUIDE.md")


def test_quoted_rules_are_masked_and_bounded(template, automatic):
    key = "AKIA" + "J4X7Q2ZP" + "M9KD3WLB"
    many = [f"- Rule {number} is about {'walrus ' * 20}." for number in range(500)]
    template.release({"GUIDE.md": add_after(GUIDE, "a push.", f"- Sign with {key}.", f"- {'long ' * 999}", *many)})
    said = session(automatic, "There are more")
    assert key not in said and "Sign with [secret]" in said and "cut short" in said and len(said) < 5000


def test_a_version_that_changes_nothing_here_is_passed_over_but_a_page_arrives(template, automatic):
    before = automatic.files()
    template.write({"README.md": "About\n"})
    template.release()
    automatic.write({"GUIDE.md": NEWER})
    eventually(lambda: "untagged" in hook(automatic, "start"))
    assert automatic.files() == before | {"GUIDE.md": NEWER.encode()}
    template.write({"lessons/walrus.md": f"# Walruses\n\n{RULE}\n"})
    template.release()
    session(automatic, "was pulled")
    assert "v3.0.0" in automatic.read(".copier-answers.yml")


def test_an_ordinary_pull_shows_the_rules_that_came_and_went(template, project):
    template.release({"GUIDE.md": add_after(REWORDED, "a push.", f"- {RULE}")})
    said = project.wf("pull").stdout
    assert "Planning:\n  - State the goal in one sentence.\n  + State the goal in a short paragraph.\n" in said
    assert f"Testing:\n  + {RULE}\n" in said and "riskiest" not in said


def test_a_teams_two_steps(lab, gitea):
    """Share, and merge on the forge. The repository is private, and has no releases."""
    owner, template = gitea.user(), lab.our_template()
    template.git("tag", "--delete", "v1.0.0")
    repository = owner.repository("rules", template, private=True)
    repository.api("POST", "/branch_protections", {"rule_name": "main"})
    sender, other = (
        lab.project(owner.signed(repository.url), name).with_env(**owner.env) for name in ("kestrel", "heron")
    )
    for project in (sender, other):
        project.replace(".copier-answers.yml", owner.signed(repository.url), repository.url)
        project.wf("pull", "--auto")
    sender.wf("share", "-m", RULE, "--why", "It kept going wrong", "--yes")
    repository.merge(1)
    assert f"+ {RULE}" in session(other, RULE)
    session(sender, "was pulled")
    assert [project.read("CLAUDE.md").count(RULE) for project in (sender, other)] == [1, 1] and not sender.changes()
