"""How to start each CLI as a reviewer. Only the user's own settings can change this, never a repository."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path

from syncer import disk
from syncer.agents import CLIS
from syncer.errors import SyncError, refuse_other_format
from syncer.protocols.texts import as_text

_FORMAT = 1
DEFAULT_SECONDS = 600
LONGEST_SECONDS = 86_400
DEFAULT_COMMANDS = {cli.name: cli.review_command for cli in CLIS}


@dataclass(frozen=True)
class Settings:
    commands: dict[str, list[str]]
    seconds: float


def settings_path() -> Path:
    return disk.config_folder() / "review.yml"


def _fault(problem: str) -> SyncError:
    return SyncError(f"{settings_path()}: {problem}.", "Mend it (`wf-sync task review -h` has an example).")


def _words(cli: str, command: object) -> list[str]:
    if isinstance(command, str):
        try:
            command = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
        except ValueError:
            raise _fault(f"the command for {cli} has a quote that is never closed") from None
    if not isinstance(command, list) or not command or not all(type(word) in (str, int) for word in command):
        raise _fault(f"the command for {cli} is neither a command line nor a list of words")
    return [os.path.expanduser(str(command[0])), *map(str, command[1:])]


def load_settings() -> Settings:
    from syncer.formats.yaml_files import load_yaml

    path = settings_path()
    stored = (load_yaml(as_text(path.read_bytes(), str(path)).body, str(path)) if path.is_file() else None) or {}
    if not isinstance(stored, dict) or not isinstance(commands := stored.get("commands") or {}, dict):
        raise _fault("the file and its `commands` must each be a mapping")
    refuse_other_format(str(path), stored.get("format", _FORMAT), _FORMAT)
    commands = DEFAULT_COMMANDS | {str(cli).lower(): command for cli, command in commands.items()}
    if unknown := (stored.keys() - {"format", "timeout", "commands"}) | (commands.keys() - DEFAULT_COMMANDS.keys()):
        raise _fault(f"unknown key {', '.join(sorted(map(str, unknown)))}")
    seconds = stored.get("timeout", DEFAULT_SECONDS)
    if type(seconds) not in (int, float) or not 0 < seconds <= LONGEST_SECONDS:
        raise _fault(f"`timeout` is not a number of seconds up to {LONGEST_SECONDS:,}")
    return Settings({cli: _words(cli, command) for cli, command in commands.items()}, seconds)
