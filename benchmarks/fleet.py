"""Time and peak memory of the fleet commands as the fleet grows, beside Copier run two at a time.

    python benchmarks/fleet.py [--projects 40 400] [--rounds 3] [--copier]

Each project has 20 documents of 120 rules and has added a rule to a third of them; the release edits a quarter.
For `init`, each has a CLAUDE.md of 40 rules, and Copier copies the template that `init` made, with the same answers.
Every round starts with an empty cache. Memory is that of the largest process. Needs Linux or macOS.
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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from kit import Folder, Lab

WORDS = "rule pull push review worker overseer context handoff memory pointer commit branch check always never"
DOCUMENTS = [f"doc{number}.md" for number in range(20)]
FIRST_NAME = "first-project"


def rule(dice: random.Random, words: str = WORDS) -> str:
    return f"- {' '.join(dice.choices(words.split(), k=12))}\n"


def build(lab: Lab, count: int) -> list[Folder]:
    """Copier makes one project. The others are copies of it under other names, which is much quicker."""
    dice = random.Random(1)
    sources = {name: "# {{ project_name }}\n\n" + "".join(rule(dice) for _ in range(120)) for name in DOCUMENTS}
    template = lab.template({f"{name}.jinja": text for name, text in sources.items()})
    first = lab.project(template.url, "first", project_name=FIRST_NAME).files()
    lessons = [rule(dice) for _ in range(3 * count)]
    projects = []
    for number in range(count):
        project = lab.inside(f"pristine/app{number}")
        project.write({name: data.replace(FIRST_NAME.encode(), b"app%d" % number) for name, data in first.items()})
        project.git("init")
        project.commit({name: project.read(name) + dice.choice(lessons) for name in dice.sample(DOCUMENTS, 6)})
        projects.append(Folder(lab.path / "fleet" / project.path.name, lab.env))
    edited = dice.sample(DOCUMENTS, 5)
    template.release({f"{name}.jinja": sources[name].replace("\n\n", "\n\n- upstream rule\n", 1) for name in edited})
    return projects


def build_unattached(lab: Lab, count: int) -> None:
    """With words enough that only the lessons are alike. `init` prints every rule that is like another project's."""
    dice = random.Random(1)
    words = " ".join("".join(dice.choices(string.ascii_lowercase, k=dice.randint(3, 9))) for _ in range(3000))
    lessons = [rule(dice, words) for _ in range(3 * count)]
    for number in range(count):
        project = lab.inside(f"unattached/app{number}")
        project.git("init")
        own = "".join(rule(dice, words) for _ in range(37))
        project.commit({"CLAUDE.md": f"# app{number}\n\n## Rules\n\n{own}{''.join(dice.sample(lessons, 3))}"})


def start_over(lab: Lab, projects: str = "pristine") -> None:
    made = [lab.path / name for name in ("fleet", "rules", "copies")]
    for folder in (*made, lab.env["XDG_CACHE_HOME"], lab.env["XDG_STATE_HOME"]):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(lab.path / projects, lab.path / "fleet")


def run_ours(lab: Lab, projects: str, *command: str) -> tuple[float, float]:
    """Seconds, and megabytes. What it printed is in report.json."""
    start_over(lab, projects)
    argv = [sys.executable, "-m", "syncer", *command, "fleet", "--jobs", "2", "--json"]
    with open(lab.path / "report.json", "wb") as report, open(lab.path / "report.txt", "wb") as said:
        started = time.perf_counter()
        process = subprocess.Popen(
            argv, cwd=lab.path, env=lab.env, stdin=subprocess.DEVNULL, stdout=report, stderr=said
        )
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"{' '.join(command)} failed: {lab.read('report.txt')[-2000:]}"
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def run_copier(folders: list[Folder], *command: str) -> float:
    started = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda folder: folder.run("copier", *command, "--defaults", "--quiet"), folders))
    assert not any(one.returncode for one in done), f"copier {command[0]} failed"
    return time.perf_counter() - started


def documents(projects: list[Folder]) -> list[str]:
    return [project.read(name) for project in projects for name in DOCUMENTS]


def report(lab: Lab, count: int, rounds: int, projects: str, *command: str) -> float:
    times, sizes = zip(*(run_ours(lab, projects, *command) for _ in range(rounds)), strict=True)
    seconds = statistics.median(times)
    print(f"{count:5} projects  {' '.join(command):14}{seconds:7.2f} s{seconds / count * 1000:6.0f} ms each", end="")
    print(f"{max(sizes):6.0f} MB", flush=True)
    return seconds


def measure_fleet(lab: Lab, count: int, rounds: int, with_copier: bool) -> None:
    def update() -> float:
        start_over(lab)
        return run_copier(projects, "update")

    projects = build(lab, count)
    *_, seconds = (report(lab, count, rounds, "pristine", "fleet", name) for name in ("status", "harvest", "pull"))
    if with_copier:
        ours = documents(projects)
        theirs = statistics.median(update() for _ in range(rounds))
        assert documents(projects) == ours, "the two tools produced different files"
        print(f"{count:5} projects  copier update {theirs:7.2f} s, {theirs / seconds:.1f} times as long as fleet pull")


def measure_init(lab: Lab, count: int, rounds: int, with_copier: bool) -> None:
    def copy(turn: int) -> float:
        folders = [lab.inside(f"copies/{turn}/app{number}") for number in range(count)]
        return run_copier(folders, "copy", "--data-file", str(lab.path / "answers.json"), str(lab.path / "rules"), ".")

    build_unattached(lab, count)
    seconds = report(lab, count, rounds, "unattached", "init", "rules")
    if with_copier:
        answers = json.loads(lab.read("report.json"))["projects"][0]["answers"]
        given = {name: value for name, value in answers.items() if name[0] != "_" and name != "project_name"}
        lab.write({"answers.json": json.dumps(given)})
        theirs = statistics.median(map(copy, range(rounds)))
        print(f"{count:5} projects  copier copy   {theirs:7.2f} s, {theirs / seconds:.1f} times as long as init")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--projects", type=int, nargs="+", default=[40, 400])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--copier", action="store_true", help="also time Copier, on the smallest fleet")
    chosen = parser.parse_args()
    for count in chosen.projects:
        for measure in (measure_fleet, measure_init):
            with tempfile.TemporaryDirectory() as folder:
                measure(Lab(Path(folder)), count, chosen.rounds, chosen.copier and count == min(chosen.projects))


if __name__ == "__main__":
    main()
