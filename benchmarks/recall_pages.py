"""How much 5,000 pages in the template slow the prompt hook down.

python benchmarks/recall_pages.py
"""

import json
import random
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

REPOSITORY = Path(__file__).parent.parent
sys.path.insert(0, str(REPOSITORY / "tests"))

from kit import Lab  # noqa: E402

PAGES = 5000
PROMPT = "the installer hangs behind our proxy: ETIMEDOUT while fetching manifest"
WANTED = "# Builds hang behind a proxy\n\nThe installer prints ETIMEDOUT while fetching manifest.\n\nUse one socket.\n"


def made_up_pages():
    """A title and four paragraphs each, in the words of our own manual."""
    words = " ".join(page.read_text("utf-8") for page in sorted(REPOSITORY.glob("docs/*.md"))).split()
    words, choose = [word for word in words if word.isalpha()], random.Random(0).choices
    for number in range(PAGES):
        parts = [" ".join(choose(words, k=length)) for length in (6, 50, 50, 50, 50)]
        yield f"lessons/{number}.md", "# " + "\n\n".join(parts) + "\n"


def seconds(project, *arguments):
    started = time.perf_counter()
    said = project.run("wf-sync", *arguments, stdin=json.dumps({"prompt": PROMPT})).stdout
    assert "one socket" in said
    return time.perf_counter() - started


def main():
    with TemporaryDirectory() as scratch:
        lab, projects = Lab(Path(scratch)), {}
        for name, pages in (("one page", {}), (f"{PAGES} pages", dict(made_up_pages()))):
            template = lab.our_template(f"template {name}")
            template.write({"lessons/proxy.md": WANTED, **pages})
            template.release()
            projects[name] = lab.project(template.url, name)
            print(f"{name}: the first search takes {seconds(projects[name], 'recall', PROMPT):.1f} s")
        rounds = [[seconds(project, "hook", "prompt") for project in projects.values()] for _ in range(15)]
        few, many = map(statistics.median, zip(*rounds, strict=True))
        print(f"hook prompt: {few:.2f} s with one page, {many:.2f} s with {PAGES}: {many / few:.1f}x")


if __name__ == "__main__":
    main()
