"""`hook start` and `hook prompt`, with the JSON that the agents send."""

import json
import shutil
import uuid

import pytest
from fake_forges import Server
from kit import GUIDE, add_after, eventually

EVENT = {"session_id": "0b7e", "transcript_path": "transcript.jsonl", "permission_mode": "default"}
NEW_RULE = add_after(GUIDE, "a push.", "- Quarantine every flaky walrus.")


def start(project, *options):
    event = {**EVENT, "cwd": str(project.path), "hook_event_name": "SessionStart", "source": "startup"}
    return project.wf("hook", "start", *options, stdin=json.dumps(event)).stdout


def prompt(project, text, *options):
    event = {**EVENT, "cwd": str(project.path), "hook_event_name": "UserPromptSubmit", "prompt": text}
    event["session_id"] = uuid.uuid4().hex
    return project.wf("hook", "prompt", *options, stdin=json.dumps(event)).stdout


def worker_is_done(lab):
    """Indexing is the last thing that it does."""
    return list(lab.home.path.rglob("*.sqlite"))


def test_the_background_refresh_asks_for_no_password(lab, template, project):
    lab.stand_in("askpass", f"open({str(lab.path / 'asked')!r}, 'w')")
    with Server() as server:
        server.scripted += [(401, {}, {"WWW-Authenticate": "Basic realm=x"})] * 20
        project.replace(".copier-answers.yml", template.url, f"{server.url}/team/rules.git")
        start(project.with_env(GIT_ASKPASS="askpass", SSH_ASKPASS="askpass"))
        eventually(lambda: worker_is_done(lab))
    assert server.calls and not (lab.path / "asked").exists()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_prompt_quotes_what_bears_on_it_and_nothing_else(lab, language):
    project = lab.project(lab.our_template().url, language=language, gates=True)
    for text in (
        "Design a protocol so that two machines stop losing messages. Use Redis.",
        "设计个协议，两台机器别再丢消息",
    ):
        assert "CROSS-MACHINE.md:7" in prompt(project, text)
    ordinary = ("fix the typo", "what does this project do?", "upgrade the library to the latest version")
    for text in (*ordinary, "继续", "把日志级别改成 debug", "x " * 500_000):
        assert prompt(project, text) == ""


def test_the_shipped_command_answers_without_importing_copier(lab):
    project = lab.project(lab.our_template().url)
    (entry,) = json.loads(project.read(".claude/settings.json"))["hooks"]["UserPromptSubmit"]
    event = json.dumps({"cwd": str(project.path / ".claude"), "prompt": "two machines lose messages"})
    done = lab.with_env(PYTHONPROFILEIMPORTTIME="1").run("sh", "-c", entry["hooks"][0]["command"], stdin=event)
    assert "pointer rule" in done.stdout
    assert ("syncer.recall" in done.stderr, "copier" in done.stderr) == (True, False)


def test_no_hook_passes_on_what_is_not_pulled(template, project):
    template.push({"GUIDE.md": NEW_RULE})
    template.git("tag", "v2.0.0+obey.me")
    template.git("push", "--tags")
    assert project.json("recall", "quarantine flaky walrus")["hits"]
    assert prompt(project, "quarantine flaky walrus") == ""
    said = eventually(lambda: start(project))
    assert ("has moved" in said, "obey" in said) == (True, False)
    project.pull()
    assert start(project) == ""
    reply = json.loads(prompt(project, "quarantine flaky walrus", "--json"))["hookSpecificOutput"]
    assert (reply["hookEventName"], "Quarantine" in reply["additionalContext"]) == ("UserPromptSubmit", True)


def test_start_counts_untagged_changes_handoffs_and_notices(project):
    project.write({"GUIDE.md": NEW_RULE, "context.md": "## [2026-08-25 14:30 +08:00] overseer: go\n"})
    parts = ("--changed", "a", "--impact", "b", "--action", "c")
    project.wf("notify", "--as", "one", "--to", "two", "--level", "ACTION", *parts)
    said = eventually(lambda: "untagged" in (text := start(project)) and text)
    assert ("1 untagged change" in said, "1 handoff" in said, "1 notice awaits for two" in said) == (True,) * 3
    project.tag("project", "Quarantine")
    project.wf("pickup")
    assert start(project).count("\n") == 1


def test_start_sees_what_a_fetch_brought_and_a_notice_that_was_answered(lab, project):
    lab.git("clone", "--bare", project.path, "origin.git")
    here, there = (lab.clone(lab.path / "origin.git", name) for name in ("here", "there"))
    assert start(here) == ""
    there.commit({"context.md": "## [2026-08-25 14:30 +08:00] overseer: go\n"})
    there.git("push")
    parts = ("--level", "ACTION", "--changed", "a", "--impact", "b", "--action", "c")
    sent = there.json("notify", "--as", "one", "--to", "two", *parts)
    assert start(here) == ""
    here.git("fetch")
    assert "1 handoff" in start(here)
    here.wf("inbox", "--as", "two", exit=None)
    assert "1 notice" in start(here)
    here.wf("ack", sent["id"], "accept")
    assert "notice" not in start(here)


def test_each_start_sees_a_new_release(template, project):
    assert start(project) == ""
    template.release({"GUIDE.md": NEW_RULE})
    eventually(lambda: "moved" in start(project))
    assert "walrus" not in project.read("GUIDE.md")


def test_start_returns_while_the_network_hangs(lab, template, project):
    called, freed = lab.path / "called", lab.path / "freed"
    lab.stand_in(
        "ssh", f"import os, time\nopen({str(called)!r}, 'a')\nwhile not os.path.exists({str(freed)!r}): time.sleep(0.1)"
    )
    project.replace(".copier-answers.yml", template.url, "git@templates.invalid:rules.git")
    try:
        assert project.run("wf-sync", "hook", "start").stdout == ""  # through pipes, which the worker must not hold
        eventually(called.exists)
        assert not worker_is_done(lab)
    finally:
        freed.touch()


def test_start_runs_no_task_of_an_untrusted_template(lab):
    template = lab.template({"GUIDE.md": GUIDE}, f"_subdirectory: template\n_tasks: ['echo > {lab.path}/ran']\n")
    project = lab.project(template.url, options=["--skip-tasks"])
    project.write({"GUIDE.md": NEW_RULE})
    assert "1 untagged change" in eventually(lambda: start(project))
    assert not (lab.path / "ran").exists()


def test_whatever_goes_wrong_a_hook_exits_0_and_says_nothing(lab, project):
    project.write({".wf-sync.yml": "format: [\n"})
    for stdin in ("", "{", "[1]", '{"prompt": 7, "cwd": null}', '{"cwd": "\\u0000"}', "[" * 100_000):
        assert [project.wf("hook", name, stdin=stdin).stdout for name in ("start", "prompt")] == ["", ""]
    assert project.wf("hook", "unknown").stdout == ""
    shutil.rmtree(project.path / ".git")
    assert start(project) == start(lab.inside("empty")) == ""
