"""`check` finds a rule that an agent loads twice."""

import pytest

RULE = "- Run the whole suite before a push.\n"
REWRAPPED = "* Run the *whole* suite\n  before a push.\n"
REQUIRED = f"<!-- wf:required suite -->\n{RULE}<!-- /wf:required -->\n"
CASES = {
    "imported": ({"CLAUDE.md": f"@docs/a.md\n\n{RULE}", "docs/a.md": f"# Tests\n\n{REWRAPPED}"}, ["docs/a.md:3"]),
    "rules folder": ({"CLAUDE.md": RULE, ".claude/rules/a.md": RULE}, [".claude/rules/a.md:1"]),
    "subfolder": ({"AGENTS.md": RULE, "web/AGENTS.md": RULE}, ["web/AGENTS.md:1"]),
    "one section": ({"CLAUDE.md": f"{RULE}- Other.\n{RULE}"}, ["CLAUDE.md:3"]),
    "a file for each agent": ({"CLAUDE.md": RULE, "AGENTS.md": RULE, "GEMINI.md": RULE}, []),
    "sibling folders": ({"api/CLAUDE.md": RULE, "web/CLAUDE.md": RULE}, []),
    "two sections": ({"CLAUDE.md": f"## Web\n\n{RULE}\n## API\n\n{RULE}"}, []),
    "opposite scopes": ({"CLAUDE.md": f"@a.md\n\n## Always\n\n{RULE}", "a.md": f"Never:\n\n{RULE}"}, []),
    "required in both": ({"CLAUDE.md": f"@AGENTS.md\n\n{REQUIRED}", "AGENTS.md": REQUIRED}, []),
}


@pytest.mark.parametrize(("files", "repeats"), CASES.values(), ids=CASES)
def test_only_what_one_agent_loads_twice_is_found(lab, files, repeats):
    folder = lab.inside("plain")
    folder.write(files)
    findings = folder.json("check", exit=None)["findings"]
    assert [f"{one['path']}:{one['line']}" for one in findings if one["rule"] == "loaded-twice"] == repeats
