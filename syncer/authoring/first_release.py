"""wf-sync 0.1.0 left no record in a template. What it shipped is found by git's ids, in the template's history."""

from pathlib import Path

from syncer.authoring.bundled_part import BundledPart
from syncer.authoring.loop import answers_for
from syncer.authoring.new import FIRST_COMMIT
from syncer.authoring.trial import as_folder
from syncer.errors import SyncError
from syncer.git import Git
from syncer.project.draft import Draft, walk

_IDS = Path(__file__).with_name("bundled-0.1.0.txt")


def part_of_first_release(git: Git) -> BundledPart:
    """A source that the history never had unedited is left out, so that the merge drops nothing of the person's."""
    entries = [line.split(" ", 1) for line in _IDS.read_text("utf-8").splitlines()]
    blobs = zip(entries, git.blobs([blob for blob, _ in entries]), strict=True)
    sources = {path: data.decode() for (_, path), data in blobs if data is not None}
    if (git.folder / "template/fragments").is_dir() and 2 * len(sources) > len(entries):
        return BundledPart(sources)
    if FIRST_COMMIT not in git.text("log", "--no-show-signature", "--max-parents=0", "--format=%s").splitlines():
        raise SyncError(
            f"{git.folder} was not made by `wf-sync template new`, or this clone lacks its first commit.",
            "Run `git fetch --unshallow`, or make a new template and copy from it what you want.",
        )
    draft = Draft(git.folder / "template")
    files = {path.removesuffix(".jinja"): file for path in walk(draft.root) if (file := draft.read(path))}
    with as_folder(files) as folder:  # it was made from a project
        answers, home = answers_for(folder)
    # A hook file or skill that the project had from 0.1.0, unedited, is its own base.
    found = {f"template/{path}.jinja": file.data.decode(errors="replace") for path, file in files.items()}
    return BundledPart({path: text for path, text in found.items() if text in sources.values()}, answers, home)
