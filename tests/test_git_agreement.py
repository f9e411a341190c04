"""Git as people set it up. .ci/run runs this file again with the newest git first on PATH."""

import os
import shutil
from pathlib import Path

import pytest
from kit import CONFIG, GUIDE, NEWER, add_after

RULE = "- Ping the harbour master."
SCRIPT = "#!/bin/sh\necho checked\n"


def configure(lab, **settings):
    for name, value in settings.items():
        lab.git("config", "--global", name.replace("_", "."), value)


def set_hooks(folder, names, script):
    for name in names:
        folder.write({name: f"#!/bin/sh\n{script}\n"})
        (folder.path / name).chmod(0o755)


def modes(project, *listing):
    return {line.split("\t")[1]: line[:6] for line in project.git(*listing).splitlines()}


def with_remote(lab, project):
    lab.git("clone", "--bare", project.path, "remote.git")
    project.git("remote", "add", "origin", lab.path / "remote.git")


def hand_off(project):
    project.wf("handoff", "--role", "overseer", "--file", "-", "--yes", stdin="The login page is next.")


def goes_round_the_loop(template, project):
    template.release({"GUIDE.md": NEWER})
    assert project.pull("--commit", "--trust") == {"GUIDE.md": "updated"}
    project.write({"GUIDE.md": add_after(NEWER, "Sign the tag.", RULE)})
    project.tag("shared", RULE)
    project.wf("backflow", "--yes")
    assert f"+{RULE}" in template.received()


def test_the_users_hooks_get_the_users_environment(lab, template, project):
    with_remote(lab, project)
    hooks = ["pre-commit", "pre-push", "post-merge", "post-index-change", "reference-transaction"]
    record = f"{{ echo $0; env; git config --list; }} >> {lab.path}/seen"
    set_hooks(project.inside(".git/hooks"), hooks, f"{record}; git diff --cached --name-only -- '*.md' >> ../staged")
    template.release({"GUIDE.md": NEWER})
    project.pull("--commit")
    hand_off(project)
    assert "GUIDE.md" in lab.read("staged") and all(hook in lab.read("seen") for hook in hooks)
    assert not [
        word for word in ("PATHSPECS", "LC_ALL", "LANGUAGE", "quotepath", "hookspath") if word in lab.read("seen")
    ]


def test_the_hooks_of_a_template_on_this_machine_get_it_too(lab, template, project):
    set_hooks(lab.inside("upstream.git/hooks"), ["pre-receive"], f"env > {lab.path}/seen")
    goes_round_the_loop(template, project)
    assert "PATHSPECS" not in lab.read("seen") and "LC_ALL" not in lab.read("seen")


@pytest.mark.parametrize("defined_in", ["a folder", "the settings"])
def test_global_hooks_do_not_run_in_our_repositories(lab, template, project, defined_in):
    template.write({"copier.yml": CONFIG + "_migrations: ['true']\n"})  # which needs a clone of the mirror
    events = ["pre-push", "post-checkout", "post-index-change", "reference-transaction"]
    set_hooks(lab.inside("hooks"), events, f'case "$PWD" in *wf-sync*) echo "$0" >> {lab.path}/ran; exit 1; esac')
    if defined_in == "a folder":
        configure(lab, core_hooksPath=lab.path / "hooks")
    else:
        for event in events:
            configure(lab, **{f"hook_my-{event}_event": event, f"hook_my-{event}_command": lab.path / "hooks" / event})
    goes_round_the_loop(template, project)
    assert not (lab.path / "ran").exists()


@pytest.mark.parametrize(("theirs", "default"), [("sha256", "sha1"), ("sha1", "sha256"), ("sha256", "sha256")])
def test_each_object_format(lab, theirs, default):
    lab.env["GIT_DEFAULT_HASH"] = theirs
    template = lab.template({"GUIDE.md": GUIDE})
    project = lab.project(template.url)
    with_remote(lab, project)
    lab.env["GIT_DEFAULT_HASH"] = default  # for gits that lack the setting
    configure(lab, init_defaultObjectFormat=default)
    hand_off(project)
    goes_round_the_loop(template, project)
    lab.write({"repos.txt": f"{lab.path / 'remote.git'}\n"})
    lab.wf("fleet", "pull", "--repos", "repos.txt")
    assert "+- Sign the tag." in lab.git("--git-dir", "remote.git", "log", "--all", "--patch")


