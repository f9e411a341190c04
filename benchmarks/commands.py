"""Time every command beside Copier, in one run, on a small project and on larger ones.

    python benchmarks/commands.py [--sizes small tenth large] [--rounds 3] [--seed 1] [--only NAME...]

Each figure is a median. Ratios are Copier's time over ours: `copier update` for commands that render or write,
`copier --version` for quick ones. Memory is the command's peak. Needs Linux or macOS.
"""

import argparse
import random
import statistics
import tempfile
from pathlib import Path

from cases import cases
from scene import SIZES, Scene


def copier_times(scene, rounds):
    def update(again):
        scene.reset()
        if again:
            scene.timed("copier", "update", "--defaults", "--quiet")
            scene.project.commit()
        return scene.timed("copier", "update", "--defaults", "--quiet")[0]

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
            print(f"  {name:28}{seconds:7.2f} s{megabytes:5.0f} MB{copier[peer] / seconds:7.1f}x {peer}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--rounds", type=int, default=3, help="the large project gets one")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    chosen = parser.parse_args()
    for name in chosen.sizes:
        print(f"{name}: {SIZES[name]}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            scene = Scene(Path(folder).resolve(), SIZES[name], random.Random(chosen.seed))
            measure(scene, 1 if name == "large" else chosen.rounds, chosen.only)


if __name__ == "__main__":
    main()
