"""How often `wf-sync recall` has the right section in its top three, beside grep.

    python benchmarks/recall.py [--show]

Each question is asked of a fresh project in its own language, with every document switched on, and then of the
project in the other language. grep gets two chances: `grep -i` for the question as typed, and a search for each of
its words (Chinese: pairs of characters) with lines ranked by how many they hold. Exits 1 under 90% on the first set.
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.disk import write_file
from syncer.upstream.bundled import render_bundled
from syncer.upstream.recipe import Recipe

QUESTIONS = tomllib.loads(Path(__file__).with_name("recall_questions.toml").read_text("utf-8"))
OTHER = {"en": "zh", "zh": "en"}


def make_project(folder, language):
    recipe = Recipe("bundled", folder, data={"language": language, "gates": "true"}, operation="copy")
    for path, file in render_bundled(recipe).files.items():
        write_file(folder / path, file)


def documents(project):
    return {p.relative_to(project).as_posix(): p.read_text("utf-8").splitlines() for p in sorted(project.rglob("*.md"))}


def recall(project, question):
    command = [sys.executable, "-m", "syncer", "recall", "--json", "--limit", "3", "--", question]
    hits = json.loads(subprocess.run(command, cwd=project, capture_output=True, check=True).stdout)["hits"]
    return [(hit["path"], hit["line"]) for hit in hits]


def grep(project, patterns):
    counts = {
        (path, number): sum(pattern.lower() in line.lower() for pattern in patterns)
        for path, lines in documents(project).items()
        for number, line in enumerate(lines, 1)
    }
    return sorted(filter(counts.get, counts), key=counts.get, reverse=True)[:3]


def words(question):
    return {*re.findall(r"[A-Za-z.]{3,}", question), *re.findall(r"(?=([\u4e00-\u9fff]{2}))", question)}


def heading(project, path, line):
    """The two languages' documents match line for line, so a line's heading can be read in either."""
    return next((text for text in reversed(documents(project)[path][:line]) if text.startswith("#")), "")


def is_right(project, found, answers):
    wanted = [answer.split(": ") for answer in answers]
    return any(p.endswith(file) and title in heading(project, p, line) for p, line in found for file, title in wanted)


def score(scratch, name, questions):
    methods = {
        "recall": lambda language, ask: recall(scratch / language, ask),
        "recall, in the other language": lambda language, ask: recall(scratch / OTHER[language], ask),
        "grep for each word": lambda language, ask: grep(scratch / language, words(ask)),
        "grep for the question": lambda language, ask: grep(scratch / language, [ask]),
    }
    shares = {}
    for method, search in methods.items():
        right = 0
        for one in questions:
            found = search(one["language"], one["ask"])
            if is_right(scratch / one["language"], found, one["answers"]):
                right += 1
            elif "--show" in sys.argv and method.startswith("recall"):
                print(f"  missed: {one['ask']} {found}")
        shares[method] = right / len(questions)
        print(f"{name}: {method}: {right}/{len(questions)} ({shares[method]:.0%})")
    return shares["recall"]


def main():
    with TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        for language in OTHER:
            make_project(Path(scratch, language), language)
        shares = {name: score(Path(scratch), name, questions) for name, questions in QUESTIONS.items()}
    return int(shares["first"] < 0.9)


if __name__ == "__main__":
    sys.exit(main())
