"""Throwaway templates and projects, driven through the real command lines with a home of their own."""

import json
import multiprocessing.connection
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).parent.parent
ANSWERS_SOURCE = {"{{ _copier_conf.answers_file }}.jinja": "{{ _copier_answers|to_nice_yaml }}"}
CONFIG = "_subdirectory: template\nproject_name: harbour-log\n"
GUIDE = """\
# Guide

## Planning

- State the goal in one sentence.
- List what is out of scope.
- Name the riskiest step.

## Testing

- Reproduce a bug before fixing it.
- Run the whole suite before a push.

## Shipping

- Tag the release.
- Announce it to the team.
"""

# Each command gets a fresh process, forked where possible from one that has already imported the slow libraries.
if "forkserver" in multiprocessing.get_all_start_methods():
    PROCESSES = multiprocessing.get_context("forkserver")
    PROCESSES.set_forkserver_preload(["kit", "copier._cli", "click", "markdown_it", "ruamel.yaml", "filelock"])
else:
    PROCESSES = multiprocessing.get_context("spawn")
# Starting a process also collects the status of every finished one. Of two threads that do so, the second records 255.
_COLLECTING_STATUS = threading.Lock()


def add_after(text, anchor, *added):
    """The text with new lines after the line that ends in `anchor`."""
    assert f"{anchor}\n" in text
    return text.replace(f"{anchor}\n", "\n".join([anchor, *added, ""]), 1)


NEWER = add_after(GUIDE, "Tag the release.", "- Sign the tag.")
REWORDED = GUIDE.replace("State the goal in one sentence.", "State the goal in a short paragraph.")
CLASHING = GUIDE.replace("State the goal in one sentence.", "State the goal in ten words.")


def eventually(condition):
    for _ in range(200):
        if result := condition():
            return result
        time.sleep(0.1)
    raise AssertionError("the background process never got there")


def _enter_program(argv, folder, env, streams):
    import plumbum

    os.chdir(folder)
    for environment in (os.environ, plumbum.local.env):  # Copier keeps a copy of the environment
        environment.clear()
        environment.update(env)
    if hasattr(time, "tzset"):
        time.tzset()
    for number, (name, mode) in enumerate([("stdin", "r"), ("stdout", "w"), ("stderr", "w")]):
        with open(Path(streams, name), mode) as file:
            os.dup2(file.fileno(), number)
        setattr(sys, name, open(number, mode, encoding="utf-8", closefd=False))  # noqa: SIM115
    multiprocessing.set_start_method(None, force=True)
    sys.argv = argv
    if argv[0] == "copier":
        from copier._cli import CopierApp

        CopierApp.run(argv)
    else:
        from syncer.cli.main import main

        main()


