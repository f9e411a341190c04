"""Play `init`, `share --publish` and the next session in another project, in a temporary folder with its own home.

It uses the `wf-sync` on PATH. `--svg docs/screen.svg` also saves the screen, which needs a POSIX terminal.
"""

import argparse
import io
import os
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

RULE = "Run the formatter before you hand work over."
OWN_RULES = {"shop": "Deploy on Tuesdays only.", "blog": "Write in British English."}
COLUMNS = 100


class Stage:
    def __init__(self, root, *, in_colour):
        self.root, self.in_colour, self.screen = root, in_colour, []
        settings = "[user]\nname = Demo\nemail = demo@example.invalid\n[init]\ndefaultBranch = main\n"
        (root / ".gitconfig").write_text(settings)
        own = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "XDG_"))}
        folders = {f"XDG_{kind}_HOME": str(root / f".{kind.lower()}") for kind in ("CACHE", "CONFIG", "STATE")}
        self.env = own | folders | {"HOME": str(root), "USERPROFILE": str(root), "COLUMNS": str(COLUMNS)}

    def show(self, text, style=""):
        text = text.replace(str(self.root), "~")
        self.screen.append(f"\x1b[{style}m{text}\x1b[0m" if style else text)
        print(text, flush=True)

    def run(self, folder, *command):
        """What it prints."""
        arguments = [shutil.which(command[0]), *command[1:]]
        options = {"cwd": self.root / folder, "env": self.env, "stdin": subprocess.DEVNULL}
        if self.in_colour:
            return on_terminal(arguments, options)
        return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout

    def type(self, folder, *command):
        self.show(f"{Path('~', folder).as_posix()} $ {shlex.join(command)}", "1")
        self.show(self.run(folder, *command))

    def rules(self, project):
        return (self.root / "code" / project / "CLAUDE.md").read_text("utf-8")


def on_terminal(arguments, options):
    reader, writer = os.openpty()
    said = b""
    with subprocess.Popen(arguments, stdout=writer, **options) as process, open(reader, "rb", buffering=0) as stream:
        os.close(writer)
        with suppress(OSError):  # how Linux says that the other end is closed
            while chunk := stream.read(4096):
                said += chunk
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return said.decode().replace("\r\n", "\n")


def next_session(stage, folder):
    """What the hooks tell the agent. On a slow machine, the start is too early and a prompt brings it."""
    said = stage.run(folder, "wf-sync", "hook", "start")
    for _ in range(60):
        if RULE in said:
            break
        time.sleep(0.5)
        said += stage.run(folder, "wf-sync", "hook", "prompt")
    return said


def play(stage):
    for name, rule in OWN_RULES.items():
        (stage.root / "code" / name).mkdir(parents=True)
        (stage.root / "code" / name / "CLAUDE.md").write_bytes(f"# {name}\n\n- {rule}\n".encode())
        stage.run(f"code/{name}", "git", "init", "--quiet")

    stage.type(".", "wf-sync", "init", "rules", "code")
    stage.type("code/shop", "wf-sync", "share", "-m", RULE, "--why", "Reviews went on style", "--publish", "--yes")
    stage.show("# The next session in ~/code/blog starts, and its agent is told:", "1")
    stage.show(next_session(stage, "code/blog"))

    counts = {name: [stage.rules(name).count(rule) for rule in (RULE, *OWN_RULES.values())] for name in OWN_RULES}
    return counts == {"shop": [1, 1, 0], "blog": [1, 0, 1]}


def save_screen(screen, path):
    from rich.console import Console
    from rich.text import Text

    console = Console(record=True, width=COLUMNS, file=io.StringIO())
    console.print(Text.from_ansi("\n".join(screen).rstrip()))
    drawn = console.export_svg(title="wf-sync", unique_id="screen")
    start, end = drawn.index("<!-- Generated"), drawn.index("<style>")
    fonts = slice(drawn.index("@font-face"), drawn.index(".screen-matrix"))  # a viewer would fetch them from the web
    path.write_text(drawn[:start] + drawn[end : fonts.start] + drawn[fonts.stop :], "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--svg", type=Path, metavar="FILE")
    picture = parser.parse_args().svg
    with TemporaryDirectory(prefix="wf-sync-demo-", ignore_cleanup_errors=True) as folder:
        stage = Stage(Path(folder).resolve(), in_colour=bool(picture))
        if not play(stage):
            sys.exit("The rule did not reach both projects once, with each keeping its own.")
    if picture:
        save_screen(stage.screen, picture)
