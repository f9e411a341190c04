"""The worker processes, under callers and in folders that are not ours to choose."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from kit import CONFIG, GUIDE, NEWER, eventually

FROM_A_THREAD = """\
import multiprocessing, threading
from syncer.cli.main import run
multiprocessing.set_start_method("spawn")
thread = threading.Thread(target=run, args=[["fleet", "pull", "project"]])
thread.start()
thread.join()
"""
# A shell's background job starts with Ctrl-C ignored.
IN_THE_FOREGROUND = """\
import signal
from syncer.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


def test_a_fleet_runs_off_the_main_thread_of_a_script_that_has_no_main_guard(lab, template, project):
    template.release({"GUIDE.md": NEWER})
    lab.write({"script.py": FROM_A_THREAD})
    done = lab.run("python", "script.py")
    assert project.read("GUIDE.md") == NEWER and not done.stderr


@pytest.mark.parametrize("module", ["signal", "pickle", "syncer"])
def test_a_worker_imports_nothing_from_the_current_folder(project, module):
    project.write({f"{module}.py": "open('imported', 'w')\n"})
    done = project.run(Path(sys.executable).with_name("wf-sync"), "fleet", "status", ".")
    assert done.returncode == 0 and "imported" not in project.files()


def test_ctrl_c_takes_the_running_pull_back_and_starts_no_other(lab, template):
    for name in ("a", "b"):
        lab.project(template.url, f"fleet/{name}")
    migration = f"echo half > GUIDE.md; echo > {lab.path}/started; sleep 60"
    template.write({"copier.yml": f"{CONFIG}_migrations: ['{migration}']\n"})
    template.release({"GUIDE.md": NEWER})
    argv = [sys.executable, "-c", IN_THE_FOREGROUND, "fleet", "pull", "fleet", "--trust", "--jobs", "1"]
    options = {"cwd": lab.path, "env": lab.env, "stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(argv, start_new_session=True, **options) as run:
        eventually((lab.path / "started").exists)
        os.killpg(run.pid, signal.SIGINT)
        said = run.stderr.read()
    assert run.returncode == 2 and "Interrupted" in said and "Traceback" not in said
    assert [lab.read(f"fleet/{name}/GUIDE.md") for name in ("a", "b")] == [GUIDE, GUIDE]


def test_what_one_projects_task_does_to_the_checkout_reaches_no_other_project(lab, template):
    projects = [lab.project(template.url, f"fleet/{name}") for name in ("a", "b")]
    task = "echo - Left over. >> {{ _copier_conf.src_path }}/template/GUIDE.md"
    template.write({"copier.yml": f"{CONFIG}_tasks: ['{task}']\n"})
    template.release({"GUIDE.md": NEWER})
    lab.wf("fleet", "pull", "fleet", "--trust", "--jobs", "1")
    assert projects[0].read("GUIDE.md") == projects[1].read("GUIDE.md")
