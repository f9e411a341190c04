"""Set up .venv if need be, then run the demo or the tests. Needs only Python and git.

python scripts/dev.py demo
python scripts/dev.py test [PYTEST OPTIONS]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
TASKS = {"demo": ["scripts/demo.py"], "test": ["-m", "pytest", "--numprocesses", "auto"], "setup": ["-c", ""]}


def set_up():
    wanted, installed = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / "installed-from.toml"
    if not installed.is_file() or installed.read_bytes() != wanted:
        print("Installing wf-sync and its tools into .venv ...", flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "--editable", ".[dev]"], cwd=ROOT, check=True)
        installed.write_bytes(wanted)


def main():
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("wf-sync needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    set_up()
    env = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.call([PYTHON, *TASKS[sys.argv[1]], *sys.argv[2:]], cwd=ROOT, env=env)


if __name__ == "__main__":
    sys.exit(main())