@dataclass
class Folder:
    path: Path
    env: dict

    def call(self, *argv, stdin=""):
        """Run the entry point of `wf-sync` or `copier` in a process of its own."""
        with tempfile.TemporaryDirectory() as streams:
            Path(streams, "stdin").write_bytes(stdin.encode())
            process = PROCESSES.Process(target=_enter_program, args=([*map(str, argv)], self.path, self.env, streams))
            with _COLLECTING_STATUS:
                process.start()
            multiprocessing.connection.wait([process.sentinel])
            with _COLLECTING_STATUS:
                process.join()
            out, err = (Path(streams, name).read_text("utf-8", "replace") for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(argv, process.exitcode, out, err)

    def run(self, *command, stdin=""):
        """Run any program."""
        options = {"cwd": self.path, "env": self.env, "encoding": "utf-8", "errors": "replace"}
        return subprocess.run([*map(str, command)], input=stdin, capture_output=True, check=False, **options)

    def wf(self, *args, exit=0, stdin=""):
        done = self.call("wf-sync", *args, stdin=stdin)
        assert "Traceback" not in done.stderr, done.stderr
        assert exit in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def json(self, *args, exit=0):
        return json.loads(self.wf(*args, "--json", exit=exit).stdout)

    def copier(self, *args):
        done = self.call("copier", *args)
        assert done.returncode == 0, done.stderr
        return done

    def git(self, *args):
        done = self.run("git", *args)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def on_terminal(self, *args, keys):
        """Run wf-sync on a pseudo-terminal. `keys` is a list of (prompt to wait for, what to type)."""
        import pexpect

        terminal = pexpect.spawn(
            sys.executable, ["-m", "syncer", *args], cwd=self.path, env=self.env, encoding="utf-8", timeout=60
        )
        screen = ""
        for prompt, typed in keys:
            terminal.expect_exact(prompt)
            screen += terminal.before + prompt
            if not typed.endswith("\n"):
                terminal.waitnoecho()  # a single key is read in raw mode, which discards what was typed before
            terminal.send(typed)
        screen += terminal.read()
        return subprocess.CompletedProcess(args, terminal.wait(), screen, "")

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def write(self, files):
        """Write the files; None deletes one."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new, 1)})

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "--all")
        # A squash merge keeps git's own message, which quotes the proposal's commit.
        is_squash = (self.path / ".git/SQUASH_MSG").exists()
        self.git("commit", "--allow-empty", *(["--no-edit"] if is_squash else ["--message", "Work"]))

    def files(self):
        found = (path.relative_to(self.path) for path in self.path.rglob("*") if path.is_file())
        return {name.as_posix(): (self.path / name).read_bytes() for name in found if ".git" not in name.parts}

    def inside(self, name):
        (self.path / name).mkdir(parents=True, exist_ok=True)
        return Folder(self.path / name, self.env)

    def with_env(self, **env):
        return Folder(self.path, self.env | env)

    def pull(self, *options, exit=0):
        """Pull, and return each file's action."""
        return {file["path"]: file["action"] for file in self.json("pull", *options, exit=exit)["files"]}

    def changes(self, *options):
        return self.json("status", *options)["changes"]

    def change(self, text):
        """The one change whose diff holds the text."""
        (found,) = [change for change in self.changes() if text in change["diff"]]
        return found

    def tag(self, tag, text, why="It kept going wrong"):
        self.wf("tag", tag, self.change(text)["id"], "--why", why)


@dataclass
class Template(Folder):
    """A maintainer's clone of the bare repository at `url`."""

    url: str
    version: int = 0

    def push(self, files=None):
        """Commit the files under template/ and push, without a tag."""
        self.write({f"template/{name}": content for name, content in (files or {}).items()})
        self.git("add", "--all", "--force")
        self.commit()
        self.git("push", "--force", "origin", "main")

    def release(self, files=None):
        self.push(files)
        self.version += 1
        self.git("tag", f"v{self.version}.0.0")
        self.git("push", "--tags", "origin")

    def squash(self, branch):
        """Stage a proposal as a squash merge would."""
        self.git("fetch", "origin", branch)
        self.git("merge", "--squash", "FETCH_HEAD")

    def merge_as(self, branch, files):
        """Release a proposal, with the files as the maintainer leaves them in review."""
        self.squash(branch)
        self.git("checkout", "HEAD", "--", ".")
        self.release(files)

    def received(self):
        """Every ref name, message and diff that the upstream holds."""
        return self.git("--git-dir", self.url, "log", "--all", "--decorate", "--patch", "--text")


class Lab(Folder):
    """The root of a test's folders. PATH holds `bin` (for stand-ins), Python, git and the shell's basics only."""

    def __init__(self, root):
        home, tools = root / "home", root / "bin"
        home.mkdir()
        tools.mkdir()
        (home / ".gitconfig").write_text(
            "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
        )
        for name in ("git", "sh", "bash", "basename", "cat", "dirname", "env", "grep", "sed", "sleep", "uname"):
            if found := shutil.which(name):
                (tools / name).symlink_to(found)
        for program in ("python", "wf-sync", "copier"):
            module = {"python": "", "wf-sync": "-m syncer", "copier": "-m copier"}[program]
            (tools / program).write_text(f'#!/bin/sh\nexec "{sys.executable}" {module} "$@"\n')
            (tools / program).chmod(0o755)
        env = {"PATH": str(tools), "HOME": str(home), "USERPROFILE": str(home), "GIT_CONFIG_NOSYSTEM": "1"}
        env |= {f"XDG_{kind.upper()}_HOME": str(home / f".{kind}") for kind in ("cache", "config", "state")}
        super().__init__(root, env | {"LANG": "C.UTF-8", "NO_COLOR": "1", "COLUMNS": "160"})
        self.home = Folder(home, self.env)

    def stand_in(self, name, python_code):
        """Put a program on PATH."""
        self.write({f"bin/{name}": f"#!{sys.executable}\n{python_code}"})
        (self.path / "bin" / name).chmod(0o755)

    def _empty_template(self, name):
        url = str(self.path / f"{name}.git")
        self.git("init", "--bare", url)
        template = Template(self.inside(name).path, self.env, url)
        template.git("init")
        template.git("remote", "add", "origin", url)
        return template

    def template(self, files, config=CONFIG, name="upstream"):
        """A template with these files under template/, released as v1.0.0."""
        template = self._empty_template(name)
        template.write({"copier.yml": config})
        template.release(ANSWERS_SOURCE | files)
        return template

    def our_template(self, name="upstream"):
        """The template that wf-sync ships, as it is in the work tree, released as v1.0.0."""
        template = self._empty_template(name)
        shutil.copy(REPOSITORY / "copier.yml", template.path)
        shutil.copytree(REPOSITORY / "template", template.path / "template")
        template.release()
        return template

    def project(self, url, name="project", options=(), **answers):
        """A committed project made by plain `copier copy`."""
        project = self.inside(name)
        project.copier("copy", "--defaults", "--quiet", *options, *(f"-d{k}={v}" for k, v in answers.items()), url, ".")
        project.git("init")
        project.commit()
        return project

    def clone(self, source, name):
        self.git("clone", source, name)
        return self.inside(name)
