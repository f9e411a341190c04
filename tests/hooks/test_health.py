"""`status` says when the hooks cannot speak."""


def test_status_names_missing_hooks_and_a_missing_program(lab):
    project = lab.project(lab.our_template().url)
    assert project.json("status")["notes"] == []
    shipped = project.read(".claude/settings.json")
    project.replace(".claude/settings.json", "wf-sync hook prompt", "echo")
    (note,) = project.json("status")["notes"]
    assert "Claude Code does not run `wf-sync hook prompt`" in note
    lab.home.write({".claude/settings.json": shipped})
    assert project.json("status")["notes"] == []

    project.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    (lab.path / "bin/wf-sync").unlink()
    said = project.wf("status").stderr
    assert "disableAllHooks" in said and "cannot find wf-sync" in said


def test_an_agent_that_is_not_in_use_is_not_mentioned(lab):
    project = lab.project(lab.template({"CLAUDE.md": "# Rules\n", "AGENTS.md": "# Rules\n"}).url)
    assert project.json("status")["notes"] == []
    lab.stand_in("codex", "")
    (note,) = project.json("status")["notes"]
    assert ".codex/hooks.json" in note
