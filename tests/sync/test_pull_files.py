"""What pull does to each kind of file, whoever changed it and however it is saved."""

import os

import pytest
from kit import CONFIG, GUIDE, add_after

MINE, THEIRS = "- Ping the harbour master.", "- Estimate in days."
OURS = add_after(GUIDE, "Tag the release.", MINE)
NEWER = add_after(GUIDE, "one sentence.", THEIRS)
BOTH = add_after(NEWER, "Tag the release.", MINE)


def test_both_sides_merge_and_a_second_pull_changes_nothing(template, project):
    project.write({"GUIDE.md": OURS, "scratch.txt": "untracked\n"})
    template.release({"GUIDE.md": NEWER, "NEW.md": "new\n"})
    assert project.inside("deep/er").pull() == {"GUIDE.md": "merged", "NEW.md": "added"}
    after = project.files()
    assert (after["GUIDE.md"].decode(), after["scratch.txt"]) == (BOTH, b"untracked\n")
    assert project.pull() == {}
    assert project.files() == after


def test_copier_and_pull_take_turns(template, project):
    project.commit({"GUIDE.md": OURS})
    for number, update in enumerate([project.pull, lambda: project.copier("update", "--defaults"), project.pull]):
        template.release({f"{number}.md": f"file {number}\n"})
        update()
        project.commit()
    assert {"0.md", "1.md", "2.md"} <= project.files().keys()
    assert [change["diff"] for change in project.changes()] == [f"+{MINE}\n"]


def test_dry_run_shows_the_merged_diff_and_writes_nothing(template, project):
    project.write({"GUIDE.md": OURS})
    template.release({"GUIDE.md": NEWER})
    before = project.files()
    shown = project.wf("pull", "--dry-run").stdout
    assert f"+{THEIRS}" in shown and f"-{MINE}" not in shown
    assert project.files() == before


@pytest.mark.parametrize("ignore_file", [".gitignore", ".git/info/exclude"])
def test_ignored_file_is_merged(template, project, ignore_file):
    project.git("rm", "--cached", "GUIDE.md")
    project.write({ignore_file: "GUIDE.md\n", "GUIDE.md": OURS})
    template.release({"GUIDE.md": NEWER})
    project.pull()
    assert project.read("GUIDE.md") == BOTH


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.rstrip("\n").encode(),
        lambda text: text.replace("Guide\n", "Guide\r\n").encode(),
        lambda text: text.encode() + "- 先查记忆\n".encode("gbk"),
    ],
    ids=["crlf", "bom", "no final newline", "mixed line ends", "gbk line"],
)
def test_the_way_a_file_is_saved_stays(template, project, save):
    project.write({"GUIDE.md": save(OURS)})
    template.release({"GUIDE.md": NEWER})
    assert project.pull() == {"GUIDE.md": "merged"}
    assert project.files()["GUIDE.md"] == save(BOTH)


@pytest.mark.parametrize(("saved", "cause"), [(OURS.encode("utf-16"), "UTF-16"), (b"\x89PNG\0mine", "binary")])
def test_what_is_not_text_keeps_its_bytes_and_the_cause_is_named(template, project, saved, cause):
    project.write({"GUIDE.md": saved})
    template.release({"GUIDE.md": NEWER})
    (file,) = project.json("pull", exit=1)["files"]
    assert file["action"] == "kept" and cause in file["note"]
    assert project.files()["GUIDE.md"] == saved


def test_template_rename_carries_the_edit_and_its_tag(template, project):
    project.write({"GUIDE.md": OURS})
    project.tag("project", MINE)
    before = project.change(MINE)["id"]
    template.release({"GUIDE.md": None, "文档/指南.md": NEWER})
    assert project.pull() == {"文档/指南.md": "renamed"}
    assert project.read("文档/指南.md") == BOTH and "GUIDE.md" not in project.files()
    assert (project.change(MINE)["id"], project.change(MINE)["tag"]) == (before, "project")


def test_project_rename_gets_the_update(template, project):
    project.write({"GUIDE.md": None, "docs/how-we-work.md": OURS})
    template.release({"GUIDE.md": NEWER})
    assert project.pull() == {"docs/how-we-work.md": "merged"}
    assert project.read("docs/how-we-work.md") == BOTH and "GUIDE.md" not in project.files()


def test_rename_onto_a_file_of_the_project_loses_neither(template, project):
    project.write({"GUIDE.md": OURS, "RULES.md": "Ours alone.\n"})
    template.release({"GUIDE.md": None, "RULES.md": NEWER})
    assert project.pull(exit=1) == {"GUIDE.md": "kept", "RULES.md": "conflict"}
    assert project.read("GUIDE.md") == OURS and "Ours alone." in project.read("RULES.md")
    project.wf("pull", exit=2)


