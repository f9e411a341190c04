"""The manual's commands run, and it covers the command line."""

import re

import click
import pytest
from kit import GUIDE, REPOSITORY, REWORDED

from syncer.cli.main import cli

PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted((REPOSITORY / "docs").glob("*.md"))]


def leaves(group=cli, words=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from leaves(command, (*words, name))
        else:
            yield " ".join((*words, name)), command


def test_getting_started_runs_as_written(lab):
    script = "".join(re.findall(r"```sh\n(.*?)```", (REPOSITORY / "docs/getting-started.md").read_text("utf-8"), re.S))
    done = lab.run("bash", "-e", "-c", script)
    assert done.returncode == 0, done.stdout + done.stderr
    texts = [lab.home.read(f"demo/{name}") for name in ("shop/CLAUDE.md", "blog/AGENTS.md", "wiki/CLAUDE.md")]
    assert [text.count(rule) for rule in ("the formatter", "Tuesdays") for text in texts] == [1, 1, 1, 1, 0, 0]
    assert "British" in texts[1]


def test_the_references_python_runs_as_written(lab):
    template = lab.template({"CLAUDE.md": GUIDE})
    project = lab.project(template.url)
    project.write({"CLAUDE.md": f"{GUIDE}- Run the formatter.\n- Ring the bell.\n"})
    template.release({"CLAUDE.md": REWORDED})
    (script,) = re.findall(r"```python\n(.*?)```", (REPOSITORY / "docs/reference.md").read_text("utf-8"), re.S)
    done = project.run("python", "-c", script)
    assert done.stdout == "True\n[('CLAUDE.md', 'merged')]\n", done.stderr
    assert "formatter" in template.received() and "bell" not in template.received()


def test_the_demo_plays_the_whole_loop(lab):
    done = lab.run("python", REPOSITORY / "scripts/demo.py")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "+ Run the formatter" in done.stdout.partition("The next session")[2]


def test_every_command_has_an_example_and_stands_in_the_reference_with_its_options():
    reference = (REPOSITORY / "docs/reference.md").read_text("utf-8")
    for name, command in leaves():
        assert f"wf-sync {name}" in command.epilog and f"`{name}" in reference
        options = [param.opts for param in command.params if isinstance(param, click.Option) and not param.hidden]
        assert ["--json"] in options or name.startswith("hook")
        assert [spellings for spellings in options if not any(one in reference for one in spellings)] == [], name


def test_help_fits_one_screen_with_the_everyday_commands_first(lab):
    lines = lab.with_env(COLUMNS="80").wf("--help").stdout.splitlines()
    first = lines.index("Every day:") + 1
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert [line.split()[0] for line in lines[first : first + 5]] == ["status", "pull", "share", "tag", "backflow"]


def test_shell_completion(lab):
    asking = lab.with_env(_WF_SYNC_COMPLETE="bash_complete", COMP_WORDS="wf-sync pull --dr", COMP_CWORD="2")
    assert asking.run("wf-sync").stdout.strip() == "plain,--dry-run"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_dead_link(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = [target.partition("#")[0] for target in re.findall(r"\]\((?!https?:)([^)]+)\)", prose)]
    assert [target for target in targets if not (page.parent / target).exists()] == []
