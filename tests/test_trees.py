"""A tree made without an index is the one that git makes with it."""

import pytest

from syncer.disk import File
from syncer.git import Git
from syncer.trees import tree_with

START = {"a.md": "a", "run.sh": "x", "docs/one.md": "1", "docs/deep/two.md": "2", "规则/名 称.md": "3"}


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"run.sh": "stays executable", "docs/deep/new/three.md": "3", "规则/名 称.md": "4", "docs-x": "sorts between"},
        {"docs/deep/two.md": None, "docs/one.md": None, "docs.md": "no empty folder is left"},
        {"a.md": None, "a.md/inside.md": "a folder takes its place"},
        dict.fromkeys(START),
    ],
)
def test_it_agrees_with_git_add(lab, files):
    repository = lab.inside("repository")
    repository.git("init")
    repository.write(START)
    (repository.path / "run.sh").chmod(0o755)
    repository.commit()
    given = {path: None if text is None else File(text.encode()) for path, text in files.items()}
    made = tree_with(Git(repository.path), "HEAD", given)
    repository.commit(files)
    assert made == repository.git("rev-parse", "HEAD^{tree}").strip()
