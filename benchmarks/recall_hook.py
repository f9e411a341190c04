"""How often the prompt hook speaks when it should, and when it should not.

    python benchmarks/recall_hook.py [CLONES] [--show]

Corrections are always measured. For passages, CLONES is a folder with a clone of each repository that
recall_prompts.toml names, called as on GitHub. A hit is right if it is in the section that the prompt was written for.
`--show` lists the mistakes among the prompts that were tuned on, and never among the others.
"""

import os
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from syncer.formats.markdown import rules
from syncer.hooks.corrections import is_correction
from syncer.recall import search
from syncer.recall.prompts import bearing_on

HALVES = ("tuned", "not tuned")
results = defaultdict(list)


def prompts(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


def count(measure, number, prompt, *, happened, wanted):
    results[measure, HALVES[number % 2]].append(happened)
    if "--show" in sys.argv and happened != wanted and number % 2 == 0:
        print(f"  {measure}: {happened}: {prompt}")


def copy_documents(clone, commit, folder):
    archive = subprocess.run(["git", "-C", clone, "archive", commit, "*.md"], capture_output=True, check=True).stdout
    folder.mkdir(parents=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def section(folder, path, line):
    """Its heading and text. A copy of the section in another file is the same section."""
    text = (folder / path).read_text("utf-8")
    starts = [rule.start for rule in rules(text, path) if rule.kind == "heading"]
    start = max((at for at in starts if at < line), default=0)
    return text.split("\n")[start : min((at for at in starts if at >= line), default=None)]


def is_right(folder, hits, answer):
    path, line = answer.split(":")
    return section(folder, path, int(line)) in [section(folder, hit.path, hit.line) for hit in hits]


def measure_passages(clones, scratch):
    for name, project in prompts("recall_prompts.toml").items():
        folder = scratch / name
        copy_documents(clones / folder.name, project["commit"], folder)
        search.prepare(folder)
        for number, (answer, prompt) in enumerate(project["answered"]):
            found, quoted = search.recall(folder, prompt, 3).hits, bearing_on(folder, prompt)
            count(
                "recall has it in its top three", number, prompt, happened=is_right(folder, found, answer), wanted=True
            )
            count("the hook quotes it", number, prompt, happened=is_right(folder, quoted, answer), wanted=True)
        for number, prompt in enumerate(project["ordinary"]):
            spoke = bool(bearing_on(folder, prompt))
            count("the hook quotes on an ordinary prompt", number, prompt, happened=spoke, wanted=False)


def measure_corrections():
    for number, languages in enumerate(prompts("recall_corrections.toml").values()):
        for language, kinds in languages.items():
            for kind, text in ((kind, text) for kind, texts in kinds.items() for text in texts):
                measure = f"taken for a correction ({language} {kind})"
                count(measure, number, text, happened=is_correction(text), wanted=kind == "corrections")


def main():
    measure_corrections()
    for clones in (Path(word) for word in sys.argv[1:] if word != "--show"):
        with TemporaryDirectory() as scratch:
            os.environ.update(HOME=scratch, XDG_CACHE_HOME=scratch)
            measure_passages(clones, Path(scratch).resolve())
    for (measure, half), outcomes in sorted(results.items()):
        print(f"{measure}, {half}: {sum(outcomes)}/{len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})")


if __name__ == "__main__":
    main()
