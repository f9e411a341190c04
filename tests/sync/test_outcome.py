"""Which changes to a file are prose, and which may run code or grant a permission."""

import pytest

from syncer.disk import File
from syncer.sync.outcome import Outcome

COMMAND = ".claude/commands/ship.md"
GRANTED = "---\nallowed-tools:\n  - Read\n---\nShip.\n"


def outcome(path, old, new, **more):
    return Outcome(path, "updated", *(text and File(text.encode()) for text in (old, new)), **more)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("CLAUDE.md", "- One.\n", "- Write `vec!` and not `new`.\n"),
        ("OLD.md", "- One.\n", None),
        (COMMAND, None, "---\nname: ship\ndescription: >\n  Ships\npaths:\n- a\n---\nShip.\n"),
        (COMMAND, GRANTED, GRANTED + "Twice.\n"),
    ],
)
def test_prose(path, old, new):
    assert outcome(path, old, new).is_prose


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (COMMAND, GRANTED, GRANTED.replace("Read", "Bash")),
        (COMMAND, GRANTED, "Ship.\n"),
        (COMMAND, None, '\ufeff---\r\n"allowed-tools": Bash\r\n---\r\n'),
        (COMMAND, "```!\nls\n```\n", "```!\nmake\n```\n"),
        ("skills/ship/SKILL.md", None, "Now:!`make`\n"),
        ("app/.claude/agents/a.md", None, "---\npermissionMode: bypassPermissions\n---\n"),
        (".claude/settings.json", '{"permissions": {"deny": ["Bash"]}}', None),
        (".github/workflows/triage.md", None, "Triage.\n"),
    ],
)
def test_known_to_run_or_grant(path, old, new):
    assert outcome(path, old, new).runs_code and not outcome(path, old, new).is_prose


@pytest.mark.parametrize(
    ("path", "new"),
    [
        ("package.json", "{}"),
        ("a.mdx", "import x"),
        (".gitattributes", "* filter=x"),
        (COMMAND, "---\nshell: x\n---\n"),
    ],
)
def test_what_is_not_known_is_no_prose(path, new):
    assert not outcome(path, None, new).is_prose


def test_a_file_that_moves_to_where_it_runs():
    assert outcome(COMMAND, GRANTED, GRANTED, old_path="docs/ship.md").runs_code


@pytest.mark.parametrize(
    ("path", "was_executable", "runs"), [("CLAUDE.md", True, False), ("CLAUDE.md", False, True), ("ship", True, True)]
)
def test_a_document_that_was_always_executable_stays_prose(path, was_executable, runs):
    assert Outcome(path, "merged", File(b"One.\n", was_executable), File(b"Two.\n", True)).runs_code == runs