def test_another_default_remote_name(lab, template, project):
    configure(lab, clone_defaultRemoteName="upstream")
    template.write({"copier.yml": CONFIG + "_migrations: ['echo ran > ../log']\n"})
    clone = lab.clone(project.path, "clone")
    goes_round_the_loop(template, clone)
    assert lab.read("log") == "ran\n"


def test_safecrlf(lab, template, project):
    with_remote(lab, project)
    template.release({"NEW.md": "new\n"})
    configure(lab, core_autocrlf="true", core_safecrlf="true")
    project.pull("--commit")
    hand_off(project)
    assert project.git("status", "--porcelain") == ""
    lab.wf("template", "new", "mine")


@pytest.fixture
def lfs_template(lab):
    program = os.environ.get("WF_SYNC_TEST_GIT_LFS") or shutil.which("git-lfs") or pytest.skip("needs git-lfs")
    (lab.path / "bin/git-lfs").symlink_to(program)
    lab.git("lfs", "install", "--skip-repo")
    return lab.template({".gitattributes": "*.png filter=lfs -text\n", "GUIDE.md": GUIDE, "logo.png": b"\0one"})


@pytest.mark.parametrize("config", [CONFIG, CONFIG + "_migrations: ['true']\n"], ids=["plain", "with migrations"])
def test_lfs_files_arrive_with_their_content(lab, lfs_template, config):
    project = lab.project(lfs_template.url)
    assert project.changes() == []
    lfs_template.write({"copier.yml": config})
    lfs_template.release({"logo.png": b"\0two", "icon.png": b"\0new"})
    assert "oid sha256" in lfs_template.git("show", "HEAD:template/icon.png")
    assert project.pull("--trust", "--commit") == {"logo.png": "updated", "icon.png": "added"}
    assert (project.read("logo.png"), project.read("icon.png")) == ("\0two", "\0new")
    goes_round_the_loop(lfs_template, project)


@pytest.mark.parametrize("token_in", ["the environment", "the address"])
def test_lfs_files_of_a_private_template_leave_no_token_behind(lab, lfs_template, gitea, token_in):
    owner = gitea.user()
    repository = owner.repository("rules", lfs_template, private=True)
    project = lab.project(lfs_template.url)
    address = repository.url if token_in == "the environment" else owner.signed(repository.url)
    project = project.with_env(**owner.env) if token_in == "the environment" else project
    lfs_template.release({"logo.png": b"\0two"})
    repository.push(lfs_template, "main", "--tags")
    assert project.pull("--template", address) == {"logo.png": "updated"} and project.read("logo.png") == "\0two"

    lfs_template.release({"logo.png": b"\0never uploaded"})
    repository.push(lfs_template, "main", "--tags", "--no-verify")
    said = project.wf("pull", exit=2).stderr
    assert "logo.png" in said and owner.token not in f"{said}{lab.home.inside('.cache').files()}"


def test_an_lfs_pointer_is_never_written_in_place_of_a_file(lab, lfs_template):
    project = lab.project(lfs_template.url)
    lfs_template.release({"icon.png": b"\0new"})
    assert "git-lfs" in project.with_env(GIT_LFS_SKIP_SMUDGE="1").wf("pull", exit=2).stderr
    assert project.pull() == {"icon.png": "added"} and project.read("icon.png") == "\0new"


def clone_without_links(lab, project):
    project.commit()
    lab.git("clone", "--config", "core.symlinks=false", project.path, "clone")
    return lab.inside("clone")


def test_the_placeholder_of_a_link_is_followed_not_written_to(lab):
    template = lab.template({"GUIDE.md": GUIDE, "skills/a.md": GUIDE, "loop.md": "one\n"})
    project = lab.project(template.url)
    links = {"GUIDE.md": "AGENTS.md", "skills": "shared", "loop.md": "back.md"}
    for name, target in links.items():
        project.git("mv", name, target)
        (project.path / name).symlink_to(target)
    (project.path / "back.md").unlink()
    (project.path / "back.md").symlink_to("loop.md")
    clone = clone_without_links(lab, project)
    template.release({"GUIDE.md": NEWER, "skills/a.md": NEWER, "loop.md": "two\n"})
    clone.wf("pull", exit=None)
    assert {name: clone.read(name) for name in links} == links
    assert clone.read("AGENTS.md") == clone.read("shared/a.md") == NEWER


