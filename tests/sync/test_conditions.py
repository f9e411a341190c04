"""A pull stops where one side changed what the other side's edit applies to."""

import json

RULES = '---\npaths:\n  - "src/**"\n  - "lib/**"\n---\n\n- Keep functions short.\n'
POLICY = '[[rule]]\ncommandPrefix = "git status"\npriority = 1\ndecision = "ask_user"\n'


def saved(**content):
    return json.dumps(content, indent=2) + "\n"


def server(**fields):
    return saved(mcpServers={"docs": fields})


def permissions(**added):
    return saved(permission={"bash": {"*": "ask", **added}})


CASES = {  # the base, the project's and the template's
    "narrowed.md": (RULES, RULES + "- Never delete data.\n", RULES.replace("src/", "src/api/")),
    "limited.md": ("- Be brief.\n", "- Be brief.\n- Never delete data.\n", "---\napplyTo: docs\n---\n- Be brief.\n"),
    "emptied.md": (RULES, RULES.replace('  - "src/**"\n', ""), RULES.replace('  - "lib/**"\n', "")),
    "policy.toml": (POLICY, POLICY.replace("ask_user", "allow"), POLICY.replace("status", "push")),
    ".mcp.json": (
        server(url="https://a.example"),
        server(url="https://a.example", headers={"A": "$A"}),
        server(url="b"),
    ),
    "opencode.json": (permissions(), permissions(**{"git push *": "deny"}), permissions(**{"git *": "allow"})),
}


def test_each_is_a_conflict(lab):
    base, ours, theirs = ({path: versions[at] for path, versions in CASES.items()} for at in range(3))
    template = lab.template(base)
    project = lab.project(template.url)
    project.commit(ours)
    template.release(theirs)
    assert project.pull(exit=None) == dict.fromkeys(CASES, "conflict")
