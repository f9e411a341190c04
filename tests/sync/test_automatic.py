"""The person's setting, by the template's address."""

import pytest

from syncer.sync.automatic import is_automatic, set_automatic

ADDRESS = "https://github.com/team/rules.git"


@pytest.fixture(autouse=True)
def _own_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.chdir(tmp_path)


def test_it_holds_for_each_spelling_of_one_address_and_keeps_no_token(tmp_path):
    assert not is_automatic(ADDRESS)
    set_automatic(ADDRESS.replace("//", "//me:" + "hunter2@"), True)
    assert all(map(is_automatic, (ADDRESS, "gh:team/rules", f"git+{ADDRESS}")))
    assert [path.read_text() for path in tmp_path.rglob("automatic/*")] == ["https://github.com/team/rules\n"]
    set_automatic("gh:team/rules", False)
    assert not is_automatic(ADDRESS)


@pytest.mark.parametrize("start", ["http://", "https://other.invalid#@", "https://other.invalid?@", "https://x."])
def test_it_does_not_hold_for_an_address_that_only_looks_alike(start):
    set_automatic(ADDRESS, True)
    assert not is_automatic(ADDRESS.replace("https://", start))


def test_a_folder_is_known_by_its_whole_path(tmp_path):
    set_automatic("rules", True)
    assert is_automatic(str(tmp_path / "rules")) and is_automatic((tmp_path / "rules").as_uri())
    assert not is_automatic("rules")
