"""All or nothing, undo, and templates that run code."""

import subprocess
import time

import pytest
from kit import CLASHING, CONFIG, GUIDE, REWORDED, add_after

MINE, THEIRS = "- Ping the harbour master.", "- Estimate in days."
OURS = add_after(GUIDE, "Tag the release.", MINE)
NEWER = add_after(GUIDE, "one sentence.", THEIRS)
BOTH = add_after(NEWER, "Tag the release.", MINE)

# Runs the real command line, with something happening just before its Nth file is put in place.
MISHAP = """\
import errno, os, pathlib, signal
from syncer.cli.main import main
replace, count = pathlib.Path.replace, 0
def replacing(self, target):
    global count
    count += pathlib.Path(target).parent == pathlib.Path.cwd()
    if count == {nth}:
        count += 1
        {mishap}
    return replace(self, target)
pathlib.Path.replace = replacing
main()
"""


@pytest.fixture
def three(lab):
    names = ["a.md", "b.md", "c.md"]
    template = lab.template(dict.fromkeys(names, GUIDE))
    project = lab.project(template.url)
    project.write(dict.fromkeys(names, OURS))
    template.release(dict.fromkeys(names, NEWER))
    return project


def pull_with(project, mishap, nth=2):
    return project.run("python", "-c", MISHAP.format(mishap=mishap, nth=nth), "pull")


@pytest.mark.parametrize("mishap", ["raise KeyboardInterrupt", "raise OSError(errno.ENOSPC, 'No space left')"])
def test_ctrl_c_or_a_full_disk_changes_nothing(three, mishap):
    before = three.files()
    done = pull_with(three, mishap)
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert three.files() == before


@pytest.mark.parametrize("nth", [2, 5], ids=["among the files", "after the answers"])
def test_after_a_kill_the_next_run_finishes_and_keeps_later_edits(three, nth):
    assert pull_with(three, "os.kill(os.getpid(), signal.SIGKILL)", nth).returncode == -9
    assert "interrupted" in three.wf("status").stderr
    three.write({"a.md": three.read("a.md") + "- After the crash.\n"})
    three.pull()
    assert [three.read(name) for name in ("a.md", "b.md", "c.md")] == [BOTH + "- After the crash.\n", BOTH, BOTH]
    assert three.files().keys() == {"a.md", "b.md", "c.md", ".copier-answers.yml", ".wf-sync.yml"}


def test_an_edit_made_while_the_pull_runs_is_merged(three):
    assert pull_with(three, "open('c.md', 'a').write('- Just now.\\n')").returncode == 0
    assert three.read("c.md") == BOTH + "- Just now.\n"


def test_two_pulls_at_once_take_turns(three):
    pulls = [subprocess.Popen(["wf-sync", "pull"], cwd=three.path, env=three.env) for _ in range(2)]
    assert [pull.wait() for pull in pulls] == [0, 0]
    assert three.read("a.md") == BOTH


def test_undo_restores_the_bytes_but_never_destroys_an_edit(three):
    before = three.files()
    three.pull()
    three.pull()
    three.write({"b.md": BOTH + "- Later.\n"})
    after = three.files()
    assert "b.md" in three.wf("undo", exit=2).stderr
    assert three.files() == after
    three.write({"b.md": BOTH})
    three.wf("undo")
    assert three.files() == before
    three.wf("undo", exit=2)


@pytest.mark.parametrize("pulled_there_too", [False, True])
def test_undo_on_another_branch_keeps_the_undo_point(template, project, pulled_there_too):
    project.commit({".gitignore": "local.md\n"})
    before = project.files()
    template.release({"GUIDE.md": NEWER, "local.md": "Ignored, so on every branch.\n"})
    project.pull("--commit")
    project.git("switch", "--create", "other", "HEAD" if pulled_there_too else "HEAD^")
    if pulled_there_too:
        project.wf("undo")
        project.commit()
    else:
        assert "branch main" in project.wf("undo", exit=2).stderr and "local.md" in project.files()
    project.git("switch", "main")
    project.wf("undo")
    assert project.files() == before


def test_commit_takes_only_what_the_pull_wrote(template, project):
    project.write({"staged.txt": "mine\n"})
    project.git("add", "staged.txt")
    template.release({"GUIDE.md": None, "NEW.md": "new\n"})
    project.pull("--commit")
    assert project.git("status", "--porcelain") == "A  staged.txt\n"


