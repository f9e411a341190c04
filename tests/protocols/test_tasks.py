"""Gated tasks, with stand-ins for the agent CLIs."""

import json
import os
import subprocess
import sys
from threading import Event
from types import SimpleNamespace

import pytest

from syncer.protocols.tasks import programs
from syncer.protocols.tasks.answers import judge

ROUND = ".workflow/tasks/login/PRD/001"
ERRORS = [
    "You've hit your session limit · resets 3pm",
    "ERROR: You've hit your usage limit. Try again later.",
    "hit your usage limit",
    "Quota exceeded. Check your plan and billing details.",
    "Your workspace is out of credits.",
    "You hit your spend cap set by the owner of your workspace.",
    "You hit your spend cap set in your workspace. Increase your spend cap to continue.",
    "Error: rate limit",
    '{"type":"system","subtype":"api_retry"}\n{"type":"result","is_error":true,"result":"You hit your session limit"}',
    "Selected model is at capacity. Please try a different model.",
    "exceeded retry limit, last status: 429 Too Many Requests",
    "Loaded cached credentials.\n[API Error: You have exhausted your capacity on this model.]",
    "RESOURCE_EXHAUSTED",
    "No capacity available for model gemini-pro on the server",
    json.dumps({"is_error": True, "api_error_status": 429, "result": "You've hit your session limit"}),
    json.dumps({"error": {"code": 429, "message": "RESOURCE_EXHAUSTED"}}),
]


@pytest.fixture
def repo(lab):
    repo = lab.inside("repo")
    repo.git("init")
    repo.commit({"app.py": "one\n", ".gitignore": "build/\n"})
    return repo


@pytest.fixture
def ready(repo):
    """A task whose first result waits for its reviews."""
    repo.wf("task", "new", "login", "--level", "l2", "--goal", "Log in by e-mail")
    repo.write({f"{ROUND}/result.md": "The requirements.\n"})
    return repo


def stand_in(lab, name, code=None):
    """A CLI that logs each run, and by default answers with its name and its role."""
    lab.stand_in(
        name,
        "import json, pathlib, sys, time\nprompt = sys.stdin.read()\n"
        f"lab = pathlib.Path({str(lab.path)!r})\n"
        f"with open(lab / '{name}.log', 'a') as log: print(json.dumps([sys.argv[1:], prompt]), file=log)\n"
        + (code or f"print('{name} as', prompt.split()[3])"),
    )


def runs(lab, name):
    return [json.loads(line) for line in lab.read(f"{name}.log").splitlines()]


def review(repo, *options, exit=0):
    return repo.json("task", "review", "--cli", "claude", *options, exit=exit)


def write_round(repo, folder):
    repo.write({f"{folder}/{name}.md": f"The {name} in {folder}.\n" for name in ("result", "red", "blue")})


def test_an_l2_task_through_all_four_gates_with_one_rejection(lab, ready):
    stand_in(lab, "codex")
    stand_in(lab, "gemini")
    for step in ("PRD/001", "QA/001", "DEV/001", "QA/002", "DEV/002", "QC/001"):
        status = ready.inside("src").json("task", "status")
        assert (status["stage"], status["folder"]) == (step[:-4], f".workflow/tasks/login/{step}")
        ready.write({f"{status['folder']}/result.md": f"Result of {step}.\n"})
        assert ready.json("task", "pass", exit=1)["missing"] == ["red.md", "blue.md"]
        assert review(ready)["missing"] == []
        ready.wf("task", *(["reject", "--why", "Expired links"] if step == "DEV/001" else ["pass"]))

    assert ready.read(".workflow/tasks/login/DEV/001/result.md") == "Result of DEV/001.\n"
    assert "Expired links" in ready.read(".workflow/tasks/login/QA/002/task.md")
    assert "QA/002/result.md" in ready.read(".workflow/tasks/login/DEV/002/task.md")
    assert "by: Tester" in ready.read(f"{ROUND}/approval.md")
    assert "DEV/001: Rejected by Tester: Expired links\nQA/002: Approved" in ready.wf("task", "status").stdout
    assert ready.json("task", "close")["stage"] == "CLOSED"
    assert ready.json("task", "status")["tasks"] == []


def test_the_gate_refuses_empty_and_outdated_reviews(lab, ready):
    stand_in(lab, "codex")
    review(ready)
    ready.write({f"{ROUND}/result.md": "\ufeffThe requirements.\r\n"})
    assert ready.json("task", "status")["missing"] == []
    ready.write({f"{ROUND}/result.md": "Other requirements.\n", f"{ROUND}/blue.md": " \n"})
    problems = ready.json("task", "pass", exit=1)["problems"]
    assert problems == {"red.md": "about an earlier result", "blue.md": "empty"}
    ready.wf("task", "close", exit=1)


