"""Streams, locales, line ends and caches that are not the usual ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import GUIDE, NEWER, add_after

from syncer.text import decode

RULE = "- Ping the harbour master."


@pytest.mark.parametrize("ending", [">&-", "2>&-", "<&-", ">&- 2>&- <&-", "2>/dev/full", "| true"])
def test_a_stream_that_nobody_reads_does_not_stop_the_pull(template, project, ending):
    template.release({"GUIDE.md": NEWER})
    done = project.run("sh", "-c", f"wf-sync pull {ending}")
    assert (done.returncode, done.stderr) == (0, "") and project.read("GUIDE.md") == NEWER


def test_a_report_that_could_not_be_written_is_reported(template, project):
    template.release({"GUIDE.md": NEWER})
    done = project.run("sh", "-c", "wf-sync pull >/dev/full")
    assert done.returncode == 1 and done.stderr.startswith("Error: The report could not be written")
    assert project.read("GUIDE.md") == NEWER


def test_a_note_keeps_its_place_when_both_streams_go_to_one_pipe(template, project):
    template.push({"GUIDE.md": NEWER})
    lines = project.run("sh", "-c", "wf-sync pull 2>&1").stdout.splitlines()
    assert len(lines) == 4 and lines[1] == "Up to date." and "release" in lines[2]


def test_only_a_terminal_gets_the_changed_words_picked_out(project):
    project.replace("GUIDE.md", "riskiest", "slowest")
    assert "\x1b[7mslowest\x1b[0m" in project.with_env(TERM="xterm").on_terminal("diff", keys=[]).stdout
    assert "+- Name the slowest step.\n" in project.wf("diff").stdout


def test_chinese_names_in_an_ascii_locale(lab):
    template = lab.template({"规则.md": GUIDE})
    project = lab.project(template.url, "项目").with_env(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    project.write({"规则.md": GUIDE + f"{RULE}\n"})
    template.release({"规则.md": NEWER, "新的.md": "新\n"})
    for command in (["tag", "project", "规则.md", "--why", "只在这里"], ["pull", "--commit"]):
        done = project.run("wf-sync", *command)
        assert done.returncode == 0, done.stderr
    assert "规则.md" in done.stdout
    assert (project.read("规则.md"), project.read("新的.md")) == (NEWER + f"{RULE}\n", "新\n")
    assert "只在这里" in project.read(".wf-sync.yml")


def test_cr_line_ends_are_no_edit_and_stay(template, project):
    project.commit({name: project.read(name).replace("\n", "\r") for name in ("GUIDE.md", ".copier-answers.yml")})
    assert project.changes() == []
    project.replace("GUIDE.md", "scope.\r", f"scope.\r{RULE}\r")
    template.release({"GUIDE.md": NEWER})
    project.pull()
    assert project.read("GUIDE.md") == add_after(NEWER, "scope.", RULE).replace("\n", "\r")
    assert "_commit: v2.0.0\r" in project.read(".copier-answers.yml")


@given(st.lists(st.sampled_from(["\r", "\n"])) | st.lists(st.sampled_from(["\r\n", "\n"])), st.booleans())
def test_mixed_line_ends_are_saved_as_they_were(endings, is_cut_short):
    data = ("".join(f"{number}{end}" for number, end in enumerate(endings)) + ("x" if is_cut_short else "")).encode()
    text = decode(data, "a.md")
    assert text.encode(text.body) == data


def test_a_cache_that_cannot_be_made_costs_only_speed(lab, template, project):
    lab.write({"in-the-way": ""})
    project = project.with_env(XDG_CACHE_HOME=str(lab.path / "in-the-way"), TMPDIR=str(lab.inside("tmp").path))
    template.release({"GUIDE.md": NEWER})
    assert project.json("fleet", "status", ".", exit=None)["projects"][0]["behind"] is True
    assert project.pull() == {"GUIDE.md": "updated"}


# Root may write anywhere, so the refusal is made in Python.
READ_ONLY_CACHE = """\
import os
from syncer.cli.main import main
access = os.access
os.access = lambda path, *rest, **more: ".cache" not in str(path) and access(path, *rest, **more)
main()
"""


def test_a_read_only_cache_still_answers_offline(lab, template, project):
    sandboxed = project.with_env(TMPDIR=str(lab.inside("tmp").path))
    for version in ("v2.0.0", "v3.0.0"):
        template.release({"GUIDE.md": NEWER})
        project.wf("status")
        before = lab.home.inside(".cache").files()
        assert version in sandboxed.run("python", "-c", READ_ONLY_CACHE, "status", "--offline", "--json").stdout
        assert lab.home.inside(".cache").files() == before and lab.inside("tmp").files()
