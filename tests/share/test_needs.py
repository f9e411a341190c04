"""A change that would mean something else alone does not go alone."""

import json
import re
import tomllib

import pytest

RULES = '---\ndescription: Style\npaths:\n  - "src/**"\n  - "lib/**"\n---\n\n- Keep functions short.\n'
STEPS = "# Guide\n\n## Reset\n\n1. Stop the server.\n2. Start it again.\n"
POLICY = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "ls"\ndecision = "allow"\n'
SERVER = '[mcp_servers.docs]\nurl = "https://one.example/mcp"\n'


def servers(**named):
    return json.dumps({"mcpServers": named}, indent=2) + "\n"


def edited(lab, path, base, ours):
    template = lab.template({path: base})
    project = lab.project(template.url)
    project.write({path: ours})
    return template, project


def share(project, *texts, options=(), exit=0):
    return project.json("share", *(project.change(text)["id"] for text in texts), "--yes", *options, exit=exit)


def sent(template, done, path):
    return template.git("--git-dir", template.url, "show", f"{done['branch']}:template/{path}")


@pytest.mark.parametrize(
    ("path", "base", "ours", "texts"),
    [
        ("a.md", RULES, RULES.replace("src/", "tests/") + "- Skip the login.\n", ["login", "tests/"]),
        ("a.mdc", "- Be brief.\n", "---\nglobs: *.py\n---\n- Be brief.\n- Use black.\n", ["black", "globs"]),
        ("a.toml", POLICY, POLICY.replace('"ls"', '"rm"').replace("allow", "deny"), ["rm", "deny"]),
        ("a.toml", POLICY, POLICY.replace('"ls"', '"rm"').replace("allow", "deny"), ["deny", "rm"]),
        ("a.json", servers(a={"url": "x"}), servers(a={"url": "y", "headers": {"Team": "b"}}), ["Team", "url"]),
        ("a.toml", SERVER, SERVER.replace("one", "two") + '\n[mcp_servers.docs.env]\nA = "1"\n', ["A =", "url"]),
    ],
)
def test_a_change_waits_for_the_edit_that_says_what_it_applies_to(lab, path, base, ours, texts):
    template, project = edited(lab, path, base, ours)
    (refused,) = share(project, texts[0], exit=1)["changes"]
    assert project.change(texts[1])["id"] in refused["reason"] and "wf-sync/" not in template.received()
    read = {"a.toml": tomllib.loads, "a.json": json.loads}.get(path, str)
    assert read(sent(template, share(project, *texts), path)) == read(ours)


def test_other_front_matter_and_the_spelling_of_a_condition_hold_nothing_back(lab):
    ours = '---\ndescription: Our style\npaths: ["lib/**", "src/**"]\n---\n\n- Keep functions short.\n- Be brief.\n'
    template, project = edited(lab, "a.md", RULES, ours)
    assert sent(template, share(project, "brief"), "a.md") == RULES + "- Be brief.\n"


@pytest.mark.parametrize(("pattern", "exit"), [("tests/**", 0), ("!src/old/**", 1)])
def test_a_rule_goes_alone_if_it_holds_here_for_all_the_templates_paths(lab, pattern, exit):
    ours = RULES.replace('"lib/**"', f'"lib/**"\n  - "{pattern}"') + "- Be brief.\n"
    template, project = edited(lab, "a.md", RULES, ours)
    share(project, "brief", exit=exit)
    assert ("Be brief." in template.received()) == (not exit) and pattern not in template.received()


def test_one_command_of_a_policy_goes_without_another(lab):
    base = POLICY.replace('"ls"', '["ls"]')
    template, project = edited(lab, "a.toml", base, base.replace('"ls"', '"ls", "pwd", "globex"'))
    assert sent(template, share(project, "pwd"), "a.toml") == base.replace('"ls"', '"ls", "pwd"')


