"""The template that wf-sync ships, rendered with every combination of its options."""

import itertools
import json
import os
import re
import shlex
import shutil
from functools import partial

import click
import copier
import pytest
from kit import REPOSITORY, Folder
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from syncer.agents import CLIS, GEMINI
from syncer.cli.main import cli
from syncer.formats.history import read_history

LANGUAGES = ("en", "zh")
CODEX_CAP = 32 * 1024
WORKFLOW = ".github/workflows/wf-sync.yml"
ALWAYS = {
    *("CLAUDE.md", "AGENTS.md", "GEMINI.md", "WORKFLOW.md", "context.md", ".gitattributes", ".copier-answers.yml"),
    *(".claude/commands/as-overseer.md", ".claude/commands/as-worker.md", ".claude/agents/critic.md"),
    *(".claude/skills/record-lesson/SKILL.md", ".agents/skills/record-lesson/SKILL.md"),
    *(".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"),
}
OPTIONAL = {
    "cross_machine": {"CROSS-MACHINE.md"},
    "parallel_work": {"PARALLEL-WORK.md"},
    "gates": {
        *("GATES.md", ".workflow/REPO.md"),
        *(".claude/skills/gated-task/SKILL.md", ".agents/skills/gated-task/SKILL.md"),
    },
    "scheduled_update": {WORKFLOW},
}
EVERY_OPTION = tuple(OPTIONAL)
COMBINATIONS = [chosen for count in range(len(OPTIONAL) + 1) for chosen in itertools.combinations(OPTIONAL, count)]
REQUIRED_BLOCK = re.compile(r"^<!-- wf:required (\S+) -->\n(.*?)^<!-- /wf:required -->$", re.MULTILINE | re.DOTALL)

each_language = pytest.mark.parametrize("language", LANGUAGES)


def copy_source(folder):
    shutil.copy(REPOSITORY / "copier.yml", folder)
    shutil.copytree(REPOSITORY / "template", folder / "template")
    return folder


@pytest.fixture(scope="module")
def renders(tmp_path_factory):
    """{(language, options that are on): {path: text}}"""
    source = copy_source(tmp_path_factory.mktemp("source"))
    rendered = {}
    for language, chosen in itertools.product(LANGUAGES, COMBINATIONS):
        answers = {"project_name": "harbour-log", "language": language} | {name: name in chosen for name in OPTIONAL}
        project = Folder(tmp_path_factory.mktemp("project"), {})
        copier.run_copy(str(source), project.path, answers, defaults=True, quiet=True)
        rendered[language, chosen] = {name: data.decode() for name, data in project.files().items()}
    return rendered


def inline_tokens(text):
    return [child for token in MarkdownIt().enable("table").parse(text) for child in token.children or []]


def references(text):
    """The targets of links and of `@path` imports, outside code."""
    for token in inline_tokens(text):
        if token.type == "link_open" and "://" not in token.attrs["href"]:
            yield token.attrs["href"].partition("#")[0]
        elif token.type == "text":
            yield from re.findall(r"(?<!\S)@(\S+)", token.content)


def front_matter(text):
    assert text.startswith("---\n")
    return YAML(typ="safe").load(text.split("---\n")[1])


def named_commands(files):
    """Each `wf-sync ...` that stands in a code span, on a line of its own, or in a hook."""
    command = re.compile(r"(?:`|^ *|&& |; )wf-sync ([^`|;\n]+)", re.MULTILINE)
    return {found.strip() for text in files.values() for found in command.findall(text)}


def parse_without_running(words):
    """Raise a usage error for a command, option or choice that does not exist."""
    command, context = cli, click.Context(cli)
    while isinstance(command, click.Group) and words:
        _, command, words = command.resolve_command(context, words)
        context = click.Context(command, parent=context)
    values, extra, _ = command.make_parser(context).parse_args(words)
    if extra and not command.allow_extra_args:
        raise click.UsageError(f"Unexpected {extra}")
    for parameter in command.params:
        if isinstance(parameter.type, click.Choice) and isinstance(value := values.get(parameter.name), str | list):
            parameter.type_cast_value(context, value)


