"""Whether the agents run the hooks. A hook that is missing looks just like one with nothing to say."""

import re
from pathlib import Path

from syncer.agents import CLIS, AgentCli
from syncer.disk import find_program
from syncer.project.root import find_root
from syncer.text import readable

_HOOKS = ("start", "prompt")
_SWITCHED_OFF = re.compile(r'"disableAllHooks"\s*:\s*true')


def hook_problems(start: Path) -> list[str]:
    """For the agents that the project has rules for, and that are on this machine or have a folder in it."""
    root, problems, needs_path = find_root(start), [], False
    for cli in CLIS:
        if not (root / cli.instructions[0]).is_file():
            continue
        settings = _settings(root, cli)
        missing = [name for name in _HOOKS if not re.search(rf"wf-sync\S* hook {name}\b", settings)]
        needs_path = needs_path or bool(re.search(r"(?<![/\\])wf-sync hook ", settings))
        if missing and ((root / cli.folders[0]).is_dir() or find_program(cli.name)):
            commands = " or ".join(f"`wf-sync hook {name}`" for name in missing)
            problems.append(f"Hooks are missing: {cli.title} does not run {commands}. Add that to {cli.hook_file}.")
        elif not missing and _SWITCHED_OFF.search(settings):
            problems.append(f"{cli.title} runs no hooks, because `disableAllHooks` is set in its settings.")
    if needs_path and not find_program("wf-sync"):
        problems.append("The hooks cannot find wf-sync, and so stay silent. Put it on PATH.")
    return problems


def _settings(root: Path, cli: AgentCli) -> str:
    """The text of every file, in the project and in the user's home, that can hold its hooks."""
    names = (Path(cli.hook_file).name, *cli.other_hook_files)
    paths = (folder / name for folder in (root / cli.folders[0], cli.home) for name in names)
    return "".join(readable(path.read_bytes()) for path in paths if path.is_file())
