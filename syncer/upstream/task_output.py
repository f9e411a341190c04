"""Read back a scratch render after the template's tasks have run in it."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from pathspec import GitIgnoreSpec

from syncer.agents import NOT_SEARCHED
from syncer.disk import File, read_file


def read_task_output(scratch: Path, rendered: Collection[str], project: Path) -> dict[str, File]:
    """Every file, except git's own and those in ignored folders that only a task made, such as an environment."""
    ignore_file = read_file(scratch / ".gitignore") or File(b"")
    ignored = GitIgnoreSpec.from_lines(
        [*(f"{name}/" for name in NOT_SEARCHED), *os.fsdecode(ignore_file.data).splitlines()]
    )
    rendered_folders = {parent for path in rendered for parent in Path(path).parents}
    files = {}
    for top, folders, names in os.walk(scratch):
        folder = Path(top).relative_to(scratch)
        for name in [*names, *folders]:
            if name != ".git" and (file := read_file(scratch / folder / name)):
                data = (
                    file.data.replace(os.fsencode(scratch), os.fsencode(project))
                    if b"\0" not in file.data
                    else file.data
                )
                files[(folder / name).as_posix()] = replace(file, data=data)
        folders[:] = [
            name
            for name in folders
            if name != ".git"
            and (folder / name in rendered_folders or not ignored.match_file(f"{(folder / name).as_posix()}/"))
        ]
    return files
