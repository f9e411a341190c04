"""A real Gitea on loopback, shared by the whole test session."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

PASSWORD = "correct-" + "horse-42"
SETTINGS = """\
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
LOCAL_ROOT_URL = {url}/
USE_SUB_URL_PATH = true
DISABLE_SSH = true
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


def _call(url, auth, method, path, body=None):
    import httpx

    return httpx.request(method, f"{url}/api/v1{path}", json=body, auth=auth, timeout=60, trust_env=False)


def _answer(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response.json() if response.content else None


def _eventually(attempt):
    """Gitea starts, and digests pushes, in the background."""
    for _ in range(600):
        if result := attempt():
            return result
        time.sleep(0.1)
    raise AssertionError("Gitea did not get there")


@dataclass
class User:
    site: str
    name: str
    token: str

    @property
    def env(self):
        """All that this user sets: `project.with_env(**user.env)`."""
        return {"GITEA_SERVER_TOKEN": self.token}

    def api(self, method, path, body=None):
        return _answer(_call(self.site, (self.name, PASSWORD), method, path, body))

    def signed(self, url):
        """The address with this user's token in it, for a test's own pushes and clones."""
        return url.replace("://", f"://{self.name}:{self.token}@")

    def repository(self, name, source=None, private=False):
        """A new repository. `source` is a kit Folder whose branches and tags are pushed to it."""
        self.api("POST", "/user/repos", {"name": name, "private": private, "default_branch": "main"})
        made = Repository(self, f"{self.name}/{name}")
        if source:
            made.push(source, "refs/heads/*:refs/heads/*", "--tags")
            _eventually(lambda: not made.api("GET", "")["empty"])
        return made


@dataclass
class Repository:
    owner: User
    path: str

    @property
    def url(self):
        return f"{self.owner.site}/{self.path}.git"

    def api(self, method, path, body=None):
        return self.owner.api(method, f"/repos/{self.path}{path}", body)

    def push(self, source, *refs):
        source.git("push", self.owner.signed(self.url), *refs)

    def admit(self, user):
        """Let another user push."""
        self.api("PUT", f"/collaborators/{user.name}", {"permission": "write"})

    def requests(self, state="open"):
        """Gitea's own records: `number`, `title`, `body`, `draft`, `html_url`, `head`..."""
        return self.api("GET", f"/pulls?state={state}&limit=50")

    def merge(self, number, style="squash"):
        route, auth = f"/repos/{self.path}/pulls/{number}/merge", (self.owner.name, PASSWORD)

        def merged():
            response = _call(self.owner.site, auth, "POST", route, {"Do": style})
            return "try again later" not in response.text and not _answer(response)

        _eventually(merged)

    def close(self, number):
        self.api("PATCH", f"/pulls/{number}", {"state": "closed"})


class Gitea:
    def __init__(self, url):
        self.url = url
        self._numbers = itertools.count(1)

    def user(self, scopes=("write:repository",)):
        """A new user, whose token has the least that wf-sync needs."""
        name = f"user{next(self._numbers)}"
        account = {"username": name, "email": f"{name}@example.invalid", "password": PASSWORD}
        _answer(
            _call(self.url, ("keeper", PASSWORD), "POST", "/admin/users", account | {"must_change_password": False})
        )
        user = User(self.url, name, "")
        user.token = user.api("POST", f"/users/{name}/tokens", {"name": "tests", "scopes": list(scopes)})["sha1"]
        return user


def _binary():
    named = os.environ.get("WF_SYNC_TEST_GITEA")
    if found := shutil.which(named or "gitea"):
        return found
    if named:
        pytest.fail(f"WF_SYNC_TEST_GITEA is {named}, which is not a program.")
    pytest.skip("No Gitea: put `gitea` on PATH or set WF_SYNC_TEST_GITEA to run the tests against a real forge.")


def _unprivileged(folder):
    """Gitea refuses to run as root. Returns the user's name and the options that start a program as that user."""
    if os.name != "posix" or os.geteuid():
        return "tester", {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    for path in (folder, *folder.rglob("*")):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return nobody.pw_name, {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def running_gitea(sub_path=""):
    import httpx

    binary = _binary()
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"http://127.0.0.1:{port}{sub_path}"
    with tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "app.ini").write_text(SETTINGS.format(port=port, url=url))
        user, identity = _unprivileged(folder)
        env = {"PATH": os.pathsep.join([os.defpath, os.environ["PATH"]]), "HOME": name, "USER": user}
        options = {"cwd": folder, "env": env | {"GITEA_WORK_DIR": name}, **identity}
        command = [binary, "--config", str(folder / "app.ini")]
        admin = f"admin user create --admin --username keeper --password {PASSWORD} --email keeper@example.invalid"
        for step in ("migrate", f"{admin} --must-change-password=false"):
            done = subprocess.run([*command, *step.split()], capture_output=True, text=True, check=False, **options)
            assert done.returncode == 0, done.stdout + done.stderr

        def answers():
            assert server.poll() is None, (folder / "log.txt").read_text()
            with suppress(httpx.TransportError):
                return _call(url, None, "GET", "/version").is_success

        with (
            (folder / "log.txt").open("wb") as log,
            subprocess.Popen([*command, "web"], stdout=log, stderr=log, **options) as server,
        ):
            try:
                _eventually(answers)
                yield Gitea(url)
            finally:
                server.kill()


@pytest.fixture(scope="session")
def gitea():
    with running_gitea() as server:
        yield server