def test_monorepo_worktree_and_a_hooks_variables(lab, template):
    mono = lab.inside("mono")
    mono.copier("copy", "--defaults", template.url, "apps/one")
    mono.git("init")
    mono.commit({"GUIDE.md": "The monorepo's own.\n"})
    mono.git("worktree", "add", "../linked")
    template.release({"GUIDE.md": NEWER})
    before = mono.files(), (mono.path / ".git/index").read_bytes()
    hooked = lab.inside("linked/apps/one").with_env(
        GIT_DIR=f"{mono.path}/.git", GIT_INDEX_FILE=f"{mono.path}/.git/index"
    )
    assert hooked.pull() == {"GUIDE.md": "updated"}
    assert (mono.files(), (mono.path / ".git/index").read_bytes()) == before


def test_tasks_need_trust_and_their_output_merges(lab):
    config = CONFIG + "_tasks: ['cat GUIDE.md > COPY.md; echo noise', 'echo {{ _copier_operation }} > op']\n"
    template = lab.template({"GUIDE.md": GUIDE}, config)
    project = lab.project(template.url, options=["--trust"])
    project.write({"COPY.md": OURS, "op": "update\n"})
    template.release({"GUIDE.md": NEWER})
    project.wf("status", "--trust")
    assert "--trust" in project.wf("pull", exit=2).stderr
    assert project.pull("--skip-tasks", "--dry-run") == {"GUIDE.md": "updated"}
    lab.home.write({".config/copier/settings.yml": f"trust: ['{template.url}']\n"})
    assert project.pull() == {"GUIDE.md": "updated", "COPY.md": "merged"}
    assert project.read("COPY.md") == BOTH and [change["path"] for change in project.changes()] == ["COPY.md"]


def test_extensions_need_trust(lab):
    template = lab.template({"a.jinja": "{% do [] %}1\n"}, CONFIG + "_jinja_extensions: [jinja2.ext.do]\n")
    project = lab.project(template.url, options=["--trust"])
    template.release({"a.jinja": "{% do [] %}2\n"})
    assert "extensions" in project.wf("pull", exit=2).stderr
    assert project.pull("--trust") == {"a": "updated"}


def migrations(before, after):
    return (
        f"{CONFIG}_migrations:\n- {{version: v2.0.0, command: '{before}', when: \"{{{{ _stage == 'before' }}}}\"}}\n"
        f"- {{version: v2.0.0, command: '{after}'}}\n- {{version: v1.0.0, command: 'echo no > never'}}\n"
    )


def test_migrations_run_in_copiers_order_under_the_undo_point(template, project):
    project.write({"GUIDE.md": OURS, "own.txt": "own\n"})
    template.write(
        {"copier.yml": migrations("cat GUIDE.md > before; echo $VERSION_TO >> own.txt", "cat GUIDE.md > after")}
    )
    template.release({"GUIDE.md": NEWER})
    before = project.files()
    assert "migrations" in project.wf("pull", exit=2).stderr
    project.pull("--trust")
    assert [project.read(name) for name in ("before", "after", "own.txt")] == [OURS, BOTH, "own\nv2.0.0\n"]
    assert "never" not in project.files()
    project.wf("undo")
    assert project.files() == before


@pytest.mark.parametrize("config", [migrations("echo x > GUIDE.md", "exit 3"), CONFIG + "_tasks: ['exit 3']\n"])
def test_a_failing_migration_or_task_changes_nothing(template, project, config):
    template.write({"copier.yml": config})
    template.release({"NEW.md": "new\n"})
    before = project.files()
    assert "failed" in project.wf("pull", "--trust", exit=2).stderr
    assert project.files() == before


def test_a_kill_during_a_migration_runs_it_once_in_the_end(lab, template, project):
    once = f"test -e {lab.path}/killed || {{ echo > {lab.path}/killed; kill -9 $PPID; }}"
    template.write({"copier.yml": migrations(f"echo ran >> log; {once}", "true")})
    template.release({"GUIDE.md": NEWER})
    project.wf("pull", "--trust", exit=-9)
    time.sleep(0.3)  # an edit counts as the user's once the migration's heartbeat has stopped
    project.write({"GUIDE.md": OURS})
    project.pull("--trust")
    assert (project.read("log"), project.read("GUIDE.md")) == ("ran\n", BOTH)


def test_a_date_that_a_task_writes_keeps_the_projects_value(lab):
    stamp = "import time; open('stamp', 'w').write(time.strftime('made %Y-%m-%d at %H:%M') + chr(10))"
    template = lab.template({"GUIDE.md": GUIDE}, f'{CONFIG}_tasks: [[python, -c, "{stamp}"]]\n')
    project = lab.project(template.url, options=["--trust"])
    project.write({"stamp": "made 2020-02-02 at 02:20\n"})
    template.release({"GUIDE.md": NEWER})
    assert project.pull("--trust") == {"GUIDE.md": "updated"} and project.changes("--trust") == []


