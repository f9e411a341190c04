"""The disks of Windows and macOS ignore letter case. Such a disk is injected, so these call the API in this process."""

import builtins
import io
import os

import pytest
from kit import GUIDE, NEWER

from syncer.api import SyncError, Workspace

OWN = "- Berth seven is ours.\n"


@pytest.fixture
def ignoring_case(lab, monkeypatch):
    """Makes each path in a folder lead to the entry of that name, however either is spelled."""

    def install(root):
        list_folder, top = os.listdir, str(root)

        def existing(path):
            if isinstance(path, int) or not os.fsdecode(path).startswith(f"{top}{os.sep}"):
                return path
            found = top
            for name in os.path.relpath(path, top).split(os.sep):
                try:
                    entries = list_folder(found)
                except OSError:
                    entries = []
                found = os.path.join(found, next((one for one in entries if one.lower() == name.lower()), name))
            return found

        def folding(call, paths=1):
            return lambda *args, **options: call(*map(existing, args[:paths]), *args[paths:], **options)

        for name in ("stat", "lstat", "open", "unlink", "mkdir", "rmdir", "chmod", "utime", "scandir", "listdir"):
            monkeypatch.setattr(os, name, folding(getattr(os, name)))
        monkeypatch.setattr(os, "replace", folding(os.replace, paths=2))
        for module in (builtins, io):
            monkeypatch.setattr(module, "open", folding(module.open))
        for name, value in lab.env.items():
            monkeypatch.setenv(name, value)
        return Workspace(root)

    return install


@pytest.mark.parametrize("new_name", ["docs/Guide.md", "Docs/GUIDE.md"])
def test_a_rename_of_letter_case_alone_keeps_the_edits(lab, ignoring_case, new_name):
    template = lab.template({"docs/GUIDE.md": GUIDE})
    project = lab.project(template.url)
    project.write({"docs/GUIDE.md": GUIDE + OWN})
    before = project.files()
    template.release({"docs/GUIDE.md": None, new_name: NEWER})
    workspace = ignoring_case(project.path)
    workspace.pull()
    assert [name for name in project.files() if name.endswith(".md")] == [new_name]
    assert OWN in project.read(new_name) and "Sign the tag." in project.read(new_name)
    workspace.undo()
    assert project.files() == before


def test_a_new_file_never_replaces_one_that_differs_in_case(template, project, ignoring_case):
    project.write({"notes.md": OWN})
    template.release({"NOTES.md": "- Sign the tag.\n"})
    assert ignoring_case(project.path).pull().conflicts == ["NOTES.md"]
    assert OWN in project.read("notes.md")


def test_two_files_that_differ_in_case_are_refused_by_name(template, project, ignoring_case):
    template.release({"NOTES.md": "- One.\n", "notes.md.jinja": "- Two.\n", "GUIDE.md": NEWER})
    before = project.files()
    with pytest.raises(SyncError, match=r"NOTES\.md and notes\.md are one file"):
        ignoring_case(project.path).pull()
    assert project.files() == before