def test_no_handoff_is_written_into_a_placeholder(lab, project):
    (project.path / "context.md").symlink_to("GUIDE.md")
    clone = clone_without_links(lab, project)
    assert "link" in clone.wf("handoff", "--role", "worker", "--file", "-", stdin="Done.", exit=2).stderr


def test_the_templates_links_stay_links_to_git(lab):
    template = lab.template({"a.md": GUIDE, "b.md": NEWER}, CONFIG + "_preserve_symlinks: true\n")
    for name in ("moved.md", "replaced.md"):
        (template.path / "template" / name).symlink_to("a.md")
    template.release()
    clone = clone_without_links(lab, lab.project(template.url))
    template.write({"template/moved.md": None, "template/replaced.md": None})
    (template.path / "template/moved.md").symlink_to("b.md")
    template.release({"replaced.md": "Text.\n"})
    configure(lab, core_symlinks="false")
    assert clone.changes() == []
    clone.pull("--commit")
    committed = modes(clone, "ls-tree", "HEAD")
    assert (committed["moved.md"], committed["replaced.md"]) == ("120000", "100644")
    assert (clone.read("moved.md"), clone.read("replaced.md"), clone.read("a.md")) == ("b.md", "Text.\n", GUIDE)


@pytest.fixture
def modeless(lab):
    """A project in a subfolder, on a disk with no executable bit, and a release that sets and clears some."""
    template = lab.template({"gains": SCRIPT, "loses": SCRIPT, "keeps": SCRIPT})
    for name in ("loses", "keeps"):
        (template.path / "template" / name).chmod(0o755)
    template.release()
    top = lab.inside("top")
    top.copier("copy", "--defaults", template.url, "app")
    top.git("init")
    top.commit()
    top.git("config", "core.fileMode", "false")
    for name in ("loses", "keeps"):
        (top.path / "app" / name).chmod(0o644)
    template.write({"template/new": SCRIPT})
    for name, mode in {"gains": 0o755, "loses": 0o644, "new": 0o755}.items():
        (template.path / "template" / name).chmod(mode)
    template.release({"keeps": SCRIPT + "echo again\n"})
    return top.inside("app")


@pytest.mark.parametrize("committer", ["the user", "pull", "pull, beside staged work"])
def test_executable_bits_reach_the_commit_without_filemode(modeless, committer):
    if committer == "the user":
        modeless.pull()
        modeless.commit()
    else:
        if "staged" in committer:
            modeless.write({"mine": "mine\n"})
            modeless.git("add", "mine")
        modeless.pull("--commit")
    committed = modes(modeless, "ls-tree", "HEAD")
    assert {name for name, mode in committed.items() if mode == "100755"} == {"gains", "keeps", "new"}
    assert modeless.git("status", "--short") == ("A  mine\n" if "staged" in committer else "")


def test_undo_takes_the_modes_back_too(modeless):
    modeless.pull()
    modeless.wf("undo")
    assert modeless.git("status", "--porcelain") == ""


def test_commit_does_not_conclude_the_users_merge(template, project):
    project.git("switch", "--create", "side")
    project.commit({"side.txt": "side\n"})
    project.git("switch", "main")
    project.git("merge", "--no-ff", "--no-commit", "side")
    template.release({"GUIDE.md": NEWER})
    assert "merge is under way" in project.wf("pull", "--commit", exit=1).stderr


@pytest.mark.parametrize("command", [("pull", "--commit"), ("claims",)])
def test_a_repository_of_another_user_is_named_as_the_cause(lab, template, project, command):
    template.release({"GUIDE.md": NEWER})
    configure(lab, safe_directory=template.url)
    said = project.with_env(GIT_TEST_ASSUME_DIFFERENT_OWNER="1").wf(*command, exit=2).stderr
    assert f"git config --global --add safe.directory {project.path}`" in said
    assert project.read("GUIDE.md") == GUIDE


def test_a_git_that_is_too_old_is_named_as_the_cause(lab, project):
    real = Path(lab.path, "bin/git").resolve()
    (lab.path / "bin/git").unlink()
    lab.stand_in(
        "git",
        "import os, sys\n"
        "if '--version' in sys.argv: print('git version 2.25.1'); sys.exit()\n"
        f"os.execv({str(real)!r}, [word.replace('--no-write-fetch-head', '--from-later') for word in sys.argv])\n",
    )
    assert "2.25 is too old" in project.wf("pull", exit=2).stderr