def test_a_corrupt_mirror_does_not_hide_migrations(lab, template, project):
    template.write({"copier.yml": migrations("echo ran > log", "true")})
    template.release()
    project.wf("status")
    for pack in lab.home.path.rglob("*.pack"):
        pack.chmod(0o600)
        pack.write_bytes(b"garbage")
    project.pull("--trust")
    assert project.read("log") == "ran\n"


def test_a_damaged_journal_is_set_aside_and_a_damaged_undo_point_refused(lab, three):
    three.pull()
    (undo_point,) = lab.home.path.rglob("undo")
    undo_point.write_bytes(undo_point.read_bytes().replace(b"harbour", b"harbors"))
    assert "damaged" in three.wf("undo", exit=2).stderr
    undo_point.with_name("journal").write_bytes(b"garbage" * 9)
    assert three.pull() == {} and three.read("a.md") == BOTH


def test_an_alias_bomb_in_the_template_is_refused(template, project):
    bomb = "_a0: &a0 [x]\n" + "".join(f"_a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    template.write({"copier.yml": CONFIG + bomb + "q: {type: str, default: *a12}\n"})
    template.release()
    assert "copier.yml is past the limit" in project.wf("pull", exit=2).stderr


def test_each_next_step_is_true(template, project):
    template.write({"notes.txt": "Not for projects.\n"})
    template.release()
    assert "No other file" in project.json("pull")["next"]
    project.commit({"GUIDE.md": REWORDED})
    template.release({"GUIDE.md": CLASHING, "NEW.md": "New.\n"})
    project.pull(exit=1)
    status = project.json("status")
    assert (status["changes"], status["conflicts"]) == ([], ["GUIDE.md"])
    undone = {file["path"]: file["action"] for file in project.json("undo")["files"]}
    assert (undone["GUIDE.md"], undone["NEW.md"]) == ("restored", "removed")


def test_an_included_file_with_a_bom_is_named_as_the_cause(template, project):
    template.write({"part.md": "\ufeff- Sign the tag.\n"})
    template.release({"GUIDE.md": None, "GUIDE.md.jinja": GUIDE + "{% include 'part.md' %}"})
    assert "without a BOM" in project.wf("pull", exit=2).stderr and project.read("GUIDE.md") == GUIDE


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (lambda text: text.encode("utf-16"), "GUIDE.md is UTF-16"),
        (lambda text: text.encode() + "- More.\r\n".encode("utf-16-le"), "GUIDE.md is partly UTF-16"),
    ],
    ids=["whole", "appended"],
)
def test_a_document_in_utf16_is_named_as_the_cause(project, saved, cause):
    text = GUIDE + "- Keep fixtures small.\n"
    project.write({"GUIDE.md": text})
    project.wf("tag", "shared", "GUIDE.md")
    (project.path / "GUIDE.md").write_bytes(saved(text))
    assert cause in " ".join(project.json("status")["notes"])
    assert cause in project.wf("backflow", "--yes", exit=2).stderr


def test_undo_is_not_offered_for_the_markers_of_a_git_merge(project):
    project.write({"GUIDE.md": f"{GUIDE}<<<<<<< HEAD\n- One.\n=======\n- Two.\n>>>>>>> origin/main\n"})
    said = project.wf("pull", exit=2).stderr
    assert "markers in GUIDE.md" in said and "undo" not in said


def test_a_version_without_its_copier_yml_is_refused(template, project):
    before = project.files()
    template.git("mv", "copier.yml", "Copier.yml")
    template.release()
    assert "no copier.yml" in project.wf("pull", exit=2).stderr
    assert project.files() == before


def test_a_new_file_waits_beside_one_that_differs_in_case(template, project):
    project.write({"notes.md": "- Mine.\n"})
    template.release({"NOTES.md": "- Theirs.\n"})
    assert project.pull(exit=1) == {"NOTES.md": "kept"} and "NOTES.md" not in project.files()
    project.write({"notes.md": None})
    assert project.pull() == {"NOTES.md": "added"}


def test_stored_files_that_cannot_be_read_name_the_cause(project):
    project.write({".Wf-Sync.Yml": "format: 2\n"})
    assert "git mv .Wf-Sync.Yml" in project.wf("status", exit=2).stderr
    both = "<<<<<<< HEAD\n_commit: v1\n=======\n_commit: v2\n>>>>>>> laptop\n"
    project.write({".Wf-Sync.Yml": None, ".copier-answers.yml": both + project.read(".copier-answers.yml")})
    assert "conflict markers" in project.wf("status", exit=2).stderr