def test_plain_copier_copies_an_untagged_repository_with_defaults(lab):
    source = lab.inside("source")
    copy_source(source.path)
    source.git("init")
    source.commit()
    (lab.path / "bin/wf-sync").unlink()

    done = lab.copier("copy", "--defaults", source.path, "tide-atlas")

    project = lab.inside("tide-atlas")
    assert project.files().keys() >= ALWAYS | OPTIONAL["cross_machine"] | OPTIONAL["parallel_work"]
    assert not project.files().keys() & (OPTIONAL["gates"] | OPTIONAL["scheduled_update"])
    assert project.read("CLAUDE.md").startswith("# tide-atlas: ")
    assert "wf-sync adopt TEMPLATE" in done.stderr
    assert "/as-overseer" in done.stderr


def test_copying_again_leaves_the_projects_own_files_alone(lab):
    source = copy_source(lab.inside("source").path)
    project = lab.inside("project")
    own = {"context.md": "Our state\n", ".workflow/REPO.md": "Our facts\n"}
    project.write(own)
    project.copier("copy", "--defaults", "--overwrite", "--data", "gates=true", source, ".")
    assert {name: project.read(name) for name in own} == own


def test_each_option_brings_its_files_and_leaves_no_mention_when_off(renders):
    for (_, chosen), files in renders.items():
        assert files.keys() >= ALWAYS
        for option, names in OPTIONAL.items():
            assert names & files.keys() == (names if option in chosen else set())
        for protocol in ("WORKFLOW.md", "CROSS-MACHINE.md", "PARALLEL-WORK.md", "GATES.md"):
            assert (protocol in references(files["CLAUDE.md"])) == (protocol in files)
            assert protocol in files or not any(protocol in text for text in files.values())


def test_no_link_or_import_is_dead(renders):
    for answers, files in renders.items():
        paths = {os.path.normpath(name) for name in files}
        for name in (name for name in files if name.endswith(".md")):
            for target in filter(None, references(files[name])):
                assert os.path.normpath(os.path.join(os.path.dirname(name), target)) in paths, (answers, name, target)


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    source = Folder(copy_source(tmp_path_factory.mktemp("source")), {})
    fragments = {"learned": "## Learned\n\n- Sign.\n", "topics/python": "## Python\n\n- Type.\n", "topics/empty": ""}
    source.write({f"template/fragments/en/{name}.md.jinja": text for name, text in fragments.items()})

    def render(**answers):
        project = Folder(tmp_path_factory.mktemp("project"), {})
        copier.run_copy(str(source.path), project.path, {"project_name": "x", **answers}, defaults=True, quiet=True)
        return {name: data.decode() for name, data in project.files().items()}

    return render


def test_without_roles_only_the_loop_is_left_and_only_rule_files_are_pinned(copy):
    files = copy(roles=False, agents=["claude"], language="zh")
    hidden = {".gitattributes", ".copier-answers.yml", ".claude/settings.json", ".claude/skills/record-lesson/SKILL.md"}
    assert files.keys() == {"CLAUDE.md", *hidden}
    assert files["CLAUDE.md"].count("\n## ") == 2 and "\n* " not in files[".gitattributes"]


@each_language
def test_both_homes_hold_the_same_rules(copy, language):
    usual, other = (copy(home=home, language=language) for home in ("CLAUDE.md", "AGENTS.md"))
    assert other["AGENTS.md"].replace("CLAUDE.md", "AGENTS.md") == usual["CLAUDE.md"]
    assert other["CLAUDE.md"] == "@AGENTS.md\n" and "@./AGENTS.md" in other["GEMINI.md"]


def test_an_agent_that_is_not_used_gets_no_file(copy):
    files = copy(agents=["codex"])
    assert not [name for name in files if name.startswith((".claude", ".gemini", "CLAUDE", "GEMINI"))]
    assert all(target in files for name in ("AGENTS.md", "WORKFLOW.md") for target in references(files[name]))


def test_learned_rules_and_the_chosen_topics_stand_above_the_projects_own(copy):
    rules = copy(topics=["python", "empty", "unknown", "python"])["CLAUDE.md"]
    assert ".\n\n## Learned\n\n- Sign.\n\n## Python\n\n- Type.\n\n## Rules for x only" in rules


@pytest.mark.parametrize("topics", [["../roles"], ["a/b"], ["a\\b"], [""], [1], "python"])
def test_a_topic_is_a_plain_name(copy, topics):
    with pytest.raises(ValueError, match="Give a list"):
        copy(topics=topics)


def test_conditions_leave_no_stray_blank_lines(renders):
    for answers, files in renders.items():
        for name, text in files.items():
            assert text == text.strip() + "\n" and "\n\n\n" not in text, (answers, name)


