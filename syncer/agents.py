"""The agents, one record each: the files that they read, their folders, hooks and memory."""

import os
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Agent:
    """What an agent reads in a project."""

    name: str
    instructions: tuple[str, ...] = ()  # the files that it loads in every session, the usual one first
    folders: tuple[str, ...] = ()  # each ends in a slash


@dataclass(frozen=True, kw_only=True)
class AgentCli(Agent):
    """An agent that wf-sync also installs into, hooks into, and asks for reviews."""

    title: str
    home_variable: str  # moves its configuration folder
    variable_names_parent: bool = False  # the variable stands for `~`, and not for the folder itself
    override: str = ""  # where this file exists, it is read instead of the usual one
    skills: str  # in a project
    hook_file: str
    other_hook_files: tuple[str, ...] = ()  # beside it
    prompt_event: str = "UserPromptSubmit"
    memory: str  # in its configuration folder; `*` stands for a project
    review_command: str  # reads the task on stdin, and changes nothing

    @property
    def global_skills(self) -> Path:
        """Where it finds skills in every project."""
        if self.skills.startswith(self.folders[0]):
            return self.home / "skills"
        return (self.home.parent if self.variable_names_parent else Path.home()) / self.skills

    @property
    def home(self) -> Path:
        """Its configuration folder."""
        if not (moved := os.environ.get(self.home_variable)):
            return Path.home() / self.folders[0]
        folder = Path(moved).expanduser()
        return folder / self.folders[0] if self.variable_names_parent else folder


CLAUDE = AgentCli(
    name="claude",
    title="Claude Code",
    instructions=("CLAUDE.md", "CLAUDE.local.md"),
    folders=(".claude/",),
    home_variable="CLAUDE_CONFIG_DIR",
    skills=".claude/skills",
    hook_file=".claude/settings.json",
    other_hook_files=("settings.local.json",),
    memory="projects/*/memory",
    # --safe-mode: a cloned repository's hooks must not run.
    review_command="claude -p --safe-mode --tools Read,Grep,Glob --disallowedTools mcp__* --permission-mode dontAsk "
    "--no-session-persistence --output-format json",
)
CODEX = AgentCli(
    name="codex",
    title="Codex",
    instructions=("AGENTS.md", "AGENTS.override.md"),
    folders=(".codex/", ".agents/"),
    home_variable="CODEX_HOME",
    override="AGENTS.override.md",
    skills=".agents/skills",
    hook_file=".codex/hooks.json",
    other_hook_files=("config.toml",),
    memory="memories",
    review_command="codex exec --sandbox read-only --ephemeral --skip-git-repo-check -",
)
GEMINI = AgentCli(
    name="gemini",
    title="Gemini CLI",
    instructions=("GEMINI.md",),
    folders=(".gemini/", ".agents/"),
    home_variable="GEMINI_CLI_HOME",
    variable_names_parent=True,
    skills=".agents/skills",
    hook_file=".gemini/settings.json",
    prompt_event="BeforeAgent",
    memory="tmp/*/memory",
    # Headless, the default mode denies whatever would prompt; the plan mode can switch to approving everything.
    # It runs only in a trusted folder, and trusting the project would run its hooks: so it is started elsewhere.
    review_command="gemini --skip-trust --include-directories {project} --approval-mode default --output-format json "
    "-p 'Write the review that is asked for above.'",
)
CLIS = (CLAUDE, CODEX, GEMINI)
AGENTS = (
    *CLIS,
    Agent(name="cursor", instructions=(".cursorrules",), folders=(".cursor/",)),
    Agent(name="windsurf", instructions=(".windsurfrules",), folders=(".windsurf/",)),
    Agent(
        name="copilot",
        instructions=(".github/copilot-instructions.md",),
        folders=(".github/instructions/", ".github/prompts/", ".github/agents/"),
    ),
)

MAIN_FILES = tuple(cli.instructions[0] for cli in CLIS)
INSTRUCTION_FILES = tuple(name for agent in AGENTS for name in agent.instructions)
AGENT_FOLDERS = tuple(dict.fromkeys(folder for agent in AGENTS for folder in agent.folders))
# What people write in an agent's folder. The rest of it is the agent's own state.
RULE_FOLDERS = ("agents", "commands", "hooks", "output-styles", "prompts", "rules", "skills", "workflows")
WORKTREES = (".claude", "worktrees")  # where Claude Code keeps its copies of a project
# Other people's code, and tools' own data.
NOT_SEARCHED = frozenset(
    {".git", ".hg", ".jj", ".svn", ".Trash", ".cache", ".pytest_cache", "__pycache__", ".nox", ".tox"}
    | {".venv", "venv", "node_modules", "site-packages", "vendor"}
)

_IN_FOLDER = "|".join(map(re.escape, AGENT_FOLDERS))
_PERSONAL = r"(?i)\.local\.|/\.[^/]*$|\.(pyc|log|lock|bak|orig|swp|tmp)$|~$"
_FOR_PEOPLE = r"(?i)(.*/)?(readme|changelog|history|licen[cs]e|authors|contributing|code.of.conduct|security)(?![a-z])"
_SETTINGS = r"settings[^/]*\.json|hooks\.json|config\.toml|mcp\.json|hooks/"


def agent_folder(path: str) -> str | None:
    """The agent's folder that a project path is in."""
    return next((folder for folder in AGENT_FOLDERS if path.startswith(folder)), None)


def is_personal(path: str) -> bool:
    """Whether a file among the agents' is one machine's own, or an editor's leftover."""
    return bool(re.search(_PERSONAL, path))


def is_about_the_project(path: str) -> bool:
    """Whether it is a readme or the like, which is written for people."""
    return bool(re.match(_FOR_PEOPLE, path))


def is_settings(path: str) -> bool:
    """Whether the file can make an agent run a program."""
    return bool(re.search(f"(?i)(^|/)({_IN_FOLDER})({_SETTINGS})", path))


def skill_file(path: str) -> tuple[str, str] | None:
    """For a file of a skill: the skill's name, and the file's path in the skill's folder."""
    found = re.fullmatch(f"(?:{_IN_FOLDER})skills/([^/]+)/(.+)", path)
    return (found[1], found[2]) if found else None
