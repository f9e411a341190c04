"""Windows cannot be run here, so its errors are injected."""

import os
import shutil
from pathlib import Path

import pytest

from syncer import disk
from syncer.disk import File, find_program, write_file
from syncer.errors import SyncError


def failing(monkeypatch, method, code, times):
    real, left = getattr(Path, method), [times]

    def call(path, target):
        left[0] -= 1
        if left[0] < 0:
            return real(path, target)
        error = PermissionError(13, "Access is denied")
        error.winerror = code
        raise error

    monkeypatch.setattr(Path, method, call)
    monkeypatch.setattr(disk.time, "sleep", lambda seconds: None)


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "RULES.md").write_bytes(b"old")
    return tmp_path / "RULES.md"


def test_a_file_that_is_open_for_a_moment_is_written(monkeypatch, rules):
    failing(monkeypatch, "replace", 32, times=3)
    write_file(rules, File(b"new"))
    assert rules.read_bytes() == b"new"


def test_a_file_that_stays_open_is_left_whole(monkeypatch, rules):
    failing(monkeypatch, "replace", 5, times=100)
    with pytest.raises(PermissionError):
        write_file(rules, File(b"new"))
    assert rules.read_bytes() == b"old" and os.listdir(rules.parent) == ["RULES.md"]


def test_a_link_that_is_not_allowed_names_the_setting(monkeypatch, rules):
    failing(monkeypatch, "symlink_to", 1314, times=1)
    with pytest.raises(SyncError, match="link"):
        write_file(rules, File(b"AGENTS.md", link=True))
    assert rules.read_bytes() == b"old"


def test_a_program_in_the_current_folder_is_never_run(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: os.path.join(os.curdir, name))
    assert find_program("git") is None