def test_every_agent_reaches_the_rules_within_what_it_loads(renders):
    for files in renders.values():
        assert len(files["CLAUDE.md"].splitlines()) < 100
        assert len(files["AGENTS.md"].encode()) < CODEX_CAP
        assert "CLAUDE.md" in references(files["AGENTS.md"])
        assert "@./CLAUDE.md" in files["GEMINI.md"].splitlines()


def test_claude_md_opens_with_memory_first_and_ends_with_the_project_block(renders):
    for files in renders.values():
        rules = files["CLAUDE.md"]
        block = REQUIRED_BLOCK.search(rules)
        assert block[1] == "memory-first"
        assert "\n## " not in rules[: block.start()]
        assert block[0] in files["AGENTS.md"]
        assert rules.endswith("\n<!-- wf:project -->\n<!-- /wf:project -->\n")


@each_language
def test_what_is_installed_globally_needs_no_project(renders, language):
    files = renders[language, EVERY_OPTION]
    blocks = [body for _, body in REQUIRED_BLOCK.findall(files["CLAUDE.md"])]
    for text in blocks + [files[name] for name in files if name.endswith("SKILL.md")]:
        assert "harbour-log" not in text
        assert not list(references(text))


@each_language
def test_skills_commands_and_the_critic_have_the_front_matter_that_agents_need(renders, language):
    files = renders[language, EVERY_OPTION]
    for skill in ("record-lesson", "gated-task"):
        text = files[f".claude/skills/{skill}/SKILL.md"]
        assert text == files[f".agents/skills/{skill}/SKILL.md"]
        assert front_matter(text)["name"] == skill
    for name in files:
        if name.startswith(".claude/") and name.endswith(".md"):
            assert front_matter(files[name])["description"]
    critic = front_matter(files[".claude/agents/critic.md"])
    assert (critic["name"], critic["tools"]) == ("critic", "Read, Grep, Glob")


@each_language
def test_a_fresh_context_has_no_entry_and_ends_with_its_history(renders, language):
    context = renders[language, ()]["context.md"]
    assert read_history(context).entries == []
    assert re.findall("^## (.*)", context, re.MULTILINE)[-1] in ("History", "历史记录")


def test_the_languages_have_the_same_files_and_required_blocks(renders):
    """Wording is not compared: a proposal arrives in one language, and its translation follows."""

    def outline(files):
        return {name: [block for block, _ in REQUIRED_BLOCK.findall(text)] for name, text in files.items()}

    for chosen in COMBINATIONS:
        assert outline(renders["en", chosen]) == outline(renders["zh", chosen])
    english, chinese = (sorted(os.listdir(REPOSITORY / "template/fragments" / language)) for language in LANGUAGES)
    assert english == chinese


def test_sources_can_be_checked_out_on_windows_and_instruct_nobody_here():
    for name in Folder(REPOSITORY / "template", {}).files():
        assert not re.search(r'[<>:"\\|?*]|[. ](/|$)', name)
        is_obeyed = re.search(r"(CLAUDE|AGENTS|GEMINI|SKILL)\.md|\.git(attributes|ignore)|\.claude/|\.codex/", name)
        assert name.endswith(".jinja") or not is_obeyed


@each_language
def test_every_command_that_the_documents_name_exists_with_its_options(renders, language):
    commands = named_commands(renders[language, EVERY_OPTION])
    assert {"hook start", "task status", "claims", "share --page FILE"} <= commands
    failures = {}
    for command in commands:
        try:
            parse_without_running(shlex.split(command))
        except click.UsageError as error:
            failures[command] = error.format_message()
    assert failures == {}


@pytest.mark.parametrize("command", ["hand-over", "claim x --until 2h", "ack ID ignore", "claims everything"])
def test_a_wrong_command_in_a_document_would_be_noticed(command):
    with pytest.raises(click.UsageError):
        parse_without_running(command.split())


def shell_command(shell):
    if shell != "PowerShell":
        return shell, "-c"
    program = os.environ.get("WF_SYNC_TEST_PWSH") or shutil.which("pwsh")
    if not program:
        pytest.skip("PowerShell was not found: put pwsh on PATH or set WF_SYNC_TEST_PWSH")
    return program, "-NoProfile", "-NonInteractive", "-Command"


