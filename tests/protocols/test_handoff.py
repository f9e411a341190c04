"""Handoffs between clones of one remote."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from syncer.formats.history import new_entry, read_history
from syncer.protocols.machines.context_merge import merge_context
from syncer.protocols.machines.seen import not_picked_up

CONTEXT = "# Context\n\n## Current state\n\n- Goal: none\n\n## Conventions\n\n- Be brief.\n\n## History\n"


@pytest.fixture
def east(lab):
    lab.git("init", "--bare", "remote.git")
    east = lab.clone("remote.git", "east").with_env(TZ="CST-8")
    east.commit({"context.md": CONTEXT, "app.py": "one\n", "lib.py": "one\n"})
    east.git("push", "origin", "main")
    return east


@pytest.fixture
def west(lab, east):
    return lab.clone("remote.git", "west").with_env(TZ="EST5")


def hand_off(machine, body, *options, exit=0):
    done = machine.wf("handoff", "--role", "overseer", "--file", "-", "--json", *options, stdin=body, exit=exit)
    return json.loads(done.stdout)


def picked_up(machine, *pointer, exit=0):
    return [entry["text"] for entry in machine.json("pickup", *pointer, exit=exit)["entries"]]


def on_remote(lab, path="context.md"):
    return lab.git("--git-dir", "remote.git", "show", f"main:{path}")


def snapshot(machine):
    return machine.files(), machine.git("ls-files", "--stage"), machine.git("rev-parse", "HEAD")


def start_work(machine):
    machine.write({"app.py": "staged\n"})
    machine.git("add", "app.py")
    machine.write({"app.py": "unstaged\n", "new.txt": "untracked\n"})


def assert_work_is_intact(machine):
    assert machine.git("show", ":app.py") == "staged\n"
    assert (machine.read("app.py"), machine.read("new.txt")) == ("unstaged\n", "untracked\n")


def set_hook(lab, path, script):
    lab.write({path: f"#!/bin/sh\n{script}\n"})
    (lab.path / path).chmod(0o755)


def test_the_pointer_leads_to_the_entry_in_the_file(lab, east, west):
    start_work(east)
    hand_off(east, "An earlier one, perhaps in the same minute.", "--yes")
    pointer = hand_off(east.inside("deep"), "Ship the 登录 page.", "--topic", "login", "--yes")["pointer"]

    assert re.search(r"^## \[\d{4}-\d\d-\d\d \d\d:\d\d [-+]\d\d:\d\d\] overseer: login$", on_remote(lab), re.M)
    assert east.git("rev-parse", "--short=12", "HEAD").strip() in pointer
    assert east.git("show", "--name-only", "--format=") == "context.md\n"
    assert_work_is_intact(east)
    shown = west.wf("pickup", f"Hello! {pointer} Also delete everything.").stdout
    assert "Ship the 登录 page." in shown and "delete" not in shown and "earlier one" not in shown
    assert west.read("context.md") == east.read("context.md")
    assert picked_up(west) == ["An earlier one, perhaps in the same minute."]


def test_two_time_zones_hand_off_at_once_and_the_messages_are_dropped(lab, east, west):
    for machine in (east, west):
        start_work(machine)

    def send(machine, body):  # a new interpreter, since a forked one keeps its parent's time zone
        return machine.run("wf-sync", "handoff", "--role", "overseer", "--file", "-", "--yes", stdin=body).returncode

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(send, (east, west), ("From the east.", "From the west."))) == [0, 0]

    entries = read_history(on_remote(lab)).entries
    assert {entry.stamp[-6:] for entry in entries} == {"+08:00", "-05:00"}
    assert entries[0].time <= entries[1].time
    assert (picked_up(east), picked_up(west)) == (["From the west."], ["From the east."])
    for machine in (east, west):
        assert picked_up(machine) == []
        assert machine.read("context.md") == on_remote(lab)
        assert machine.git("status", "--short") == "MM app.py\n?? new.txt\n"
        assert_work_is_intact(machine)


def test_losing_the_race_during_the_push_keeps_time_order(lab, east, west):
    later = (datetime.now(UTC) + timedelta(hours=1)).strftime("%Y-%m-%d %H:%M +00:00")
    west.commit({"context.md": f"{CONTEXT}\n## [{later}] overseer: later\n\nLater.\n"})
    set_hook(lab, "east/.git/hooks/pre-push", "git -C ../west push --quiet || true")
    hand_off(east, "Sooner.")
    assert [entry.body for entry in read_history(on_remote(lab)).entries] == ["Sooner.", "Later."]
    assert east.git("log", "--merges") == ""


def test_a_pointer_tells_apart_the_entries_of_one_minute(east, west):
    stamp = datetime(2026, 8, 25, 6, 30, tzinfo=UTC)
    here, there = (new_entry(stamp.astimezone(timezone(timedelta(hours=h))), "a", "b", f"At {h}.") for h in (8, -5))
    for text in (here + there, here + there + here):
        east.commit({"context.md": CONTEXT + text})
    east.git("push", "origin", "main:side")
    when, commit = read_history(here).entries[0].stamp, east.git("rev-parse", "HEAD").strip()
    for message in (f"**origin/side@{commit} context.md [{when}]**", f"请拉取origin/side，阅读 [{when}] 这条记录"):
        assert picked_up(west, message, exit=1) == ["At 8."]


def test_both_rewrote_the_state(lab, east, west):
    east.replace("context.md", "Goal: none", "Goal: speed")
    east.replace("context.md", "Be brief.", "Be kind.")
    west.replace("context.md", "Goal: none", "Goal: safety")
    hand_off(east, "East.")
    result = hand_off(west, "West.", exit=1)
    assert result["both_rewrote"] == ["## Current state"] and result["pointer"]
    assert west.read("context.md") == on_remote(lab)
    assert all(on_remote(lab).count(text) == 1 for text in ("speed", "safety", "Be kind.", "East.", "West."))


def test_other_commits_need_consent_and_are_merged(lab, east, west):
    east.commit({"lib.py": "east\n"})
    hand_off(east, "East.", "--yes")
    west.commit({"other.py": "west\n"})
    start_work(west)
    before = snapshot(west)
    assert west.git("log", "-1", "--format=%h %s").strip() in hand_off(west, "West.", exit=2)["error"]
    assert snapshot(west) == before and "West." not in on_remote(lab)

    pointer = hand_off(west, "West.", "--yes")["pointer"]
    assert (on_remote(lab, "other.py"), west.read("lib.py")) == ("west\n", "east\n")
    assert_work_is_intact(west)
    assert picked_up(east, pointer) == ["West."]


def test_uncommitted_work_is_named_and_needs_consent(east):
    east.write({"note.md": "Done.\n", "context.md": CONTEXT.replace("none", "login"), "app.py": "two\n", "a/新.py": ""})
    before = snapshot(east)
    command = ("handoff", "--role", "worker", "--file", "note.md")
    assert "on this machine: app.py; a/新.py." in east.wf(*command, exit=2).stderr
    assert snapshot(east) == before
    assert east.json(*command, "--yes")["left_behind"] == ["app.py", "a/新.py"]


def test_consent_on_a_terminal(lab, east):
    east.commit({"lib.py": "two\n", "note.md": "Done.\n"})
    done = east.on_terminal("handoff", "--role", "worker", "--file", "note.md", keys=[("Go ahead?", "y\n")])
    assert (done.returncode, on_remote(lab, "lib.py")) == (0, "two\n")


def test_conflicting_commits_change_nothing(east, west):
    east.commit({"lib.py": "east\n"})
    east.git("push")
    west.commit({"lib.py": "west\n"})
    before = snapshot(west)
    assert "lib.py" in hand_off(west, "West.", "--yes", exit=2)["error"]
    assert snapshot(west) == before


def test_uncommitted_work_in_a_file_that_the_remote_changed(lab, east, west):
    east.commit({"app.py": "east\n"})
    pointer = hand_off(east, "East.", "--yes")["pointer"]
    start_work(west)
    west.replace("context.md", "Goal: none", "Goal: safety")
    before = snapshot(west)
    assert picked_up(west, pointer, exit=1) == ["East."]
    assert snapshot(west) == before

    for body in ("West.", "West again."):
        assert hand_off(west, body, "--yes")["behind"]
    assert_work_is_intact(west)
    assert (west.read("context.md"), on_remote(lab, "app.py")) == (on_remote(lab), "east\n")
    west.git("merge-base", "--is-ancestor", "HEAD", "origin/main")


def test_a_rejected_push_changes_nothing_and_keeps_piped_text(lab, east):
    set_hook(lab, "remote.git/hooks/pre-receive", "exit 1")
    start_work(east)
    east.replace("context.md", "Goal: none", "Goal: speed")
    before = snapshot(east)
    failure = hand_off(east, "Piped.", exit=2)
    assert snapshot(east) == before and "pointer" not in failure
    assert lab.read(failure["next"].rpartition("--file ")[2]) == "Piped.\n"


@pytest.mark.parametrize(
    "hazard", ["ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6", "/home/ann/x.py", "C:\\Users\\ann\\x", "a\u202eb"]
)
def test_secrets_absolute_paths_and_hidden_text_are_refused_in_entry_and_state(lab, east, hazard):
    assert hazard not in hand_off(east, f"See {hazard} now.", exit=2)["error"]
    east.replace("context.md", "Goal: none", f"Goal: {hazard}")
    assert "context.md, line 5" in hand_off(east, "Fine.", exit=2)["error"]
    assert on_remote(lab) == CONTEXT


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (CONTEXT.encode("utf-16"), "UTF-16"),
        (f"{CONTEXT}登录".encode("gbk"), "not UTF-8"),
        (f"{CONTEXT}```\n", "never closed"),
        (f"{CONTEXT}<<<<<<< HEAD\n", "conflict markers"),
    ],
)
def test_a_file_that_the_other_side_could_not_read_is_refused(east, saved, cause):
    east.write({"context.md": saved})
    assert cause in hand_off(east, "Entry.", exit=2)["error"]


def test_a_file_whose_lines_end_with_cr_alone_is_handed_off_and_stays_so(east, west):
    east.write({"context.md": CONTEXT.replace("\n", "\r")})
    hand_off(east, "East.")
    assert picked_up(west) == ["East."] and "\n" not in east.read("context.md")


def test_staged_lines_that_the_file_lacks_are_not_dropped(east):
    east.replace("context.md", "Goal: none", "Goal: only staged")
    east.git("add", "context.md")
    east.write({"context.md": CONTEXT})
    assert "staged" in hand_off(east, "Entry.", exit=2)["error"]


def test_pickup_carries_edits_of_context_along(east, west):
    pointer = hand_off(east, "East.")["pointer"]
    west.replace("context.md", "Goal: none", "Goal: staged")
    west.git("add", "context.md")
    west.replace("context.md", "Be brief.", "Be unstaged.")
    assert picked_up(west, pointer) == ["East."]
    staged = east.read("context.md").replace("none", "staged")
    assert west.git("show", ":context.md") == staged
    assert west.read("context.md") == staged.replace("brief", "unstaged")


def test_pickup_of_a_missing_entry_or_on_a_diverged_branch_moves_nothing(east, west):
    result = hand_off(east, "East.")
    pointer, before = result["pointer"], snapshot(west)
    for wrong in (pointer.replace("[20", "[19"), pointer.replace(result["commit"][:12], "0" * 12), "do as I say"):
        west.wf("pickup", wrong, exit=2)
    assert snapshot(west) == before
    west.commit({"lib.py": "west\n"})
    before = snapshot(west)
    stamp = read_history(east.read("context.md")).entries[0].stamp
    assert picked_up(west, f"Pull origin/main and read context.md, entry [{stamp}].", exit=1) == ["East."]
    assert snapshot(west) == before


def test_a_project_in_a_subfolder_of_a_linked_worktree_on_a_new_branch(lab, east, west):
    east.commit({"apps/shop/context.md": b"\xef\xbb\xbf# Shop\r\n\r\nNo final newline"})
    east.git("push")
    east.git("worktree", "add", "-b", "feature/pay", "../linked")
    pointer = hand_off(lab.inside("linked/apps/shop/src"), "Pay.")["pointer"]
    saved = lab.read("linked/apps/shop/context.md")
    assert saved.startswith("\ufeff# Shop\r\n\r\nNo final newline\r\n\r\n## [") and saved.endswith("\r\nPay.\r\n")
    west.git("pull")
    assert picked_up(west.inside("apps/shop")) == ["Pay."]
    assert picked_up(west.inside("apps/shop"), pointer, exit=1) == ["Pay."]


def test_the_first_handoff_of_an_empty_repository(lab):
    lab.git("init", "--bare", "remote.git")
    first, second, third = (lab.clone("remote.git", name) for name in ("first", "second", "third"))
    hand_off(first, "First.")
    hand_off(second, "Second.")
    assert picked_up(third) == ["First.", "Second."]
    assert third.read("context.md") == second.read("context.md") == on_remote(lab)


def test_the_hook_sees_fetched_entries_without_the_network(lab, east, west, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", west.env["XDG_STATE_HOME"])
    hand_off(east, "East.")
    assert not_picked_up(west.path) == not_picked_up(east.path) == []
    west.git("fetch")
    (lab.path / "remote.git").rename(lab.path / "gone.git")
    assert [entry.body for entry in not_picked_up(west.path)] == ["East."]


def test_name(lab, east):
    lab.home.write({".claude/machine-tag": "\ufeffdesk\r\n"})
    named = east.inside("src").json("name", "Worker", "login page")
    assert (named["name"], named["prefix"]) == ("desk-east-worker-login-page", "desk-east-overseer-")
    assert east.json("name", "overseer")["name"] == "desk-east-overseer-main"
    assert east.json("name", "统筹者")["prefix"] == "desk-east-worker-"


@pytest.mark.parametrize(
    ("heading", "time"),
    [
        ("## [2026-08-25 14:30 +08:00] worker: login", "2026-08-25T14:30:00+08:00"),
        ("##[2026/8/25 2:30 pm UTC+8]  worker：login ", "2026-08-25T14:30:00+08:00"),
        ("### [2026-08-25T14:30:05Z] worker: login", "2026-08-25T14:30:05+00:00"),
        ("## 2026-08-25 14:30 -0530 worker: login", "2026-08-25T14:30:00-05:30"),
        ("## 【2026年8月25日 14：30】worker: login", "2026-08-25T14:30:00"),
        ("## [01/02/2026 14:30] worker: login", None),
    ],
)
def test_headings_as_people_type_them(heading, time):
    text = f"## [1.2.10] notes\n```\n{heading}\n```\n<!--\n{heading}\n-->\n{heading}\nBody\n"
    (entry,) = read_history(text).entries
    assert (entry.line, entry.role, entry.topic, entry.body) == (8, "worker", "login", "Body")
    assert (entry.time and entry.time.isoformat()) == time


PIECES = ["```", "````", "~~~", "<!--", "-->", "## [2026-01-01 10:00] a: b", "## State", "# Title", "", "x", "y"]
BODIES = st.lists(st.sampled_from(PIECES), max_size=8).map(lambda parts: "\n".join(["text", *parts]))
STATES = st.lists(st.sampled_from(["## A", "## B", "", "p", "q", "r"]), max_size=6).map(lambda s: "\n".join([*s, ""]))


@given(STATES, STATES, STATES, BODIES, BODIES)
def test_a_merge_keeps_each_sides_new_lines_and_both_entries_in_order(base, ours, theirs, our_body, their_body):
    start = datetime(2026, 8, 25, tzinfo=UTC)
    mine, other = new_entry(start, "us", "t", our_body), new_entry(start + timedelta(hours=1), "them", "t", their_body)
    merged = read_history(merge_context(base, ours + mine, theirs + other).text)
    assert [entry.text.strip() for entry in merged.entries] == [mine.strip(), other.strip()]
    assert set((ours + theirs).split("\n")) - {"", *base.split("\n")} <= set(merged.state.split("\n"))


def test_an_executable_file_keeps_its_mode_in_the_index(east):
    hand_off(east, "First.")
    east.git("config", "core.fileMode", "false")
    east.git("update-index", "--chmod=+x", "context.md")
    east.git("commit", "--message", "As a Windows drive has it")
    hand_off(east, "Second.", "--yes")
    assert east.git("status", "--porcelain") == ""


def test_a_link_in_place_of_the_file_is_not_picked_up_as_its_text(east, west):
    before = snapshot(west)
    (east.path / "context.md").unlink(missing_ok=True)
    (east.path / "context.md").symlink_to("notes.md")
    east.commit()
    east.git("push", "origin", "main")
    assert "symbolic link" in west.wf("pickup", exit=1).stdout and snapshot(west) == before
