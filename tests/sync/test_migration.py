"""format_1/ledger.yml is what release 0.1.0 wrote for the files beside it, less the line with the template's hash."""

from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("format_1")
EXPECTED = {  # a word of each change: its tag, reason and state
    "harbour master": ("project", "Ours", "local"),
    "Sundays": ("project", "Ours", "local"),
    "out of scope": ("project", "Ours", "local"),
    "very short": ("shared", "Plans grew", "proposed"),
    "Sign the tag": ("shared", "Forged once", "proposed"),
    "whole team": ("shared", "Some were left out", "local"),
    "Nobody": ("untagged", "", "local"),
    **dict.fromkeys(["failing test", "fixtures", "crash"], ("shared", "Bugs came back", "proposed")),
    **dict.fromkeys(["Brightside", "发货", "BERTH", "QUAY", "retries", "porter"], ("project", "Ours", "local")),
    **dict.fromkeys(["make docs", "Gone"], ("project", "Ours", "local")),
    '"Edit"': ("shared", "Always needed", "proposed"),
    **dict.fromkeys(["runner", "minutes", "jobs"], ("shared", "Jobs hung", "proposed")),
    "tide table": ("shared", "Everybody sails", "proposed"),
}


def files(name):
    return {path.name: path.read_bytes() for path in (FOLDER / name).iterdir()}


@pytest.fixture
def template(lab):
    return lab.template(files("template"))


@pytest.fixture
def project(lab, template):
    project = lab.project(template.url)
    project.commit({**files("project"), "OLD.md": None, ".wf-sync.yml": (FOLDER / "ledger.yml").read_bytes()})
    return project


def standing(project):
    changes = project.changes()
    assert len(changes) == len(EXPECTED)
    return {word: (c["tag"], c["why"], c["state"]) for word in EXPECTED for c in changes if word in c["diff"]}


def test_each_rule_gets_the_tag_reason_and_proposal_of_its_old_change(project):
    assert standing(project) == EXPECTED
    assert "format: 2" in project.read(".wf-sync.yml")
    project.write({"GUIDE.md": project.read("GUIDE.md").replace("- ", "* ")})
    assert standing(project) == EXPECTED


def test_a_pull_migrates_too_and_a_dry_run_writes_nothing(template, project):
    template.release({"GUIDE.md": template.read("template/GUIDE.md").replace("# Guide\n", "# Guide\n\nRead it.\n")})
    before = project.files()
    project.pull("--dry-run")
    assert project.files() == before
    project.pull()
    assert standing(project) == EXPECTED


def test_a_record_whose_change_is_gone_is_kept(project):
    project.replace("GUIDE.md", "- Sign the tag.\n", "")
    project.wf("status")
    assert "Forged once" in project.read(".wf-sync.yml")
    project.git("checkout", "GUIDE.md")
    assert standing(project) == EXPECTED