def test_file_becomes_a_folder_and_back(lab):
    template = lab.template({"notes": GUIDE})
    project = lab.project(template.url)
    project.write({"notes": OURS})
    template.write({"template/notes": None})
    template.release({"notes/index": GUIDE})
    project.pull()
    assert project.read("notes/index") == OURS
    project.wf("undo")
    assert project.read("notes") == OURS


def test_an_answer_in_a_file_name_renames_it(lab):
    template = lab.template({"{{ project_name }}.md.jinja": "# {{ project_name }}\n\nText.\n"})
    project = lab.project(template.url)
    project.write({"harbour-log.md": "# harbour-log\n\nText.\n\nMine.\n"})
    project.pull("--data", "project_name=dock-book")
    assert project.read("dock-book.md") == "# dock-book\n\nText.\n\nMine.\n" and "harbour-log.md" not in project.files()
    assert "project_name: dock-book" in project.read(".copier-answers.yml")


def test_files_switched_off_are_removed_unless_edited(lab):
    files = {"{% if extra %}a.md{% endif %}": "alpha\n", "{% if extra %}b.md{% endif %}": "beta\n"}
    project = lab.project(lab.template(files, CONFIG + "extra: true\n").url)
    project.write({"a.md": "alpha\r\n", "b.md": "beta, edited\n"})
    assert project.pull("--data", "extra=false") == {"a.md": "removed", "b.md": "kept"}
    assert project.read("b.md") == "beta, edited\n"


def test_deleted_file_stays_deleted_and_is_reported(template, project):
    project.write({"GUIDE.md": None})
    template.release({"GUIDE.md": NEWER})
    assert project.json("status")["behind"] is False
    assert project.pull() == {"GUIDE.md": "kept"}
    assert "GUIDE.md" not in project.files()


def test_skip_if_exists_files_are_the_projects(lab):
    template = lab.template({"a.md": "a\n", "b.md": "b\n", "c.md": "c\n"}, CONFIG + "_skip_if_exists: ['?.md']\n")
    project = lab.project(template.url)
    project.write({"a.md": "mine\n", "d.md": "mine too\n"})
    template.release({"a.md": "A\n", "b.md": None, "c.md": "C\n", "d.md": "D\n", "e.md": "E\n"})
    assert project.pull() == {"a.md": "kept", "c.md": "kept", "e.md": "added"}
    assert [project.read(f"{name}.md") for name in "abcd"] == ["mine\n", "b\n", "c\n", "mine too\n"]
    assert project.changes() == []
    template.write({"copier.yml": CONFIG})
    template.release({"e.md": "Now updated.\n"})
    assert project.pull() == {"e.md": "updated"}


def test_exec_bits_merge_and_programs_are_listed_apart(lab):
    template = lab.template({"run": "echo 1\n", "mine": "echo 2\n"})
    project = lab.project(template.url)
    (project.path / "mine").chmod(0o700)
    (template.path / "template/run").chmod(0o755)
    template.release({"mine": "echo 3\n", "NOTES.md": "prose\n", ".claude/settings.json": "{}\n"})
    prose, code = project.wf("pull").stdout.split("These run code")
    assert "NOTES.md" in prose and "settings.json" in code and "run" in code
    assert os.access(project.path / "run", os.X_OK) and (project.path / "mine").stat().st_mode & 0o777 == 0o700


def test_update_goes_through_links_inside_the_project(lab):
    template = lab.template({"docs/GUIDE.md": GUIDE})
    project = lab.project(template.url)
    (project.path / "docs").rename(project.path / "manual")
    (project.path / "docs").symlink_to("manual")
    project.write({"manual/GUIDE.md": OURS})
    template.release({"docs/GUIDE.md": NEWER, "docs/NEW.md": "new\n"})
    project.pull()
    assert (project.path / "docs").is_symlink()
    assert (project.read("manual/GUIDE.md"), project.read("manual/NEW.md")) == (BOTH, "new\n")


def test_two_template_files_linked_into_one_follow_the_one_that_it_is(lab):
    template = lab.template({"CLAUDE.md": GUIDE, "AGENTS.md": "Read CLAUDE.md.\n"})
    project = lab.project(template.url)
    project.write({"CLAUDE.md": None, "AGENTS.md": OURS})
    (project.path / "CLAUDE.md").symlink_to("AGENTS.md")
    template.release({"CLAUDE.md": NEWER, "AGENTS.md": "Read CLAUDE.md first.\n"})
    assert sorted(file["action"] for file in project.json("pull")["files"]) == ["kept", "merged"]
    assert project.read("AGENTS.md") == BOTH


