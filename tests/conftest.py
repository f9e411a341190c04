import os
import tempfile

import pytest
from gitea import gitea  # noqa: F401  (a fixture)
from hypothesis import HealthCheck, settings
from kit import GUIDE, Lab

# `--hypothesis-profile fuzz` searches at random and for much longer.
settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.register_profile("fuzz", max_examples=50_000, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _no_real_home():
    """Even code that a test calls directly never sees the developer's home."""
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("XDG_", "GIT_"))]:
            patch.delenv(name)
        patch.setenv("HOME", home)
        patch.setenv("USERPROFILE", home)
        yield


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def template(lab):
    return lab.template({"GUIDE.md": GUIDE})


@pytest.fixture
def project(lab, template):
    return lab.project(template.url)
