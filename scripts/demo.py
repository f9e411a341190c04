"""Play the whole loop with the `wf-sync` and `copier` on PATH, in a temporary folder with a home of its own."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

GENERAL = "- Before you end a session, write the next step into context.md."
PRIVATE = "- Deploy the shop on Tuesdays only."
ANCHOR = "- Put anything that matters in a file"


class Stage:
    def __init__(self, root):
        self.root = root
        (root / ".gitconfig").write_text("[user]\nname = Demo\nemail = demo@example.invalid\n")
        own = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_"))}
        folders = {f"XDG_{kind}_HOME": str(root / f".{kind.lower()}") for kind in ("CACHE", "CONFIG", "STATE")}
        self.env = own | folders | {"HOME": str(root), "USERPROFILE": str(root)}

    def run(self, folder, *command, quiet=False):
        if not quiet:
            print(f"\n{folder} $ {shlex.join(command)}", flush=True)
        options = {"cwd": self.root / folder, "env": self.env, "stdout": subprocess.PIPE if quiet else None}
        return subprocess.run([shutil.which(command[0]), *command[1:]], check=True, **options).stdout

    def change(self, text):
        changes = json.loads(self.run("shop", "wf-sync", "diff", "--json", quiet=True))["changes"]
        return next(change["id"] for change in changes if text in change["diff"])

    def rules(self, project):
        return (self.root / project / "CLAUDE.md").read_text("utf-8")


def say(text):
    print(f"\n\n=== {text}", flush=True)


def play(stage):
    say("A template of your own, and two projects made from it")
    stage.run(".", "wf-sync", "template", "new", "rules")
    stage.run("rules", "wf-sync", "template", "release", "--combinations", "2")
    for project in ("shop", "blog"):
        stage.run(".", "copier", "copy", "--defaults", "--quiet", str(stage.root / "rules"), project)

    say("The shop learns a general rule and a private one")
    edited = stage.rules("shop").replace(ANCHOR, f"{GENERAL}\n{PRIVATE}\n{ANCHOR}")
    (stage.root / "shop/CLAUDE.md").write_bytes(edited.encode())
    stage.run("shop", "wf-sync", "status")
    stage.run("shop", "wf-sync", "tag", "shared", stage.change(GENERAL), "--why", "A session ended mid-task")
    stage.run("shop", "wf-sync", "tag", "project", stage.change(PRIVATE))
    stage.run("shop", "wf-sync", "backflow", "--yes")

    say("The template's maintainer merges the proposal and releases it")
    branch = stage.run("rules", "git", "branch", "--list", "wf-sync/*", quiet=True).decode().strip()
    stage.run("rules", "git", "merge", "--quiet", branch)
    stage.run("rules", "wf-sync", "template", "release", "--combinations", "2")

    say("Both projects pull")
    for project in ("blog", "shop"):
        stage.run(project, "wf-sync", "pull")
    stage.run("shop", "wf-sync", "status")

    counts = {name: [stage.rules(name).count(rule) for rule in (GENERAL, PRIVATE)] for name in ("shop", "blog")}
    for name, (general, private) in counts.items():
        print(f"\n{name}/CLAUDE.md has the general rule {general} time(s), the private one {private} time(s).", end="")
    print()
    return counts == {"shop": [1, 1], "blog": [1, 0]}


if __name__ == "__main__":
    with TemporaryDirectory(prefix="wf-sync-demo-", ignore_cleanup_errors=True) as folder:
        sys.exit(0 if play(Stage(Path(folder).resolve())) else "The loop did not end as it should.")