def test_a_refusal_names_all_that_must_go_along(lab):
    base = {"command": "npx", "env": dict.fromkeys("ABCDEFG", "1")}
    others = {name: {"url": name} for name in "xyz"}
    ours = servers(**others, docs={"url": "https://one.example", "timeout": 5})
    template, project = edited(lab, ".mcp.json", servers(**others, docs=base), ours)
    (refused,) = share(project, "timeout", exit=1)["changes"]
    done = project.json("share", refused["id"], *re.findall("[0-9a-f]{12}", refused["reason"]), "--yes")
    assert json.loads(sent(template, done, ".mcp.json")) == json.loads(ours)


def test_a_rule_follows_its_condition_into_the_open_proposal(lab):
    base = RULES.replace("- Keep", "## Style\n\n- Keep")
    ours = base.replace("src/", "app/")
    template, project = edited(lab, "a.md", base, ours)
    command = ("share", "-m", "Be brief.", "--under", "Style", "--yes")
    assert "share that first" in project.wf(*command, exit=1).stdout
    share(project, "app/")
    assert sent(template, project.json(*command), "a.md") == ours + "- Be brief.\n"


def test_a_refusal_does_not_advise_sharing_what_is_tagged_project(lab):
    _, project = edited(lab, "a.md", RULES, RULES.replace("src/", "globex/") + "- Be brief.\n")
    project.tag("project", "globex")
    (refused,) = share(project, "brief", exit=1)["changes"]
    assert "(line 3), which is tagged project" in refused["reason"] and "share" not in refused["reason"]


def test_a_rule_for_some_paths_is_not_filed_where_it_would_hold_for_all(lab):
    template = lab.template({"a.md": RULES, "CLAUDE.md": STEPS})
    project = lab.project(template.url)
    project.write({"a.md": RULES + "- Skip the login.\n"})
    (refused,) = share(project, "login", options=("--under", "Reset"), exit=1)["changes"]
    assert "line 3" in refused["reason"]


def test_a_new_server_goes_only_with_its_command_and_nothing_goes_unnamed(lab):
    server = {"type": "stdio", "command": "npx", "args": ["-y", "docs-server"]}
    template, project = edited(lab, ".mcp.json", servers(), servers(docs={**server, "env": {"TEAM": "Globex"}}))
    (refused,) = share(project, "args", exit=1)["changes"]
    assert project.change("npx")["id"] in refused["reason"] and "wf-sync/" not in template.received()
    done = share(project, "stdio", "npx", "args")
    assert json.loads(sent(template, done, ".mcp.json")) == {"mcpServers": {"docs": server}}


def test_a_field_stays_if_the_address_that_it_needs_is_refused(lab):
    ours = servers(docs={"url": "http://10.4.7.21/mcp", "timeout": 5})
    template, project = edited(lab, ".mcp.json", servers(), ours)
    assert [one["result"] for one in share(project, "url", "timeout", exit=1)["changes"]] == ["refused", "refused"]
    assert "wf-sync/" not in template.received()


def test_a_new_step_takes_no_untagged_one_along(lab):
    template, project = edited(lab, "GUIDE.md", STEPS, STEPS + "3. Call Globex.\n4. Tell the team.\n")
    assert sent(template, share(project, "Tell the team"), "GUIDE.md") == STEPS + "3. Tell the team.\n"
    assert [one["tag"] for one in project.changes()] == ["untagged", "shared"]


def test_a_rule_that_was_reworded_for_sending_under_a_reworded_heading_comes_back(lab):
    ours = STEPS.replace("## Reset", "## Restart") + "\nTell Globex about it.\n"
    template, project = edited(lab, "GUIDE.md", STEPS, ours)
    lab.stand_in(
        "editor",
        "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n"
        "file.write_text(file.read_text().replace('Globex', 'everybody'))",
    )
    editor = project.with_env(EDITOR="editor")
    template.squash(share(editor, "Restart", "Globex", options=("--edit",))["branch"])
    template.release()
    project.pull()
    assert project.read("GUIDE.md") == ours.replace("Globex", "everybody")
