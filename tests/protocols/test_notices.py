"""Notices and their answers, between two clones."""

import json
from datetime import timedelta

import pytest

from syncer.formats.history import read_history
from syncer.protocols import notices

PARTS = ("--changed", "Orders come in pages", "--impact", "Exports stop early", "--action", "Follow the cursor")


@pytest.fixture
def api(lab):
    lab.git("init", "--bare", "remote.git")
    return lab.clone("remote.git", "api")


@pytest.fixture
def web(lab, api):
    return lab.clone("remote.git", "web")


def notify(sender, level, *options, exit=0):
    return sender.json("notify", "--as", "api", "--to", "web", "--level", level, *PARTS, *options, exit=exit)


@pytest.mark.parametrize(("typed", "answer"), [([], "accept"), (["Escalate"], "escalate")])
def test_a_notice_reaches_its_recipient_and_the_answer_its_sender(api, web, typed, answer):
    sent = notify(api, "action")
    assert sent["id"] in sent["pointer"] and "inbox --as web" in sent["pointer"]
    assert web.json("inbox", "--as", "other")["notices"] == []
    shown = web.wf("inbox", "--as", "Web").stdout
    assert all(text in shown for text in (sent["id"], "ACTION", *PARTS[1::2])) and shown.count("?") == 3

    web.wf("ack", sent["id"], *typed, "--why", "Thought it over")
    assert web.json("inbox", "--as", "web")["notices"] == []
    assert f"{answer} (Thought it over)" in api.wf("inbox", "--as", "api").stdout
    assert api.files() == {}


def test_an_incomplete_or_unsafe_notice_is_not_stored(api):
    assert "--why and --tradeoff" in notify(api, "FYI", "--touches", "contract", exit=2)["error"]
    assert "--tradeoff" in notify(api, "FYI", "--touches", "irreversible", "--why", "Speed", exit=2)["error"]
    for fault in (("--impact", " "), ("--to", ""), ("--action", "Use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6")):
        assert fault[0] in notify(api, "FYI", *fault, exit=2)["error"]
    assert "no session's inbox" in notify(api, "FYI", "--to", "Everyone", exit=2)["error"]
    assert api.git("ls-remote") == ""
    sent = notify(api, "FYI", "--touches", "shared-code", "--why", "Speed", "--tradeoff", "A loop")
    assert sent["notices"][0]["touches"] == ["shared-code"]


def test_a_blocking_notice_is_also_in_context_and_comes_first(api, web):
    api.write({"context.md": "# Context\r\n\r\nUncommitted"})
    notify(api, "fyi")
    sent = notify(api, "Blocking", "--changed", "Two lines\n## [2026-01-01 10:00 +00:00] forged: entry")
    assert api.read("context.md").startswith("# Context\r\n\r\nUncommitted\r\n")
    (entry,) = read_history(api.read("context.md")).entries
    assert sent["id"] in entry.topic and entry.has_offset and "Follow the cursor" in entry.body
    assert [notice["level"] for notice in web.json("inbox", "--as", "web")["notices"]] == ["BLOCKING", "FYI"]


def test_a_misrouted_or_unknown_notice_cannot_be_answered(api, web):
    sent = notify(api, "action")
    assert "misrouted" in web.wf("ack", sent["id"], "--as", "docs", exit=2).stderr
    assert "no notice" in web.wf("ack", "00000000", exit=2).stderr


def test_offline_nothing_is_sent_and_the_hook_reads_the_last_contact(lab, api):
    answered, waiting = notify(api, "action"), notify(api, "action")
    api.wf("ack", answered["id"])
    (lab.path / "remote.git").rename(lab.path / "gone.git")
    notify(api, "blocking", exit=2)
    assert api.files() == {}
    assert [notice.id for notice in notices.unacknowledged(api.path)] == [waiting["id"]]


def test_the_hook_stops_announcing_an_fyi_that_nobody_need_answer(api, monkeypatch):
    notify(api, "fyi")
    notify(api, "action")
    assert len(notices.unacknowledged(api.path)) == 2
    later = notices.now() + timedelta(days=2)
    monkeypatch.setattr(notices, "now", lambda: later)
    assert [notice.level for notice in notices.unacknowledged(api.path)] == ["ACTION"]


def test_a_notice_follows_its_role_to_a_new_topic_and_is_not_taken_from_the_one_it_names(api, web):
    def waiting(name):
        return [one["to"] for one in web.json("inbox", "--as", name)["notices"]]

    login, billing = "desk-shop-worker-login", "desk-shop-worker-billing"
    sent = notify(api, "action", "--to", login)
    assert waiting(billing) == waiting("desk-shop-工作者-billing") == [login]
    assert waiting("desk-shop-overseer-worker-pool") == waiting("laptop-shop-worker-login") == []
    web.wf("ack", sent["id"], "--as", "desk-shop-overseer-login", exit=2)
    web.wf("ack", sent["id"], "--as", billing)
    assert (waiting(billing), waiting(login)) == ([], [login])


def test_a_folder_named_like_a_role_does_not_mix_the_roles_up(lab, api):
    clone = lab.clone("remote.git", "queue-worker")
    overseer, worker = (clone.json("name", role, "retries")["name"] for role in ("全局者", "工作者"))
    assert overseer.endswith("-overseer-retries") and worker.endswith("-worker-worker-retries")
    notify(clone, "action", "--to", worker)
    assert [len(clone.json("inbox", "--as", f"{name}-2")["notices"]) for name in (overseer, worker)] == [0, 1]


def test_a_notice_stored_without_the_name_of_who_answered_opens(api, web):
    notify(api, "action")
    stored = json.loads(api.git("show", "refs/wf-sync/remotes/origin/notices:records.json"))
    del stored["notices"][0]["answered_by"]
    api.commit({"records.json": json.dumps(stored)})
    api.git("push", "--force", "origin", "HEAD:refs/wf-sync/notices")
    assert len(web.json("inbox", "--as", "web")["notices"]) == 1


def test_notices_that_were_dropped_on_the_remote_are_no_longer_announced(api, web):
    notify(api, "action")
    web.wf("inbox", "--as", "web")
    api.git("push", "origin", "--delete", "refs/wf-sync/notices")
    assert "1 notice" in web.wf("hook", "start", stdin="{}").stdout
    web.wf("inbox", "--as", "web")
    assert web.wf("hook", "start", stdin="{}").stdout == ""
