"""Time every project command beside Copier, in one run, on a small project and on larger ones.

    python benchmarks/commands.py [--sizes small tenth large] [--rounds 5] [--seed 1] [--only NAME...]

Each figure is a median. Ratios are Copier's time over ours: `copier update` for commands that render or write,
`copier --version` for quick ones. Memory is the command's peak. Needs Linux or macOS.
"""

import argparse
import json
import os
import random
import shutil
import statistics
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

    def __init__(self, root, size, dice):
        self.lab, self.dice = Lab(root), dice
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
            start = "from refs/heads/main^0\n" * (n == 0)
            return f"commit refs/heads/main\ncommitter T <t@example.invalid> {10**9 + n} +0000\ndata 1\nx\n{start}M 644 inline log\ndata <<E\n{n}\nE\n\n"  # noqa: E501

        self.template.run("git", "fast-import", "--quiet", stdin="".join(map(commit, range(count)))).check_returncode()
        self.template.git("reset", "--hard")
        self.template.release()

    def reset(self, cold=False):
        self.project.git("reset", "--hard")
        self.project.git("clean", "-fdq")
        if cold:
            shutil.rmtree(self.lab.env["XDG_CACHE_HOME"], ignore_errors=True)

    def timed(self, program, *arguments, stdin=""):
        """Seconds and megabytes."""
        argv = [Path(sys.executable).with_name(program), *arguments]
        with tempfile.TemporaryFile() as said, tempfile.TemporaryFile() as given:
            given.write(stdin.encode())
            given.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(
                argv, cwd=self.project.path, env=self.lab.env, stdin=given, stdout=said, stderr=said
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            said.seek(0)
            assert os.waitstatus_to_exitcode(status) in (0, 1), said.read()[-2000:]
        return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def cases(scene):
    """Name, what it is compared with, what to do first, and the command."""

    def wf(*arguments):
        return scene.project.run("wf-sync", *arguments)

    def then(*steps, cold=False):
        return lambda: [scene.reset(cold), *(step() if callable(step) else wf(*step) for step in steps)]

    def without_proposals():
        scene.template.run("git", "push", "--prune", "origin", "refs/heads/*:refs/heads/*")

    def detached():
        scene.project.write({".copier-answers.yml": None})

    def gone():
        scene.project.replace(".copier-answers.yml", "_commit: v", "_commit: gone")
        # A template with nothing newer than the answers file would be refused as stale.
        os.utime(scene.project.path / ".copier-answers.yml", (time.time() - 3600,) * 2)

    scene.reset()
    change = json.loads(wf("diff", "--json").stdout)["changes"][0]["id"]
    query = " ".join(scene.project.read("CLAUDE.md").split("\n")[5].split()[1:8])
    prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(scene.project.path), "prompt": query})
    yield "pull, empty cache", "update", then(cold=True), ["pull"]
    yield "pull, after status", "update", then(["status"]), ["pull"]
    yield "pull, up to date", "idle update", then(["pull"], ["pull"]), ["pull"]
    yield "pull, base gone", "update", then(gone, cold=True), ["pull"]
    yield "undo", "version", then(["pull"]), ["undo"]
    yield "status, empty cache", "update", then(cold=True), ["status"]
    yield "status", "version", then(["status"]), ["status"]
    yield "diff", "version", then(["diff"]), ["diff"]
    yield "tag one change", "version", then(["tag", "project", "."], ["diff"]), ["tag", "shared", change]
    yield "tag all", "version", then(["diff"]), ["tag", "shared", "."]
    yield "backflow of one rule", "update", then(without_proposals, ["tag", "shared", change]), ["backflow", "--yes"]
    yield "backflow of all", "update", then(without_proposals, ["tag", "shared", "."]), ["backflow", "--yes"]
    yield "adopt", "update", then(detached, cold=True), ["adopt", scene.template.url]
    yield "check", "version", then(["check"]), ["check"]
    yield "recall, empty cache", "update", then(cold=True), ["recall", query]
    yield "recall", "version", then(["status"], ["recall", query]), ["recall", query]
    yield "hook prompt", "version", then(["recall", query]), ["hook", "prompt", prompt]
    yield "hook start", "version", then(["status"], ["hook", "start"], ["hook", "start"]), ["hook", "start", prompt]
    yield "claims", "version", then(), ["claims"]
    yield "inbox", "version", then(), ["inbox", "--as", "somebody"]


def copier_times(scene, rounds):
    def update(again):
        scene.reset()
        if again:
            scene.timed("copier", "update", "--defaults", "--quiet")
            scene.project.commit()
        seconds = scene.timed("copier", "update", "--defaults", "--quiet")[0]
        scene.project.git("reset", "--hard", "HEAD~1" if again else "HEAD")
        return seconds

    return {
        "version": statistics.median(scene.timed("copier", "--version")[0] for _ in range(5)),
        "update": statistics.median(update(False) for _ in range(rounds)),
        "idle update": statistics.median(update(True) for _ in range(rounds)),
    }


def measure(scene, rounds, only):
    copier = copier_times(scene, rounds)
    print("  copier: " + ", ".join(f"{name} {seconds:.2f} s" for name, seconds in copier.items()), flush=True)
    for name, peer, before, arguments in cases(scene):
        if not only or name in only:
            stdin = arguments.pop() if arguments[0] == "hook" else ""
            runs = [(before(), scene.timed("wf-sync", *arguments, stdin=stdin))[1] for _ in range(rounds)]
            seconds, megabytes = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
            print(f"  {name:22}{seconds:7.2f} s{megabytes:5.0f} MB{copier[peer] / seconds:7.1f}x {peer}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--rounds", type=int, default=5, help="the large project gets one")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    chosen = parser.parse_args()
    for name in chosen.sizes:
        print(f"{name}: {SIZES[name]}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            scene = Scene(Path(folder), SIZES[name], random.Random(chosen.seed))
            measure(scene, 1 if name == "large" else chosen.rounds, chosen.only)


if __name__ == "__main__":
    main()