def test_links_that_the_template_makes(lab):
    template = lab.template({"GUIDE.md": GUIDE, "OTHER.md": "other\n"}, CONFIG + "_preserve_symlinks: true\n")
    project = lab.project(template.url)
    link = template.path / "template/AGENTS.md"
    for target in ("GUIDE.md", "OTHER.md"):
        link.unlink(missing_ok=True)
        link.symlink_to(target)
        template.release()
        project.pull()
        assert os.readlink(project.path / "AGENTS.md") == target
    assert project.changes() == []


@pytest.mark.parametrize("target", ["../elsewhere", ".git/hooks"])
def test_nothing_is_written_outside_or_into_git(lab, target):
    template = lab.template({"docs/GUIDE.md": GUIDE})
    project = lab.project(template.url)
    beyond = project.inside(target)
    project.write({"docs/GUIDE.md": None})
    (project.path / "docs").rmdir()
    (project.path / "docs").symlink_to(target)
    beyond.write({"GUIDE.md": GUIDE})
    template.release({"docs/GUIDE.md": NEWER, "docs/pre-push": "new\n", "{{ '.git' }}/hooks/post-merge": "x\n"})
    assert set(project.pull().values()) == {"kept"}
    assert beyond.read("GUIDE.md") == GUIDE and not (beyond.path / "pre-push").exists()
    assert not (project.path / ".git/hooks/post-merge").exists()


def test_secret_random_and_dated_output_keep_the_projects_values(lab):
    source = "token={{ token }}\nhash={{ token|hash('sha1') }}\nkey={{ 99999999999|ans_random|hash('md5') }}\n"
    source += "made {{ '%Y-%m-%d'|strftime }}\nmode=slow\n"
    config = CONFIG + "token: {type: str, secret: true, default: unset}\n"
    template = lab.template({"env.jinja": source}, config)
    project = lab.project(template.url, token="hunter2hunter2")
    project.write({"env": project.read("env").rpartition("made")[0] + "made 2020-02-02\nmode=slow\n"})
    mine = project.read("env")
    assert project.changes() == []
    newer = "id={{ 99999999999|ans_random }}\n" + source.replace("token=", "TOKEN=").replace("slow", "fast")
    template.release({"env.jinja": newer, "ci.jinja": "use {{ token }}\n"})
    assert project.pull() == {"env": "updated", "ci": "added"}
    assert project.read("env").partition("\n")[2] == mine.replace("token=", "TOKEN=").replace("slow", "fast")
    assert project.read("ci") == "use hunter2hunter2\n"
    assert project.changes() == []
    project.pull("--data", "token=swordfish9")
    assert project.read("ci") == "use swordfish9\n" and "TOKEN=swordfish9" in project.read("env")
    cached = b"".join(lab.home.inside(".cache").files().values())
    assert b"hunter2" not in cached and b"swordfish" not in cached


def test_hidden_text_stops_the_pull_but_emoji_and_a_bom_do_not(template, project):
    template.release({"EMOJI.md": "\ufeffA team: 👩\u200d💻\n"})
    project.pull()
    template.release({"GUIDE.md": GUIDE + "- Be kind\u202e.\n"})
    before = project.files()
    assert "202e" in project.wf("pull", exit=2).stderr.lower()
    assert project.files() == before
    assert project.pull("--allow-hidden-text") == {"GUIDE.md": "updated"}


def test_conflict_names_its_sides_and_blocks_the_next_pull(template, project):
    project.write({"GUIDE.md": GUIDE.replace("the team", "the harbour")})
    template.release({"GUIDE.md": NEWER.replace("the team", "everybody")})
    assert project.pull(exit=1) == {"GUIDE.md": "conflict"}
    marked = "<<<<<<< project\n- Announce it to the harbour.\n=======\n- Announce it to everybody.\n>>>>>>> template\n"
    assert project.read("GUIDE.md") == NEWER.replace("- Announce it to the team.\n", marked)
    assert "GUIDE.md:" in project.wf("pull", exit=2).stderr


@pytest.mark.parametrize(("key", "kept"), [("m", ["harbour"]), ("t", ["everybody"]), ("e", ["editor"])])
def test_conflict_is_settled_on_a_terminal(lab, template, project, key, kept):
    lab.stand_in("editor", "import sys; open(sys.argv[1], 'w').write('- By editor.\\n')")
    project.write({"GUIDE.md": GUIDE.replace("the team", "the harbour")})
    template.release({"GUIDE.md": GUIDE.replace("the team", "everybody")})
    assert project.with_env(EDITOR="editor").on_terminal("pull", keys=[("markers?", key)]).returncode == 0
    assert [word for word in ("harbour", "everybody", "editor", "<<<") if word in project.read("GUIDE.md")] == kept


