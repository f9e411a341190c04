"""Time `share --publish` beside `copier update`, in one run.

    python benchmarks/share.py [--rounds 7]

Each round publishes one rule from one project, and Copier then updates another project to that release. The templates
are the bundled one and one of 20 files, each in a bare repository on this machine. Figures are medians.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from kit import GUIDE, Lab


def timed(project, *command):
    """Seconds on the clock, and of processor time."""
    clock, processor = time.perf_counter(), sum(os.times()[2:4])
    project.run(*command).check_returncode()
    spent = time.perf_counter() - clock, sum(os.times()[2:4]) - processor
    project.commit()
    return spent


def race(lab, name, template, rounds):
    sender, reader = (lab.project(template.url, f"{name}-{role}") for role in ("sender", "reader"))
    ours, copiers = [], []
    for number in range(rounds):
        rule = f"Check step {number} before you hand work over."
        ours.append(timed(sender, "wf-sync", "share", "-m", rule, "--publish", "--yes"))
        copiers.append(timed(reader, "copier", "update", "--defaults", "--quiet"))
        assert rule in reader.read("CLAUDE.md")
    for index, measure in enumerate(("clock", "processor")):
        share, update = (statistics.median(one[index] for one in side) for side in (ours, copiers))
        print(f"{name:8} {measure:9}  share {share:.2f} s  copier update {update:.2f} s  {update / share:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder).resolve())
        files = {f"docs/d{number}.md.jinja": GUIDE * 8 for number in range(19)} | {"CLAUDE.md.jinja": GUIDE}
        race(lab, "bundled", lab.our_template("bundled"), rounds)
        race(lab, "small", lab.template(files, name="small"), rounds)


if __name__ == "__main__":
    main()
