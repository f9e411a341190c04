"""Updates that cannot be applied, files that git ignores, and rules that moved behind an import."""

import pytest
from kit import CLASHING, GUIDE, NEWER, REWORDED, add_after

MINE = "- Ring the bell."
OURS, BOTH = (add_after(text, "riskiest step.", MINE) for text in (GUIDE, NEWER))
NEWEST = add_after(NEWER, "before a push.", "- Quote the failing test.")


@pytest.fixture
def stuck(template, project):
    project.commit({"GUIDE.md": OURS.encode("utf-16")})
    template.release({"GUIDE.md": NEWER})
    assert project.pull(exit=1) == {"GUIDE.md": "kept"}
    return project


def test_an_update_waits_on_every_machine_until_it_can_be_merged(lab, template, stuck):
    assert stuck.json("status")["waiting"] == ["GUIDE.md"] and "--take GUIDE.md" in stuck.wf("status").stdout
    template.release({"GUIDE.md": NEWEST})
    stuck.pull(exit=1)
    stuck.commit({"GUIDE.md": OURS})
    laptop = lab.clone(stuck.path, "laptop")
    laptop.pull()
    assert laptop.read("GUIDE.md") == add_after(NEWEST, "riskiest step.", MINE)
    assert laptop.json("status")["waiting"] == []


def test_keep_makes_a_file_the_projects_own_until_it_is_taken(template, stuck):
    stuck.pull("--keep", "GUIDE.md")
    template.release({"GUIDE.md": NEWEST})
    assert stuck.pull() == {"GUIDE.md": "kept"} and stuck.changes() == []
    stuck.pull("--take", "GUIDE.md")
    assert stuck.read("GUIDE.md") == NEWEST and "own:" not in stuck.read(".wf-sync.yml")
    stuck.wf("undo")
    assert stuck.files()["GUIDE.md"] == OURS.encode("utf-16")


def test_take_brings_back_a_deleted_file_and_names_a_wrong_one(project):
    project.commit({"GUIDE.md": None})
    assert project.inside("docs").pull("--take", "../GUIDE.md") == {"GUIDE.md": "restored"}
    assert project.read("GUIDE.md") == GUIDE and "no file" in project.wf("pull", "--take", "NOPE.md", exit=2).stderr


def test_a_new_file_waits_while_something_is_in_its_way(template, project):
    project.write({"docs": "a file\n"})
    template.release({"docs/NEW.md": "New.\n"})
    project.pull(exit=1)
    project.write({"docs": None})
    assert project.pull() == {"docs/NEW.md": "added"}


@pytest.fixture
def machines(lab, project):
    """The first has never run wf-sync."""
    project.git("rm", "--cached", "GUIDE.md")
    project.commit({".gitignore": "GUIDE.md\n", "GUIDE.md": OURS})
    return project, lab.clone(project.path, "laptop")


@pytest.mark.parametrize("has_run", [False, True])
def test_an_ignored_file_is_created_in_a_clone_and_kept_current_on_both(template, machines, has_run):
    first, second = machines
    if has_run:
        first.wf("status")
    template.release({"GUIDE.md": NEWER})
    assert second.pull("--commit") == {"GUIDE.md": "added"} and second.read("GUIDE.md") == NEWER
    first.git("pull", second.path, "main")
    assert first.json("status")["behind"] and len(first.changes()) == 1
    first.pull()
    first.wf("undo")
    first.pull()
    assert first.read("GUIDE.md") == BOTH


def test_what_one_machine_removed_from_an_ignored_file_stays_removed(template, machines):
    first, second = machines
    template.release({"GUIDE.md": NEWER})
    first.pull()
    first.write({"GUIDE.md": OURS})
    second.pull()
    second.write({"GUIDE.md": None})
    assert first.pull() == second.pull() == {}


@pytest.mark.parametrize("movers", [["project"], ["template"], ["project", "template"]], ids=" and ".join)
@pytest.mark.parametrize("is_link", [False, True], ids=["import", "link"])
def test_rules_that_moved_to_agents_md_are_followed_with_their_tags(template, project, movers, is_link):
    def save(folder, name, text):
        if name not in movers:
            return folder.write({"GUIDE.md": text})
        folder.write({"AGENTS.md": text, "GUIDE.md": None})
        link = folder.path / "GUIDE.md"
        return link.symlink_to("AGENTS.md") if is_link else link.write_text("@AGENTS.md\n")

    save(project, "project", OURS)
    project.tag("project", MINE)
    save(template.inside("template"), "template", NEWER)
    template.write({"copier.yml": template.read("copier.yml") + "_preserve_symlinks: true\n"})
    template.release()
    project.pull()
    assert project.read("AGENTS.md") == BOTH and project.read("GUIDE.md") == (BOTH if is_link else "@AGENTS.md\n")
    assert [(change["path"], change["tag"]) for change in project.changes()] == [("AGENTS.md", "project")]


@pytest.mark.parametrize(
    ("left", "place"), [("@AGENTS.md\n", "AGENTS.md"), (None, "RULES.md")], ids=["import", "rename"]
)
def test_a_moved_file_is_followed_though_it_was_reformatted(template, project, left, place):
    project.commit({"GUIDE.md": left, place: GUIDE.replace("- ", "* ").replace(" the ", "\n  the ")})
    template.release({"GUIDE.md": NEWER})
    project.pull()
    assert "* Sign" in project.read(place)


def test_take_replaces_a_file_behind_an_import_only_by_its_own_name(project):
    project.commit({"GUIDE.md": "@AGENTS.md\n", "AGENTS.md": OURS})
    assert "--take AGENTS.md" in project.wf("pull", "--take", "GUIDE.md", exit=2).stderr
    project.pull("--keep", "AGENTS.md")
    assert project.changes() == [] and project.read("AGENTS.md") == OURS
    project.pull("--take", "AGENTS.md")
    assert project.read("AGENTS.md") == GUIDE


def test_a_kept_file_stays_kept_when_the_template_renames_it(template, project):
    project.commit({"GUIDE.md": OURS})
    project.pull("--keep", "GUIDE.md")
    for files in ({"GUIDE.md": None, "RULES.md": GUIDE}, {"RULES.md": NEWER}):
        template.release(files)
        project.pull()
    assert project.read("GUIDE.md") == OURS and "RULES.md" not in project.files()


def test_keep_does_not_pass_over_conflict_markers(template, project):
    project.commit({"GUIDE.md": REWORDED})
    template.release({"GUIDE.md": CLASHING})
    project.pull(exit=1)
    assert "markers" in project.wf("pull", "--keep", "GUIDE.md", exit=2).stderr


def test_an_ignored_files_update_waits_though_another_machine_has_taken_it(template, machines):
    first, second = machines
    second.pull("--commit")
    first.git("pull", second.path, "main")
    first.wf("status")
    first.write({"GUIDE.md": OURS.encode("utf-16")})
    template.release({"GUIDE.md": NEWER})
    first.pull(exit=1)
    first.commit({"GUIDE.md": OURS})
    second.git("pull")
    second.pull("--commit")
    first.git("pull", second.path, "main")
    first.pull()
    assert first.read("GUIDE.md") == BOTH


def test_a_clones_own_ignored_file_is_not_taken_for_one_that_dropped_every_rule(machines):
    _, second = machines
    second.write({"GUIDE.md": f"# Mine\n\n{MINE}\n"})
    assert second.pull(exit=1) == {"GUIDE.md": "conflict"}