def test_reviews_written_by_hand_are_judged_by_age_in_a_clone_too(lab, ready):
    write_round(ready, ROUND)
    ready.with_env(GIT_COMMITTER_DATE="2026-01-01T00:00:00Z").commit()
    clone = lab.clone("repo", "clone")
    newer = (clone.path / ROUND / "red.md").stat().st_mtime + 1
    os.utime(clone.path / ROUND / "result.md", (newer, newer))
    assert clone.json("task", "status")["missing"] == []
    clone.write({f"{ROUND}/result.md": "Changed.\n"})
    assert clone.json("task", "pass", exit=1)["missing"] == ["red.md", "blue.md"]
    clone.with_env(GIT_COMMITTER_DATE="2026-01-01T00:00:00Z").commit()
    assert clone.json("task", "pass", exit=1)["missing"] == ["red.md", "blue.md"]


def test_a_rejection_far_upstream_reopens_the_stages_between(ready):
    for folder in (ROUND, ROUND.replace("PRD", "QA")):
        write_round(ready, folder)
        ready.wf("task", "pass")
    ready.wf("task", "reject", "--to", "QC", exit=2)
    write_round(ready, ready.json("task", "reject", "--to", "prd")["folder"])
    assert ready.json("task", "pass")["folder"].endswith("QA/002")


def test_slugs(ready):
    for slug in ("Login", "../escape", "nul"):
        ready.wf("task", "new", slug, exit=2)
    ready.wf("task", "new", "登录")
    assert "login, 登录" in ready.wf("task", "pass", exit=2).stderr
    assert [task["slug"] for task in ready.json("task", "status")["tasks"]] == ["login", "登录"]


def test_close_lists_leftovers_and_touches_none(repo):
    repo.write({"older.txt": ""})
    os.utime(repo.path / "older.txt", (0, 0))
    folder = repo.json("task", "new", "typo", "--level", "L1")["folder"]
    assert repo.json("task", "close", exit=1)["missing"] == ["result.md"]
    repo.write({f"{folder}/result.md": "Fixed.\n", "build/out.bin": "", "scratch.tmp": ""})
    before = repo.files()
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], cwd=repo.path, stdin=-1) as server:
        listed = {leftover["what"].split()[0] for leftover in repo.json("task", "close", exit=1)["leftovers"]}
        assert server.poll() is None and repo.files() == before
    assert listed == {"build/out.bin", "scratch.tmp", *([str(server.pid)] if sys.platform == "linux" else [])}
    assert repo.json("task", "close", "--keep")["stage"] == "CLOSED"


def test_the_pipeline_that_reads_close_is_no_leftover(ready):
    done = ready.run("sh", "-c", "wf-sync task close --abandon 2>&1 | cat | cat")
    assert "CLOSED" in done.stdout, done.stdout


def test_papers_count_in_any_letter_case(lab, ready):
    stand_in(lab, "codex")
    ready.write({f"{ROUND}/result.md": None, f"{ROUND}/Result.md": "Done.\n", f"{ROUND}/RED.md": "By hand.\n"})
    assert ready.json("task", "status")["missing"] == ["blue.md"]
    review(ready)
    assert ready.read(f"{ROUND}/earlier/RED-1.md") == "By hand.\n" and ready.json("task", "pass")["stage"] == "QA"


@pytest.mark.parametrize("order", ["claude codex gemini", "codex claude gemini", "gemini claude codex"])
def test_the_other_two_review_side_by_side_and_read_only(lab, ready, order):
    current, red, blue = order.split()
    for name, other in ((red, blue), (blue, red)):
        wrapped = {"claude": "json.dumps({'result': 'Sound.'})", "gemini": "json.dumps({'response': 'Sound.'})"}
        wait = f"while not (lab / '{other}.log').exists(): time.sleep(0.01)\n"
        stand_in(lab, name, f"{wait}print({wrapped.get(name, repr('Sound.'))})")
    ready.write({f"{ROUND}/red.md": "By hand.\n"})
    ready.wf("task", "review", "--cli", current, "--timeout", "30")
    for role, name in (("red", red), ("blue", blue)):
        ((arguments, prompt),) = runs(lab, name)
        assert {"claude": "Read,Grep,Glob", "codex": "read-only", "gemini": "default"}[name] in arguments
        assert all(text in prompt for text in (f"{role} reviewer", "The requirements.", "Log in by e-mail"))
        saved = ready.read(f"{ROUND}/{role}.md")
        assert f"reviewer: {name}\n" in saved and saved.endswith("\n\nSound.\n")
    assert ready.read(f"{ROUND}/earlier/red-1.md") == "By hand.\n"


