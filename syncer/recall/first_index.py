"""While a project's first search renders its template, a second process indexes its files."""

import gc
import math
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from syncer.disk import own_python
from syncer.project.root import answers_files
from syncer.recall.index import index_file, using_index
from syncer.recall.project_files import ProjectFiles


@contextmanager
def indexing_meanwhile(root: Path) -> Iterator[None]:
    """It only gives the search a start: whatever it leaves undone, the search then does."""
    if index_file(root).exists() or not answers_files(root):
        yield
        return
    silent = subprocess.DEVNULL
    with subprocess.Popen([*own_python(), "-m", __name__, root], stdin=silent, stdout=silent, stderr=silent):
        yield


if __name__ == "__main__":
    gc.set_threshold(1_000_000)  # as in the command itself
    files = ProjectFiles(Path(sys.argv[1]), documents=())
    using_index(files.root, lambda index: index.update(files, math.inf), patience=0)
