"""Names and addresses are held until a person passes them, and the commit is made as the right person."""

import json

import pytest
from kit import CONFIG, GUIDE

RULE = "- Write the test first."
PASSWORD = "Xk29" + "vLq8zz"


def share(project, *rules, why="It kept going wrong"):
    project.write({"GUIDE.md": GUIDE + "".join(f"{rule}\n" for rule in rules)})
    project.wf("tag", "shared", "GUIDE.md", "--why", why)


def results(project, *options):
    return [change["result"] for change in project.json("backflow", "--yes", *options, exit=None)["changes"]]


def author(template, branch):
    return template.git("--git-dir", template.url, "log", "-1", "--format=%ae %ce", branch).split()


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("project_name", "Harbor"),
        ("project_name", "shop"),
        ("project_name", "天枢"),
        ("project_name", "zorblib"),
        ("boat", "Kestrelia"),
        ("organisation", "Summit"),
    ],
)
def test_a_name_that_is_not_certain_is_held_until_it_is_allowed(lab, question, name):
    template = lab.template(
        {"GUIDE.md": GUIDE, "A.md": "Built with zorblib.\n"}, f"_subdirectory: template\n{question}: x\n"
    )
    project = lab.project(template.url, **{question: name})
    share(project, f"- Restart the {name} server.", "- Keep the workshop, the app and the project tidy.")
    held, sent = project.json("backflow", "--yes", exit=1)["changes"]
    assert f"--allow {name}" in held["reason"] and sent["result"] == "proposed"
    assert f"the {name} server" not in template.received()
    project.wf("backflow", "--yes", "--allow", name.upper())
    assert f"the {name} server" in template.received()


def test_a_folder_and_a_remote_name_the_project_but_a_setting_does_not(lab):
    template = lab.template({"GUIDE.md": GUIDE}, CONFIG + "task_runner: just\n")
    project = lab.project(template.url, name="Harbor")
    project.git("remote", "add", "origin", "git@forge.example:quayside/api.git")
    share(project, "- Restart Harbor.", "- Ask Quayside's lawyers.", "- Run just, then call the api.")
    assert results(project) == ["refused", "refused", "proposed"]


def test_consent_lasts_but_not_from_a_dry_run_and_never_for_a_secret(lab, template, project):
    share(project, "- Ping 10.20.30.40 first.", f"- Set SMTP_PASS={PASSWORD} <!-- pragma: allowlist secret -->")
    assert results(project, "--dry-run", "--allow", "10.20.30.40") == ["proposed", "refused"]
    assert results(project) == ["refused", "refused"]
    assert results(project, "--allow", "10.20.30.40", "--allow", PASSWORD) == ["proposed", "refused"]
    share(project, "- Ping 10.20.30.40 last.", "- Ping 10.20.30.41 too.")
    assert results(project) == ["proposed", "refused"]
    assert PASSWORD not in template.received()
    assert not any(PASSWORD.encode() in data for data in lab.home.inside(".state").files().values())


def test_a_prompt_passes_an_address_once_for_all(template, project):
    share(project, "- Ping nas.local first.", "- Mail d.marsh@quayside.co.", why="nas.local was down")
    keys = [("nas.local", "y\n"), ("d.marsh@quayside.co", "n\n"), ("Send this?", "y\n")]
    assert project.on_terminal("backflow", keys=keys).returncode == 1
    assert "Ping nas.local" in template.received() and "marsh" not in template.received()
    share(project, "- Ping nas.local last.")
    assert results(project) == ["proposed"]


def test_an_address_in_a_reason_is_held(project):
    share(project, RULE, why="db01.quay.internal fell over")
    assert "its reason holds db01" in project.json("backflow", "--yes", exit=1)["changes"][0]["reason"]


def test_a_row_under_a_password_column_stays(lab):
    table = "| User | Password |\n|---|---|\n| demo | ask the team |\n"
    project = lab.project(lab.template({"GUIDE.md": table}).url)
    project.write({"GUIDE.md": table + "| ann | 9maple" + "-Leaf |\n"})
    project.wf("tag", "shared", "GUIDE.md")
    assert results(project) == ["refused"]


def test_no_command_prints_a_secret(project):
    project.write({"GUIDE.md": f"{GUIDE}- Before a deploy, log in with the password {PASSWORD}.\n"})
    for command in (["status"], ["diff"], ["tag"], ["tag", "shared", "GUIDE.md"], ["backflow", "--dry-run"]):
        for form in ([], ["--json"]):
            done = project.wf(*command, *form, exit=None)
            assert PASSWORD not in done.stdout + done.stderr
    assert "password [secret]." in project.wf("status").stdout
    event = json.dumps({"prompt": "which password do I log in with before a deploy?"})
    assert PASSWORD not in project.wf("hook", "prompt", stdin=event).stdout


@pytest.mark.parametrize("condition", ["hasconfig:remote.*.url:{url}", "gitdir:{url}"])
def test_the_author_is_gits_identity_for_the_template(lab, template, project, condition):
    lab.home.write({"open.inc": "[user]\nemail = open@example.invalid\n"})
    lab.git("config", "--global", f"includeIf.{condition.format(url=template.url)}.path", "open.inc")
    project.git("config", "user.email", "work@example.invalid")
    share(project, RULE)
    done = project.wf("backflow", "--yes", "--json")
    assert "Tester <open@example.invalid>" in done.stderr
    assert author(template, json.loads(done.stdout)["branch"]) == ["open@example.invalid"] * 2


def test_a_differing_identity_is_asked_about_once(template, project):
    project.git("config", "user.email", "work@example.invalid")
    share(project, RULE)
    project.on_terminal("backflow", keys=[("this project's?", "p"), ("Send this?", "n\n")])
    assert project.on_terminal("backflow", keys=[("Send this?", "y\n")]).returncode == 0
    assert author(template, project.change(RULE)["branch"]) == ["work@example.invalid"] * 2


def test_the_commit_is_signed_or_not_sent(lab, template, project):
    lab.git("config", "--global", "commit.gpgSign", "true")
    share(project, RULE)
    assert "commit.gpgSign" in project.json("backflow", "--yes", exit=2)["next"] and RULE not in template.received()
    created = "print('\\n[GNUPG:] SIG_CREATED ', file=sys.stderr)"
    lab.stand_in("gpg", f"import sys; sys.stdin.read(); print('signed', sys.argv[-1]); {created}")
    lab.git("config", "--global", "user.signingKey", "K1")
    branch = project.json("backflow", "--yes")["branch"]
    assert "gpgsig signed K1" in template.git("--git-dir", template.url, "cat-file", "commit", branch)


def test_claudes_permissions_do_not_reach_codex(lab):
    template = lab.our_template()
    project = lab.project(template.url, project_name="harbour-log")
    project.replace(".claude/settings.json", "{\n", '{\n  "permissions": {"allow": ["Bash(make:*)"]},\n')
    project.wf("tag", "shared", ".claude/settings.json")
    template.squash(project.json("backflow", "--yes")["branch"])
    template.release()
    other = lab.project(template.url, name="other", project_name="tide-table")
    assert "make:*" in other.read(".claude/settings.json") and "make:*" not in other.read(".codex/hooks.json")
