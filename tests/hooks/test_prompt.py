"""What the prompt hook remembers of a session, corrections, and the template's pages."""

import json
import shutil

import pytest
from kit import GUIDE, add_after

CORRECTION = "No, I told you before: use pnpm here, never npm."
SYMPTOM = "the installer hangs behind our proxy: ETIMEDOUT while fetching manifest"
PAGE = """\
# Builds hang behind a proxy

The installer waits forever, and at last prints `ETIMEDOUT while fetching manifest`.

Set its socket limit to one, and it finishes.
"""


def prompt(project, text, session="one", event="UserPromptSubmit"):
    sent = {"hook_event_name": event, "session_id": session, "prompt": text}
    return project.wf("hook", "prompt", stdin=json.dumps(sent)).stdout


def add_page(template, text=PAGE):
    template.write({"lessons/proxy.md": text})
    template.release()


@pytest.mark.parametrize(
    "correction", [CORRECTION, "不对，说过多少次了，别直接改生成的文件。", "这个问题还要我说三遍了"]
)
def test_a_correction_asks_for_one_lesson_a_session_and_is_not_stored(lab, project, correction):
    for other in ("The total is wrong when the cart is empty.", 'It prints "you must never do that", why?'):
        assert prompt(project, other) == ""
    assert prompt(project.with_env(WF_SYNC_CORRECTIONS="off"), correction) == ""
    first, again, elsewhere = (prompt(project, correction, session) for session in ("one", "one", "../two"))
    assert first.startswith("wf-sync:") and "record-lesson" in first and first.count("\n") == 1
    assert (again, elsewhere) == ("", first)
    assert not any(correction[-8:].encode() in data for data in lab.home.files().values())


def test_a_passage_is_quoted_once_until_the_context_is_emptied(project):
    project.write({"GUIDE.md": add_after(GUIDE, "a push.", "- Quarantine every flaky walrus.")})

    def is_quoted(session):
        return "Quarantine" in prompt(project, "quarantine flaky walrus", session)

    assert [is_quoted(session) for session in ("one", "one", "two")] == [True, False, True]
    project.wf("hook", "start", stdin=json.dumps({"session_id": "one", "source": "compact"}))
    assert [is_quoted(session) for session in ("one", "two")] == [True, False]


def test_gemini_is_answered_in_json_under_its_own_events_name(project):
    reply = json.loads(prompt(project, CORRECTION, event="BeforeAgent"))["hookSpecificOutput"]
    assert (reply["hookEventName"], "record-lesson" in reply["additionalContext"]) == ("BeforeAgent", True)
    assert json.loads(prompt(project, "go on", event="BeforeAgent")) == {}


def test_a_page_is_found_offline_and_quoted_only_once_pulled(template, project):
    add_page(template)
    project.wf("status")
    (hit,) = project.json("recall", "ETIMEDOUT while fetching manifest")["hits"]
    assert (hit["origin"], hit["path"], "not pulled" in hit["note"]) == ("page", "lessons/proxy.md", True)
    assert prompt(project, SYMPTOM) == ""

    project.pull()
    add_page(template, PAGE.replace("to one", "to nine"))
    project.wf("status")
    shutil.rmtree(template.url, ignore_errors=True)
    said = prompt(project, SYMPTOM)
    assert "limit to one" in said and "nine" not in said and "`wf-sync recall --page lessons/proxy.md`" in said
    assert project.json("recall", "--page", "lessons/proxy.md")["text"] == PAGE
    assert not any(b"ETIMEDOUT" in data for data in project.files().values())
    assert "no page" in project.wf("recall", "--page", "../copier.yml", exit=2).stderr


def test_a_pages_secret_is_never_shown_and_a_broken_page_is_named(template, project):
    token = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    template.write({"lessons/wide.md": "a".encode("utf-16")})
    add_page(template, PAGE.replace("Set its", f"Log in with {token}\n\nSet its"))
    project.pull()
    shown = prompt(project, SYMPTOM) + project.wf("recall", "--page", "proxy.md").stdout
    assert ("socket limit" in shown, token in shown) == (True, False)
    assert "lessons/wide.md" in project.json("recall", "proxy")["unread"][0]