@pytest.mark.parametrize("shell", ["sh", "bash", "PowerShell"])
@pytest.mark.parametrize("agent", CLIS, ids=lambda agent: agent.name)
def test_hooks_never_fail_and_are_silent_without_wf_sync(lab, renders, agent, shell):
    run = partial(lab.with_env(POWERSHELL_TELEMETRY_OPTOUT="1").run, *shell_command(shell), stdin='"继续"')
    events = json.loads(renders["en", ()][agent.hook_file])["hooks"]
    hooks = {"start": events["SessionStart"][0]["hooks"][0], "prompt": events[agent.prompt_event][0]["hooks"][0]}
    option, second = (" --json", 1000) if agent == GEMINI else ("", 1)

    lab.stand_in("wf-sync", "import sys\nprint(*sys.argv[1:], sys.stdin.read())\nsys.exit(2)")
    for verb, hook in hooks.items():
        done = run(hook["command"])
        assert (done.returncode, done.stdout) == (0, f'hook {verb}{option} "继续"\n')
        assert second <= hook["timeout"] <= 30 * second

    (lab.path / "bin/wf-sync").unlink()
    for done in (run(hook["command"]) for hook in hooks.values()):
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_scheduled_workflow_passes_actionlint(lab, renders):
    actionlint = os.environ.get("WF_SYNC_TEST_ACTIONLINT") or shutil.which("actionlint")
    if not actionlint:
        pytest.skip("actionlint was not found: put it on PATH or set WF_SYNC_TEST_ACTIONLINT")
    lab.write({WORKFLOW: renders["en", EVERY_OPTION][WORKFLOW]})
    done = lab.run(actionlint, WORKFLOW)
    assert done.returncode == 0, done.stdout + done.stderr


def _runner(lab, template_address):
    """A runner's environment. Its repository, which git finds on this machine, names the template so."""
    server, app = "https://forge.example.invalid", lab.inside("app")
    app.git("init")
    app.commit({"web/.copier-answers.yml": f"_src_path: {template_address}\n"})
    lab.git("config", "--global", f"url.{app.path}.insteadOf", f"{server}/team/app.git")
    return lab.with_env(GITHUB_SERVER_URL=server, GITHUB_REPOSITORY="team/app", RUNNER_TEMP=str(lab.path))


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("git@forge.example.invalid:team/rules.git", "forge"),
        ("git@work:team/rules.git", "forge"),
        ("git+ssh://git@other.example.invalid:2222/team/rules.git", "other"),
        ("../rules", None),
        ("git+file:///srv/rules.git", None),
        ("C:/rules", None),
    ],
)
def test_the_scheduled_workflow_reads_ssh_addresses_over_https_and_explains_local_ones(lab, renders, address, host):
    step = YAML(typ="safe").load(renders["en", EVERY_OPTION][WORKFLOW])["jobs"]["update"]["steps"][-1]
    for program in ("gh", "wf-sync"):
        lab.stand_in(program, "")
    done = _runner(lab, address).run("bash", "-e", "-c", step["run"])
    if host:
        url = lab.git("ls-remote", "--get-url", address.removeprefix("git+"))
        assert (done.returncode, url) == (0, f"https://{host}.example.invalid/team/rules.git\n")
    else:
        assert done.returncode == 1 and "wf-sync pull --template URL" in done.stdout


def test_the_scheduled_workflow_installs_from_git_and_pulls_its_own_repository(lab, renders):
    steps = YAML(typ="safe").load(renders["en", EVERY_OPTION][WORKFLOW])["jobs"]["update"]["steps"]
    install, propose = (("bash", "-e", "-c", step["run"]) for step in steps)
    for program in ("pipx", "gh", "wf-sync"):
        lab.stand_in(program, f"import sys\nprint({program!r}, *sys.argv[1:])")
    server = "https://forge.example.invalid"

    unset = lab.with_env(WF_SYNC_SOURCE="").run(*install)
    assert unset.returncode == 1 and "WF_SYNC_SOURCE" in unset.stdout and "pipx" not in unset.stdout
    for source in (f"{server}/tools/wf-sync.git@v1", f"git+{server}/tools/wf-sync.git@v1"):
        installed = lab.with_env(WF_SYNC_SOURCE=source).run(*install)
        assert installed.stdout == f"pipx install git+{server}/tools/wf-sync.git@v1\n"

    runner = _runner(lab, "gh:team/rules")
    assert runner.run(*propose).stdout.splitlines() == [
        "gh auth setup-git --hostname forge.example.invalid",
        f"wf-sync fleet pull --repos {lab.path}/repos.txt",
    ]
    assert lab.read("repos.txt") == f"{server}/team/app.git\n"
