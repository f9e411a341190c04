"""On a disk whose clock ticks every two seconds, an edit of the same size within one tick is still seen."""

import time

import pytest
from kit import GUIDE, add_after, eventually

COARSE_DISK = """
import os

def coarse(exact):
    def stat(*arguments, **options):
        fields, named = exact(*arguments, **options).__reduce__()[1]
        for name in ("st_mtime", "st_ctime"):
            named[name] = named[name] // 2 * 2
            named[f"{name}_ns"] = int(named[name]) * 10**9
        return os.stat_result(fields, named)
    return stat

os.stat, os.lstat = coarse(os.stat), coarse(os.lstat)
"""
BEFORE = add_after(
    GUIDE, "a push.", "- Quarantine every flaky walrus at rest in /xxxx/bob/pool.", "- Then write it down."
)
AFTER = BEFORE.replace("walrus at rest in /xxxx/bob", "badger to comb in /home/ada").replace(".\n- Then", ". - Then")


@pytest.mark.parametrize(
    ("command", "new"),
    [("recall badger", "flaky"), ("hook prompt", "flaky"), ("hook start", "1 untagged"), ("check", "absolute-path")],
)
def test_the_second_edit_is_seen(lab, project, command, new):
    def said():
        on_coarse_disk = project.with_env(PYTHONPATH=str(lab.path / "disk"))
        return on_coarse_disk.run("wf-sync", *command.split(), stdin='{"prompt": "which badger does ada comb?"}').stdout

    lab.write({"disk/sitecustomize.py": COARSE_DISK})
    project.wf("status")
    time.sleep(2.05 - time.time() % 2)  # to the start of a tick
    project.write({"GUIDE.md": BEFORE})
    assert new not in said()
    project.write({"GUIDE.md": AFTER})
    assert len(BEFORE) == len(AFTER) and new in eventually(said)