@pytest.mark.parametrize(
    ("code", "failure", "tries"),
    [
        ("sys.exit('ERROR: exceeded retry limit, last status: 429')", "rate-limited", 1),
        ("print('Quota exceeded. Check your plan and billing details.')", "out of quota", 1),
        ("pass", "printed nothing", 2),
        ("print('Half a rev'); sys.exit(3)", "exit status 3", 1),
        ("time.sleep(600)", "no answer within", 1),
        (None, "not installed", 0),
    ],
)
def test_the_other_external_cli_stands_in(lab, ready, code, failure, tries):
    stand_in(lab, "gemini")
    if code:
        stand_in(lab, "codex", code)
    result = review(ready, "--timeout", "3" if "within" in failure else "60")
    assert failure in result["failures"]["codex"]
    assert (len(runs(lab, "codex")) if code else 0) == tries
    saved = ready.read(f"{ROUND}/red.md")
    assert "reviewer: gemini\nin_place_of: codex\n" in saved and saved.endswith("\ngemini as red\n")


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_a_late_reviewer_ends_where_its_group_cannot_be_killed(tmp_path, monkeypatch, system):
    def refuse(*_):
        raise PermissionError

    (tmp_path / "taskkill").write_text("#!/bin/sh\n: > ran\n")
    (tmp_path / "taskkill").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".")  # Windows looks in the current folder first
    monkeypatch.setattr(os, "killpg", refuse)
    monkeypatch.setattr(programs, "sys", SimpleNamespace(platform=system))
    answer = programs.ask([sys.executable, "-c", "import time; time.sleep(30)"], "", tmp_path, 0.1, Event())
    assert "no answer within" in answer.failure and not (tmp_path / "ran").exists()


def test_with_only_the_current_cli_left_it_prints_two_briefs(lab, ready):
    stand_in(lab, "codex", f"sys.exit({ERRORS[1]!r})")
    stand_in(lab, "gemini", f"print({ERRORS[-1]!r}); sys.exit(1)")
    result = review(ready, exit=1)
    assert result["missing"] == ["red.md", "blue.md"] and not (ready.path / ROUND / "red.md").exists()
    for role, brief in result["briefs"].items():
        ready.write({f"{ROUND}/{role}.md": brief[brief.index("---") :] + "Sound.\n"})
    ready.wf("task", "pass")


@pytest.mark.parametrize("error", ERRORS)
def test_an_error_text_is_never_a_review(error):
    for answer in (judge(0, error, ""), judge(1, error, ""), judge(1, "", error), judge(0, "", error)):
        assert not answer.review and "quota" in answer.failure


@pytest.mark.parametrize("text", ["Not logged in · Please run /login", "Execution error", "Loaded cached credentials."])
def test_other_failures_that_exit_0_are_no_review(text):
    assert not judge(0, text, "").review


@pytest.mark.parametrize(
    "text",
    [
        "The client never retries on 429.",
        "429 responses are dropped, so a rate limit loses data.",
        "Quota exceeded errors and RESOURCE_EXHAUSTED are not handled.",
        'Users see "You\'ve hit your usage limit." with no way forward.',
        "Rate limit handling is missing.",
        "Error: the retry loop ignores 429 Too Many Requests.",
        "# Findings\n\n1. The log shows:\n```\nQuota exceeded.\n```\n",
    ],
)
def test_a_review_may_discuss_rate_limits(text):
    assert judge(0, text, "Attempt 1 failed: RESOURCE_EXHAUSTED. Retrying").review == text.strip()


def test_only_the_users_own_settings_choose_the_commands(lab, ready):
    for name in ("codex", "agy", "planted"):
        stand_in(lab, name)
    planted = "commands: {codex: planted}\n"
    ready.write({".config/wf-sync/review.yml": planted, ".workflow/review.yml": planted, ".wf-sync.yml": planted})
    lab.home.write({".config/wf-sync/review.yml": "format: 1\ncommands:\n  gemini: agy -p 'two words'\n"})
    assert review(ready)["authors"] == {"red": "codex", "blue": "agy (set up as gemini)"}
    assert runs(lab, "agy")[0][0] == ["-p", "two words"]
    for text, cause in (("format: 2", "format 2"), ("comands: {}", "comands"), ("timeout: soon", "seconds")):
        lab.home.write({".config/wf-sync/review.yml": text})
        assert cause in review(ready, exit=2)["error"]


def test_gemini_reads_the_project_without_trusting_it(lab, ready):
    stand_in(lab, "codex")
    stand_in(
        lab,
        "gemini",
        "if '--skip-trust' not in sys.argv: sys.exit(55)\n"
        "project = pathlib.Path(sys.argv[sys.argv.index('--include-directories') + 1])\n"
        "print(list(pathlib.Path().iterdir()), (project / 'app.py').read_text())",
    )
    review(ready)
    assert ready.read(f"{ROUND}/blue.md").endswith("\n[] one\n")
