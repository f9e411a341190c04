"""Leases, on a shared remote and between worktrees."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest


@pytest.fixture
def alone(lab):
    """A repository with no remote."""
    alone = lab.inside("alone")
    alone.git("init")
    alone.commit({"src/app.py": "one\n"})
    return alone


@pytest.fixture
def clones(lab, alone):
    lab.git("clone", "--bare", "alone", "remote.git")
    return [lab.clone("remote.git", name) for name in ("one", "two")]


def held(folder):
    return {claim["path"]: claim["holder"] for claim in folder.json("claims")["claims"]}


def race(folders, paths):
    """The exit status of one claim from each folder, all started together."""

    def claim(number):
        return folders[number].wf("claim", paths[number], "--as", f"racer-{number}", exit=None).returncode

    with ThreadPoolExecutor(len(folders)) as pool:
        return list(pool.map(claim, range(len(folders))))


@pytest.mark.parametrize(("shared", "rounds"), [("remote", 20), ("worktrees", 3)])
def test_sixteen_processes_race_and_exactly_one_wins(lab, alone, clones, shared, rounds):
    alone.git("worktree", "add", "../linked")
    folders = (clones if shared == "remote" else [alone, lab.inside("linked")]) * 8
    winners = {}
    for number in range(rounds):
        statuses = race(folders, [f"file-{number}"] * 16)
        assert sorted(statuses) == [0] + [1] * 15
        winners[f"file-{number}"] = f"racer-{statuses.index(0)}"
    assert held(folders[0]) == held(folders[1]) == winners


def test_a_real_forge_takes_the_ref_and_decides_the_race(lab, alone, gitea):
    owner = gitea.user()
    url = owner.signed(owner.repository("shop", alone).url)
    clones = [lab.clone(url, name) for name in ("one", "two")]
    for path in ("first", "second"):  # creating the ref, then moving it
        assert sorted(race(clones * 2, [path] * 4)) == [0, 1, 1, 1]


def test_racing_for_different_paths_loses_no_claim(clones):
    paths = [f"file-{number}" for number in range(8)]
    assert race(clones * 4, paths) == [0] * 8
    assert sorted(held(clones[0])) == paths


def test_overlapping_paths_collide_and_the_refusal_says_what_to_do(clones):
    one, two = clones
    (claim,) = one.inside("src").json("claim", "auth/", "--as", "ann", "--ttl", "1h 30m")["claims"]
    assert datetime.fromisoformat(claim["expires"]) - datetime.fromisoformat(claim["since"]) == timedelta(minutes=90)
    for path in ("src", ".", "./src/auth/a.py", "SRC\\Auth", two.path / "src/x/../auth"):
        refusal = two.wf("claim", "free.txt", path, "--as", "bob", exit=1).stdout
        assert all(part in refusal for part in ("ann", "1h 30m left", "notify", "the person decides"))
    two.wf("claim", "src/auth2", "--as", "bob")
    assert held(one) == {"src/auth": "ann", "src/auth2": "bob"}
    assert "Working here: ann, bob" in one.wf("claims").stdout
    assert one.git("status", "--short") == ""


def test_only_the_holder_renews_or_releases(clones):
    one, two = clones
    first, again = (one.json("claim", "src/a", "--as", "ann", "--ttl", ttl)["claims"][0] for ttl in ("1h", "3h"))
    assert first["since"] == again["since"] and first["expires"] < again["expires"]
    two.wf("release", "src/a", "--as", "bob", exit=1)
    assert held(two) == {"src/a": "ann"}
    for _ in range(2):
        one.wf("release", "src", "--as", "Ann")
    assert held(two) == {}


def test_an_expired_claim_is_taken_over(clones):
    one, two = clones
    one.wf("claim", "src", "--as", "ann", "--ttl", "0.1s")
    time.sleep(0.1)
    two.wf("claim", "src/app.py", "--as", "bob")
    assert held(one) == {"src/app.py": "bob"}


def test_an_unreachable_or_refusing_remote_grants_nothing(lab, clones):
    one, two = clones
    one.git("remote", "set-url", "origin", lab.path / "gone.git")
    assert "Could not reach" in one.wf("claim", "src", "--as", "ann", exit=2).stderr
    lab.git("-C", "remote.git", "config", "receive.hideRefs", "refs/wf-sync")
    assert "did not take" in two.wf("claim", "src", "--as", "bob", exit=2).stderr
    assert held(two) == {}


def test_projects_of_one_repository_share_its_claims(alone):
    alone.write({"apps/shop/context.md": "# Shop\n"})
    assert alone.inside("apps/shop").json("claim", "cart.py", "--as", "ann")["claims"][0]["path"] == "cart.py"
    assert alone.json("claim", "apps", "--as", "bob", exit=1)["claims"][0]["path"] == "apps/shop/cart.py"


@pytest.mark.parametrize("bad", [["../outside"], ["src/*.py"], ["a", "--ttl", "5"], ["a", "--ttl", "-1h"]])
def test_bad_input_is_refused(alone, bad):
    alone.wf("claim", *bad, "--as", "ann", exit=2)
    assert held(alone) == {}


@pytest.mark.parametrize(("stored", "advice"), [({"format": 2}, "Upgrade"), ({"format": 1, "claims": [1]}, "afresh")])
def test_a_newer_or_damaged_store_is_not_overwritten(alone, stored, advice):
    alone.commit({"records.json": json.dumps(stored)})
    alone.git("update-ref", "refs/wf-sync/claims", "HEAD")
    assert advice in alone.wf("claim", "src", "--as", "ann", exit=2).stderr
