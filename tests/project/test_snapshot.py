"""Whose edit it is, after a migration, on disks that keep times to one or two seconds."""

import time

import pytest
from kit import CONFIG, GUIDE, NEWER, add_after

OURS = add_after(GUIDE, "one sentence.", "- Ping the harbour master.")
# Runs the real command line, with the times of the files under one folder rounded as HFS+, ext3 and FAT round them.
COARSE = """\
import math, os
from syncer.cli.main import main
def coarse(real):
    def stat(path, **options):
        found = real(path, **options)
        if not str(path).startswith({folder!r}):
            return found
        times = {{}}
        for name in ("st_atime", "st_mtime", "st_ctime"):
            seconds = math.{way}(getattr(found, name) / {tick}) * {tick}
            times |= {{name: float(seconds), name + "_ns": seconds * 10**9}}
        return os.stat_result(tuple(found), times)
    return stat
os.stat, os.lstat = coarse(os.stat), coarse(os.lstat)
main()
"""


def pull(project, folder, way, tick):
    return project.run("python", "-c", COARSE.format(folder=str(folder), way=way, tick=tick), "pull", "--trust")


def release_with_migration(template, command):
    stage = "when: \"{{ _stage == 'before' }}\""
    template.write({"copier.yml": f"{CONFIG}_migrations:\n- {{version: v2.0.0, command: '{command}', {stage}}}\n"})
    template.release({"GUIDE.md": NEWER})


def killed_once(lab):
    return f"test -e {lab.path}/killed || {{ echo > {lab.path}/killed; kill -9 $PPID; }}"


@pytest.mark.parametrize(("disk", "way", "ending"), [("project", "ceil", "true"), ("home", "floor", "false")])
def test_a_migration_that_ends_is_taken_back_whatever_the_times_say(lab, template, project, disk, way, ending):
    release_with_migration(template, f"echo ran > log; {ending}")
    before = project.files()
    assert pull(project, lab.path / disk, way, 3600).returncode == (0 if ending == "true" else 2)
    if ending == "true":
        project.wf("undo")
    assert project.files() == before


@pytest.mark.parametrize(("way", "tick"), [("floor", 1), ("floor", 2), ("ceil", 2)])
def test_an_edit_just_after_a_kill_stays_and_what_may_be_the_migrations_is_named(lab, template, project, way, tick):
    project.write({"own.txt": "uncommitted\n"})
    release_with_migration(template, f"echo migrated > own.txt; {killed_once(lab)}")
    assert pull(project, lab.path, way, tick).returncode == -9
    project.write({"GUIDE.md": OURS})

    done = pull(project, lab.path, way, tick)

    assert done.returncode == 0 and "harbour master" in project.read("GUIDE.md")
    assert "GUIDE.md, own.txt" in done.stdout + done.stderr
    assert [path.read_text() for path in lab.home.path.rglob("own.txt*")] == ["uncommitted\n"]


def test_a_file_that_was_renamed_after_a_kill_stays(lab, template, project):
    project.write({"draft.txt": "mine\n"})
    release_with_migration(template, killed_once(lab))
    project.wf("pull", "--trust", exit=-9)
    time.sleep(0.3)
    (project.path / "draft.txt").rename(project.path / "final.txt")
    project.pull("--trust")
    assert project.read("final.txt") == "mine\n"
