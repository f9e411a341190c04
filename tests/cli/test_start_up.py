"""A quick command imports only what it uses."""

import pytest

SLOW = {"copier", "jinja2", "rich", "httpx"}


@pytest.mark.parametrize(
    "command", ["--help", "share --help", "backflow --help", "template --help", "claims", "status", "diff", "pull"]
)
def test_no_slow_library_is_loaded(project, command):
    project.wf("pull")
    done = project.run("python", "-X", "importtime", "-m", "syncer", *command.split())
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "click" in loaded and not loaded & SLOW
