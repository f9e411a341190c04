"""Merge two commits of a template without touching its work tree. Git follows renames; the text is merged by rule."""

from collections import defaultdict
from dataclasses import dataclass

from syncer.authoring.source_merge import merge_source
from syncer.authoring.trial import config_parts
from syncer.backflow.generalise import Dialect
from syncer.backflow.translations import plain_name
from syncer.disk import File
from syncer.git import Git
from syncer.text import decode, why_not_text
from syncer.trees import tree_with

Stages = dict[str, str | None]  # the blobs of the base ("1"), ours ("2") and theirs ("3"); None for what is no file


@dataclass(frozen=True)
class MergedTree:
    tree: str | None  # None if there is a conflict
    conflicts: tuple[str, ...] = ()


class BranchMerger:
    def __init__(self, git: Git) -> None:
        self._git = git
        settings = {name: value for part in config_parts(git.folder) for name, value in part.items()}
        self._jinja = Dialect(settings.get("_envops") or {}).env
        self._suffix = str(settings.get("_templates_suffix", ".jinja"))

    def merged(self, ours: str, theirs: str) -> MergedTree:
        done = self._git.run("merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs)
        tree, *entries = done.text.rstrip("\0").split("\0")
        if not tree or (done.status and not entries):  # such as a branch with no common history
            return MergedTree(None)
        disputed: dict[str, Stages] = defaultdict(dict)
        for entry in entries:
            details, _, path = entry.partition("\t")
            mode, blob, stage = details.split()
            disputed[path][stage] = _if_file(mode, blob)
        # Lines that merge cleanly can still say one rule twice, or put it under the wrong heading.
        both = self._edited_by_both(ours, theirs) | disputed
        files = {path: self._file(path, stages) for path, stages in both.items()}
        if conflicts := tuple(sorted(path for path, file in files.items() if file is None)):
            return MergedTree(None, conflicts)
        return MergedTree(tree_with(self._git, tree, files) if files else tree)

    def _edited_by_both(self, ours: str, theirs: str) -> dict[str, Stages]:
        base = self._git.text("merge-base", ours, theirs)
        mine, new = self._edits(base, ours), self._edits(base, theirs)
        return {
            path: {"1": mine[path][0], "2": mine[path][1], "3": new[path][1]}
            for path in mine.keys() & new.keys()
            if mine[path] != new[path] and mine[path][0] not in (mine[path][1], new[path][1])
        }

    def _edits(self, old: str, new: str) -> dict[str, tuple[str | None, str | None]]:
        fields = self._git.text("diff-tree", "-r", "-z", "--diff-filter=M", old, new).split("\0")
        entries = zip((details.lstrip(":").split() for details in fields[::2]), fields[1::2], strict=False)
        return {path: (_if_file(one[0], one[2]), _if_file(one[1], one[3])) for one, path in entries}

    def _file(self, path: str, stages: Stages) -> File | None:
        """None for a conflict. Two proposals may each add the file, as with a topic's first rules."""
        if not stages.keys() >= {"2", "3"} or None in stages.values():
            return None
        blobs = dict(zip(stages, self._git.blobs([str(blob) for blob in stages.values()]), strict=True))
        sides = [blobs.get(stage) or b"" for stage in "123"]
        if any(map(why_not_text, sides)):
            return None
        base, ours, theirs = (decode(data, path) for data in sides)
        jinja = self._jinja if path.endswith(self._suffix) else None
        text = merge_source(plain_name(path.removesuffix(self._suffix)), base.body, ours.body, theirs.body, jinja)
        return None if text is None else File(ours.encode(text))


def _if_file(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None