def test_blend_is_shown_with_its_diff(template, project):
    project.write({"GUIDE.md": f"{GUIDE}{MINE}\n"})
    template.release({"GUIDE.md": f"{GUIDE}{THEIRS}\n"})
    shown = project.wf("pull").stdout
    assert "blended" in shown and f"+{THEIRS}" in shown


def test_pull_from_a_folder_that_the_template_renames(lab):
    template = lab.template({"docs/GUIDE.md": GUIDE})
    project = lab.project(template.url)
    (project.path / "docs/GUIDE.md").chmod(0o600)
    (project.path / "link.md").symlink_to("docs/GUIDE.md")
    template.release({"docs/GUIDE.md": None, "rules/GUIDE.md": NEWER})
    assert "your link link.md" in project.inside("docs").wf("pull").stdout
    assert (project.path / "rules/GUIDE.md").stat().st_mode & 0o777 == 0o600


def test_a_look_alike_that_was_already_there_or_is_ignored_is_no_rename(template, project):
    project.commit({"third-party/GUIDE.md": GUIDE, ".gitignore": "build/\n"})
    project.write({"GUIDE.md": None, "build/GUIDE.md": GUIDE})
    template.release({"GUIDE.md": NEWER})
    assert project.pull() == {"GUIDE.md": "kept"}


@pytest.mark.parametrize("setting", ["_exclude", "_skip_if_exists"])
def test_a_file_that_the_template_lets_go_of_stays(template, project, setting):
    template.write({"copier.yml": f"{CONFIG}{setting}: [GUIDE.md]\n"})
    template.release({"GUIDE.md": NEWER if setting == "_exclude" else None})
    assert project.pull("--data", "project_name=dock-book") == {"GUIDE.md": "kept"}


def test_text_beside_a_date_or_between_secrets_is_not_swallowed(lab):
    source = "Made {{ '%Y-%m-%d'|strftime }}\n\n{{ user }}:old-host:{{ word }}\n"
    config = CONFIG + "".join(f"{name}: {{type: str, secret: true, default: ''}}\n" for name in ("user", "word", "key"))
    template = lab.template({"a.jinja": source}, config)
    project = lab.project(template.url, user="ann", word="plum tree")
    project.replace("a", "\n\n", " by hand\n\n")
    assert "by hand" in project.changes()[0]["diff"]
    more = {"b.jinja": "{{ word|upper }}\n", "{% if key %}c{% endif %}": "only with a key\n"}
    template.release({"a.jinja": source.replace("old", "new"), **more})
    project.pull()
    assert project.read("a").endswith(" by hand\n\nann:new-host:plum tree\n") and project.read("b") == "PLUM TREE\n"
    assert "c" not in project.files()


def test_a_tag_follows_its_edit_through_a_blend_and_a_conflict(lab):
    template = lab.template({"A.md": "Plan first. Then build.\n\n- Ship on Fridays.\n"})
    project = lab.project(template.url)
    project.write({"A.md": "Plan first, on paper. Then build.\n\n- Ship on Mondays.\n"})
    project.wf("tag", "project", "A.md")
    template.release({"A.md": "Plan first. Then build it well.\n\n- Ship on Sundays.\n"})
    project.pull(exit=1)
    project.write({"A.md": "Plan first, on paper. Then build it well.\n\n- Ship on Mondays.\n"})
    assert [change["tag"] for change in project.changes()] == ["project", "project"]


def test_a_deleted_files_required_block_comes_back_alone_unless_waived(lab):
    block = "<!-- wf:required memory -->\n- Look it up.\n<!-- /wf:required -->\n"
    project = lab.project(lab.template({"CLAUDE.md": f"{block}\n{GUIDE}"}).url)
    project.write({"CLAUDE.md": None})
    assert project.pull() == {"CLAUDE.md": "restored"} and project.read("CLAUDE.md") == block
    assert project.pull() == {}
    project.write({"CLAUDE.md": None})
    project.wf("tag", "project", "CLAUDE.md", "--why", "No agents here")
    assert project.pull() == {}


def test_a_file_saved_whole_as_gbk_is_not_given_two_encodings(lab):
    template = lab.template({"A.md": "# 规则\n\n- a\n- b\n"})
    project = lab.project(template.url)
    project.write({"A.md": project.read("A.md").encode("gbk")})
    template.release({"A.md": "# 规则\n\n- a\n- b\n- 先查记忆\n"})
    assert "UTF-8" in project.json("pull", exit=1)["files"][0]["note"]
    assert project.files()["A.md"].decode("gbk")
