import os
import shutil
import sys

from kit import REPOSITORY


def test_a_release_does_not_read_the_entries_of_another_whose_files_have_the_same_times(lab):
    package = shutil.copytree(REPOSITORY / "syncer", lab.path / "syncer", ignore=shutil.ignore_patterns("__pycache__"))

    def remembered(value):
        for source in package.rglob("*.py"):
            os.utime(source, (1, 1))
        script = f"from syncer import cache; print(cache.remember('kind', 'key', lambda: {value!r}))"
        return lab.run(sys.executable, "-c", script).stdout.strip()

    assert [remembered("old"), remembered("again")] == ["old", "old"]
    lab.write({"syncer/limits.py": lab.read("syncer/limits.py") + "MORE = 1\n"})
    assert remembered("new") == "new"
