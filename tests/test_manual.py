"""The manual's commands run and print what it shows, and its reference and links are current."""

import re
import runpy
import shlex
import shutil

import pytest
from kit import GUIDE, REPOSITORY, REWORDED, Lab
from ruamel.yaml import YAML

from syncer.cli.main import MODULES
from syncer.protocols.tasks.programs import load_settings

DOCS = REPOSITORY / "docs"
PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted(DOCS.glob("*.md"))]
REFERENCE = runpy.run_path(str(REPOSITORY / "scripts/reference.py"))
EXITS_1 = {("conflicts.md", "wf-sync pull"), ("coordinating.md", "wf-sync claim src/auth/login.py --as web")}
VARYING = {
    r"\b[0-9a-f]{7,12}\b": "ID",
    r"\d{4}-\d\d-\d\d( \d\d:\d\d( [+-]\d\d:\d\d)?)?": "DATE",
    r"\(on [^)]+\)": "(on MACHINE)",
    r" +$": "",
}
LEARNED = "template/fragments/en/learned.md.jinja"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text("utf-8"), re.S | re.M)


def steady(text):
    for pattern, stand_in in VARYING.items():
        text = re.sub(pattern, stand_in, text, flags=re.M)
    return text


def play(lab, page):
    """Type each `$` line of the page into a shell, and compare what it prints. A line of `...` stands for any lines."""
    folder = lab.home.path
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M):
        done = lab.run("bash", "-c", f'cd "$1"; trap "pwd >&2" EXIT; {{ {command}; }} 2>&1', "bash", folder)
        folder, printed = done.stderr.strip(), done.stdout.replace(str(lab.home.path), "~")
        pattern = "(?:.*\n)+".join(map(re.escape, re.split(r"^\.\.\.\n", steady(shown), flags=re.M)))
        assert re.fullmatch(pattern, steady(printed)), f"$ {command}\n{printed}"
        assert done.returncode == int((page, command) in EXITS_1), f"$ {command}\n{printed}"


def publish(rules, text):
    rules.commit({LEARNED: f"## Learned rules\n\n{text}"})


def a_release(shop, blog, rules):
    publish(rules, "- Run the formatter first.\n- Sign every tag.\n")


def two_rewordings(shop, blog, rules):
    shop.replace("CLAUDE.md", "formatter first", "formatter last")
    publish(rules, "- Run the formatter twice.\n")


def a_proposal(shop, blog, rules):
    shop.wf("share", "-m", "Sign every tag.", "--translation", "每个标签都要签名。", "--yes")


def a_release_and_a_common_rule(shop, blog, rules):
    a_release(shop, blog, rules)
    for project, name in ((shop, "CLAUDE.md"), (blog, "AGENTS.md")):
        project.replace(name, "formatter first.\n", "formatter first.\n- Keep commits small.\n")


def a_second_clone(shop, blog, rules):
    shop.git("clone", "--bare", ".", "../../shop.git")
    shop.git("remote", "add", "origin", "../../shop.git")
    shop.git("push", "--set-upstream", "origin", "main")
    shop.git("clone", "../../shop.git", "../../laptop/shop")


# What each page takes to have happened since Getting started.
SCENES = {
    "sharing.md": None,
    "updates.md": a_release,
    "conflicts.md": two_rewordings,
    "team.md": a_proposal,
    "fleets.md": a_release_and_a_common_rule,
    "two-machines.md": a_second_clone,
    "coordinating.md": None,
    "recall.md": None,
    "scripting.md": a_release,
}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """The lab after Getting started, and a copy to put back, since projects record their template's path."""
    lab = Lab(tmp_path_factory.mktemp("manual"))
    play(lab, "getting-started.md")
    for name in ("shop", "blog"):
        lab.home.inside(f"demo/{name}").commit()
    return lab, shutil.copytree(lab.home.path, lab.path / "saved", symlinks=True)


@pytest.fixture
def demo(started):
    lab, saved = started
    shutil.rmtree(lab.home.path)
    shutil.copytree(saved, lab.home.path, symlinks=True)
    return lab


def test_getting_started_carries_only_the_shared_rule(demo):
    texts = [demo.home.read(f"demo/{name}") for name in ("shop/CLAUDE.md", "blog/AGENTS.md")]
    counts = [[text.count(rule) for rule in ("the formatter", "Tuesdays", "British")] for text in texts]
    assert counts == [[1, 1, 0], [1, 0, 1]]


@pytest.mark.parametrize("page", SCENES)
def test_a_page_shows_what_its_commands_print(demo, page):
    assert blocks(page, "console")
    if scene := SCENES[page]:
        scene(*map(demo.home.inside, ("demo/shop", "demo/blog", "rules")))
    play(demo, page)


def test_every_page_with_commands_is_played():
    assert {page.name for page in DOCS.glob("*.md") if blocks(page.name, "console")} == {"getting-started.md", *SCENES}


def test_the_python_runs_as_written(lab):
    template = lab.template({"CLAUDE.md": GUIDE})
    project = lab.project(template.url)
    project.write({"CLAUDE.md": f"{GUIDE}- Run the formatter.\n- Ring the bell.\n"})
    template.release({"CLAUDE.md": REWORDED})
    (script,) = blocks("scripting.md", "python")
    done = project.run("python", "-c", script)
    assert done.stdout == "True\n[('CLAUDE.md', 'merged')]\n", done.stderr
    assert "formatter" in template.received() and "bell" not in template.received()
    assert "Sign every tag." in template.git("--git-dir", template.url, "show", "v2.1.0:template/CLAUDE.md")


def test_the_reviewers_shown_are_the_defaults():
    (shown,) = map(YAML().load, blocks("coordinating.md", "yaml"))
    defaults = load_settings()
    assert {name: shlex.split(line) for name, line in shown["commands"].items()} == defaults.commands
    assert shown["timeout"] == defaults.seconds


def test_the_demo_plays_the_whole_loop(lab):
    done = lab.run("python", REPOSITORY / "scripts/demo.py")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "+ Run the formatter" in done.stdout.partition("The next session")[2]


def test_the_command_reference_is_current():
    assert (DOCS / "commands.md").read_text("utf-8") == REFERENCE["page"](), "Run `python scripts/reference.py`."


def test_every_command_has_an_example_and_explains_its_options():
    for words, command in REFERENCE["commands"](MODULES):
        assert f"wf-sync {words}" in command.epilog and ["--json"] in [one.opts for one in command.params]
        assert all(option.help for option in REFERENCE["options_of"](command)), words


def test_help_fits_one_screen_with_the_everyday_commands_first(lab):
    lines = lab.with_env(COLUMNS="80").wf("--help").stdout.splitlines()
    first = lines.index("Every day:") + 1
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert [line.split()[0] for line in lines[first : first + 5]] == ["status", "pull", "share", "tag", "backflow"]


def test_shell_completion(lab):
    asking = lab.with_env(_WF_SYNC_COMPLETE="bash_complete", COMP_WORDS="wf-sync pull --dr", COMP_CWORD="2")
    assert asking.run("wf-sync").stdout.strip() == "plain,--dry-run"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_dead_link(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"
