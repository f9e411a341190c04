"""The project on which commands.py times each command, in three sizes."""

import os
import shutil
import string
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from kit import Lab


@dataclass(frozen=True)
class Size:
    files: int
    document_bytes: int
    changes: int
    files_around: int
    commits: int


SIZES = {
    "small": Size(20, 10_000, 10, 0, 0),
    "tenth": Size(200, 100_000, 100, 5_000, 500),
    "large": Size(2_000, 1_000_000, 1_000, 50_000, 5_000),
}


class Scene:
    """A project one release behind, inside a larger repository. Half its changes are in the one big document."""

    workplace = None  # where commands run until the next reset, if not in the project

    def __init__(self, root, size, dice):
        self.lab, self.size, self.dice = Lab(root), size, dice
        self.lab.git("config", "--global", "gc.autoDetach", "false")  # or it repacks while we clone, or measure
        self.words = ["".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 9))) for _ in range(3000)]
        sources = {f"docs/d{n}.md": self.document(2_500) for n in range(size.files - 1)}
        sources["CLAUDE.md"] = self.document(size.document_bytes)
        self.template = self.lab.template({f"{name}.jinja": text for name, text in sources.items()})
        self.add_history(size.commits)
        self.project = self.lab.inside("project")
        self.project.write({f"code/m{n // 100}/f{n}.py": f"x = {n}\n" for n in range(size.files_around)})
        self.project.run("copier", "copy", "--defaults", "--quiet", self.template.url, ".").check_returncode()
        for name in ["CLAUDE.md"] * (size.changes // 2) + dice.choices(list(sources), k=size.changes // 2):
            self.project.write({name: self.with_a_rule(self.project.read(name), "first")})
        self.project.write({"context.md": "# State\n"})
        self.project.git("init")
        self.project.commit()
        self.lab.git("clone", "--quiet", "--bare", self.project.path, "origin.git")
        self.project.git("remote", "add", "origin", self.lab.path / "origin.git")
        edited = ["CLAUDE.md", *dice.sample(list(sources), size.files // 4)]
        self.template.release({f"{name}.jinja": self.with_a_rule(sources[name], "last") for name in edited})

    def rule(self):
        return f"- {' '.join(self.dice.choices(self.words, k=11))}.\n"

    def document(self, size):
        sections = (
            f"\n## {self.rule()[2:30]}\n\n" + "".join(self.rule() for _ in range(9)) for _ in range(size // 770)
        )
        return "# {{ project_name }}\n" + "".join(sections)

    def with_a_rule(self, text, where):
        """The two sides edit opposite ends of a section, so that Copier merges them too."""
        sections = text.split("\n\n## ")
        at = self.dice.randrange(1, len(sections))
        lines = sections[at].split("\n")
        lines.insert(3 if where == "first" else 9, self.rule()[:-1])
        return "\n\n## ".join([*sections[:at], "\n".join(lines), *sections[at + 1 :]])

    def add_history(self, count):
        def commit(n):
            start = "" if n else "from refs/heads/main^0\n"
            return f"commit refs/heads/main\ncommitter T <t@example.invalid> {10**9 + n} +0000\ndata 1\nx\n{start}M 644 inline log\ndata <<E\n{n}\nE\n\n"  # noqa: E501

        self.template.run("git", "fast-import", "--quiet", stdin="".join(map(commit, range(count)))).check_returncode()
        self.template.git("reset", "--hard")
        self.template.release()

    def reset(self, cold=False):
        """Take back whatever a command did, here, upstream and in the home. The cache stays unless `cold`."""
        self.workplace = None
        self.project.git("reset", "--hard", self.project.git("rev-list", "--max-parents=0", "main").strip())
        self.project.git("clean", "-fdq")
        self.template.git("push", "--force", "--prune", "origin", "refs/heads/*", "refs/tags/*")
        self.project.git("push", "--force", "--prune", "origin", "refs/heads/*", "refs/unused/*:refs/wf-sync/*")
        for copy in self.project.git("for-each-ref", "--format=%(refname)", "refs/wf-sync").split():
            self.project.git("update-ref", "-d", copy)
        kept = (".gitconfig",) if cold else (".gitconfig", ".cache")
        for folder in (self.lab.path / "scratch", *self.lab.home.path.iterdir()):
            if folder.name not in kept:
                shutil.rmtree(folder, ignore_errors=True)

    def wf(self, *arguments):
        """Run a command that prepares the timed one."""
        done = (self.workplace or self.project).run("wf-sync", *arguments)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        return done.stdout

    def then(self, *steps, cold=False):
        """What to do before a timed command. A step is a function, or the arguments of a command."""

        def prepare():
            self.reset(cold)
            for step in steps:
                step() if callable(step) else self.wf(*step)

        return prepare

    def timed(self, program, *arguments, stdin=""):
        """Seconds and megabytes."""
        argv, folder = [Path(sys.executable).with_name(program), *arguments], self.workplace or self.project
        with tempfile.TemporaryFile() as said, tempfile.TemporaryFile() as given:
            given.write(stdin.encode())
            given.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(argv, cwd=folder.path, env=folder.env, stdin=given, stdout=said, stderr=said)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            said.seek(0)
            assert os.waitstatus_to_exitcode(status) in (0, 1), said.read()[-2000:]
        return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
