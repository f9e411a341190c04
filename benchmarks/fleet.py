"""Time and peak memory of the fleet commands as the fleet grows, beside `copier update` run two at a time.

    python benchmarks/fleet.py [--projects 40 400] [--rounds 3] [--copier]

Each project has 20 documents of 120 rules and has added a rule to a third of them; the release edits a quarter.
Every round starts with an empty cache. Memory is that of the largest process. Needs Linux or macOS.
"""

import argparse
import os
import random
import shutil
import statistics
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


def rule(dice: random.Random) -> str:
    return f"- {' '.join(dice.choices(WORDS.split(), k=12))}\n"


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


def start_over(lab: Lab) -> None:
    for folder in (lab.path / "fleet", lab.env["XDG_CACHE_HOME"], lab.env["XDG_STATE_HOME"]):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(lab.path / "pristine", lab.path / "fleet")


def run_fleet(lab: Lab, command: str) -> tuple[float, float]:
    """Seconds, and megabytes."""
    start_over(lab)
    started = time.perf_counter()
    argv = [sys.executable, "-m", "syncer", "fleet", command, "--jobs", "2", "fleet"]
    process = subprocess.Popen(argv, cwd=lab.path, env=lab.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, f"fleet {command} failed"
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def run_copier(lab: Lab, projects: list[Folder]) -> float:
    start_over(lab)
    started = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        done = list(pool.map(lambda project: project.run("copier", "update", "--defaults", "--quiet"), projects))
    assert not any(one.returncode for one in done), "copier update failed"
    return time.perf_counter() - started


def documents(projects: list[Folder]) -> list[str]:
    return [project.read(name) for project in projects for name in DOCUMENTS]


def measure(lab: Lab, count: int, rounds: int, with_copier: bool) -> None:
    projects = build(lab, count)
    for command in ("status", "harvest", "pull"):
        times, sizes = zip(*(run_fleet(lab, command) for _ in range(rounds)), strict=True)
        seconds = statistics.median(times)
        print(f"{count:5} projects  fleet {command:8}{seconds:7.2f} s{seconds / count * 1000:6.0f} ms each", end="")
        print(f"{max(sizes):6.0f} MB", flush=True)
    if with_copier:
        ours = documents(projects)
        theirs = statistics.median(run_copier(lab, projects) for _ in range(rounds))
        assert documents(projects) == ours, "the two tools produced different files"
        print(f"{count:5} projects  copier update {theirs:7.2f} s, {theirs / seconds:.1f} times as long as fleet pull")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--projects", type=int, nargs="+", default=[40, 400])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--copier", action="store_true", help="also time Copier, on the smallest fleet")
    chosen = parser.parse_args()
    for count in chosen.projects:
        with tempfile.TemporaryDirectory() as folder:
            measure(Lab(Path(folder)), count, chosen.rounds, chosen.copier and count == min(chosen.projects))


if __name__ == "__main__":
    main()
