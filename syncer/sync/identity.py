"""What a project is called."""

import re

from syncer.sync.baseline import Baseline

_NAMING_QUESTION = re.compile(
    r"(?i)(project|package|repo|repository|app|module|service|distribution|import).*(name|slug)|^name$"
)
# A project may be called this, but the word tells nobody which project it is.
COMMON_WORDS = frozenset(
    [
        "agent",
        "agents",
        "api",
        "app",
        "application",
        "backend",
        "blog",
        "bot",
        "build",
        "cli",
        "client",
        "code",
        "config",
        "core",
        "data",
        "default",
        "demo",
        "dev",
        "docs",
        "example",
        "frontend",
        "home",
        "lib",
        "library",
        "main",
        "master",
        "memory",
        "model",
        "module",
        "new",
        "none",
        "notes",
        "package",
        "plan",
        "project",
        "projects",
        "repo",
        "review",
        "rules",
        "sample",
        "script",
        "scripts",
        "server",
        "service",
        "site",
        "source",
        "src",
        "task",
        "template",
        "test",
        "tests",
        "tool",
        "tools",
        "true",
        "false",
        "user",
        "utils",
        "web",
        "website",
        "work",
        "worker",
        "workflow",
        "workspace",
    ]
)


def is_distinctive(name: str) -> bool:
    return len(name.encode()) >= 3 and name.lower() not in COMMON_WORDS and any(map(str.isalpha, name))


def own_names(baseline: Baseline) -> list[str]:
    """Its folder's name and the answers that name it."""
    variables = baseline.render.variables
    answers = [
        v.value for name, v in variables.items() if _NAMING_QUESTION.search(name) and not v.choices and not v.secret
    ]
    names = [*(answer for answer in answers if isinstance(answer, str)), baseline.project.root.name]
    return list(dict.fromkeys(filter(is_distinctive, names)))
