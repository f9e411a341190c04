"""Time every command beside Copier, in one run, on a small project and on larger ones.

    python benchmarks/commands.py [--sizes small tenth large] [--rounds 3] [--seed 1] [--only NAME...]

Each figure is a median. Ratios are Copier's time over ours: `copier update` for commands that render or write,
`copier --version` for quick ones. Copier runs right after each command, since a shared machine's speed drifts. Memory
is the command's peak. Needs Linux or macOS.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

from cases import cases
from scene import SIZES, Scene


def copier_seconds(scene, peer):
    if peer == "version":
        return scene.timed("copier", "--version")[0]
    scene.reset()
    if peer == "idle update":
        scene.timed("copier", "update", "--defaults", "--quiet")
        scene.project.commit()
    return scene.timed("copier", "update", "--defaults", "--quiet")[0]


def measure(scene, rounds, slow_rounds, only):
    for name, peer, before, arguments in cases(scene):
        if not only or name in only:
            stdin = arguments.pop() if arguments[0] == "hook" else ""
            runs = []
            for _ in range(rounds if peer == "version" else slow_rounds):
                before()
                seconds, megabytes = scene.timed("wf-sync", *arguments, stdin=stdin)
                runs.append((seconds, megabytes, copier_seconds(scene, peer) / seconds))
            seconds, megabytes, ratio = map(statistics.median, zip(*runs, strict=True))
            print(f"  {name:28}{seconds:7.2f} s{megabytes:5.0f} MB{ratio:7.1f}x {peer}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--rounds", type=int, default=3, help="on the large project, one beside `copier update`")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    chosen = parser.parse_args()
    for name in chosen.sizes:
        print(f"{name}: {SIZES[name]}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            scene = Scene(Path(folder).resolve(), SIZES[name], random.Random(chosen.seed))
            measure(scene, chosen.rounds, 1 if name == "large" else chosen.rounds, chosen.only)


if __name__ == "__main__":
    main()
