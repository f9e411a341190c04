"""`recall`."""

import shutil

import pytest
from kit import GUIDE, add_after

from syncer.recall import words

TOKEN = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
QUESTIONS = ["design a protocol so that two machines stop losing messages", "设计一个协议，让两台机器之间不再丢消息"]


@pytest.fixture
def folder(lab):
    """No template and no repository."""
    return lab.inside("plain")


def hits(folder, *query):
    return folder.json("recall", *query)["hits"]


def places(folder, *query):
    return [(hit["path"], hit["line"]) for hit in hits(folder, *query)]


@pytest.mark.parametrize(("language", "heading"), [("en", "pointer rule"), ("zh", "指针规则")])
def test_the_pointer_rule_answers_in_either_language(lab, language, heading):
    project = lab.project(lab.our_template().url, language=language)
    for question in QUESTIONS:
        best = hits(project, question)[0]
        assert (best["path"], heading in best["heading"]) == ("CROSS-MACHINE.md", True)
        assert best["text"] == project.read(best["path"]).split("\n")[best["line"] - 1]


def test_it_follows_the_disk_and_ignores_what_git_ignores(lab, folder):
    lab.write({"outside.md": "walrus\n"})
    folder.write({".gitignore": "own/\n", "own/a.md": "walrus\n", "node_modules/a.md": "walrus\n"})
    (folder.path / "link.md").symlink_to(lab.path / "outside.md")
    assert places(folder, "walrus") == []
    folder.write({"笔记/a.md": "\ufeff# Zoo\r\n\r\n- Feed the walrus.\r\n- 负载均衡用轮询"})
    assert [(hit["line"], hit["heading"], hit["text"]) for hit in hits(folder, "walrus")] == [
        (3, "Zoo", "- Feed the walrus.")
    ]
    assert places(folder, "怎么做负载均衡") == [("笔记/a.md", 4)]
    folder.replace("笔记/a.md", "walrus", "penguins")
    assert (places(folder, "walrus"), places(folder, "penguin")) == ([], [("笔记/a.md", 3)])
    folder.write({"笔记/a.md": None})
    assert places(folder, "penguin") == []


def test_the_kept_list_of_files_follows_every_way_to_add_or_ignore_one(lab):
    top = lab.inside("top")
    top.git("init")
    top.write({"app/context.md": "# State\n", "app/.gitignore": "own/\n", "app/own/deep/a.md": "walrus\n"})
    folder = top.inside("app")
    folder.inside("empty/inner")

    def found_after(place, files):
        place.write(files)
        return sorted(path for path, _ in places(folder, "walrus"))

    assert found_after(folder, {}) == []
    assert found_after(folder, {"empty/inner/b.md": "walrus b\n"}) == ["empty/inner/b.md"]
    assert found_after(folder, {".gitignore": "empty/\n"}) == ["own/deep/a.md"]
    assert found_after(folder, {"own/deep/c.md": "walrus c\n", "own/deep/a.md": None}) == ["own/deep/c.md"]
    lab.git("config", "--global", "core.excludesFile", "~/mine")
    for place, name in ((top, ".gitignore"), (top, ".git/info/exclude"), (lab.home, "mine")):
        assert found_after(place, {name: "c.md\n"}) == []
        assert found_after(place, {name: ""}) == ["own/deep/c.md"]
    lab.home.write({"mine": "new/\n"})
    folder.inside("new/inner")
    assert found_after(folder, {}) == found_after(lab.home, {"mine": ""}) == ["own/deep/c.md"]
    assert found_after(folder, {"new/inner/d.md": "walrus d\n", "own/deep/c.md": None}) == ["new/inner/d.md"]
    folder.git("add", "--force", "empty")
    assert found_after(folder, {}) == ["empty/inner/b.md", "new/inner/d.md"]


def test_the_templates_documents_count_even_where_git_ignores_them(project):
    project.git("rm", "--cached", "GUIDE.md")
    project.write({".gitignore": "GUIDE.md\n"})
    assert places(project.inside("src"), "riskiest") == [("GUIDE.md", 7)]


def test_text_that_context_md_once_held_is_found_and_marked(folder):
    folder.git("init")
    folder.commit({"context.md": "## State\n\n- Trying the walrus parser.\n- Stays the same.\n"})
    folder.commit({"context.md": "## State\r\n\r\n- Trying the penguin parser.\r\n- Stays the same.\r\n"})
    folder.replace("context.md", "penguin", "otter")
    (old,) = hits(folder, "walrus")
    assert (old["heading"], old["line"], old["text"]) == ("State", 3, "- Trying the walrus parser.")
    assert old["note"] == f"overwritten in commit {folder.git('rev-parse', 'HEAD')[:7]}"
    assert [hit["origin"] for word in ("penguin", "otter", "stays") for hit in hits(folder, word)] == [
        "history",
        "project",
        "project",
    ]


def test_the_reason_for_a_tag_is_found_at_its_line(project):
    project.write({"GUIDE.md": add_after(GUIDE, "a push.", "- Pin the clock.")})
    project.tag("project", "Pin the clock", why="Daylight saving broke the nightly run")
    (hit,) = hits(project, "daylight")
    assert "Daylight saving" in project.read(hit["path"]).split("\n")[hit["line"] - 1]


def test_unpulled_rules_are_marked_and_need_no_contact(template, project):
    template.release({"GUIDE.md": add_after(GUIDE, "a push.", "- Quarantine a flaky test.")})
    project.wf("status")
    shutil.move(template.url, template.url + ".away")
    assert [hit["origin"] for hit in hits(project, "quarantine", "riskiest")].count("upstream") == 1
    assert "upstream, not pulled yet" in project.wf("recall", "quarantine").stdout
    shutil.move(template.url + ".away", template.url)
    project.pull()
    assert [hit["origin"] for hit in hits(project, "quarantine")] == ["project"]


def test_what_cannot_be_read_is_named_and_the_rest_is_searched(template, project):
    project.replace(".copier-answers.yml", template.url, "https://templates.invalid/rules.git")
    project.write({"wide.md": "a".encode("utf-16"), "deep.md": ">" * 10_000, ".wf-sync.yml": "format: 9\n"})
    answer = project.json("recall", "riskiest")
    assert len(answer["hits"]) == 1
    assert all(name in " ".join(answer["unread"]) for name in ("wide.md", "deep.md", ".wf-sync.yml, line 1"))


def test_query_syntax_is_text(folder):
    folder.write({"a.md": "- Never use --force.\n"})
    for query in ("\"force AND NOT (x OR text:y* ^ NEAR(a b)'; DROP TABLE terms", "--force"):
        assert places(folder, query) == [("a.md", 1)]
    assert places(folder, '"*') == []
    folder.wf("recall", " ", exit=2)


def test_no_secret_is_shown_and_the_cache_holds_no_text(lab, folder):
    key = "-----BEGIN " + "PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n"
    folder.write({"a.md": f"Deploy like this:\n\n- Deploy with {TOKEN}\n- Deploy by zanzibar.\n\n## Deploy\n{key}"})
    shown = folder.wf("recall", "deploy").stdout
    assert ("zanzibar" in shown, TOKEN in shown, "MIIE" in shown) == (True, False, False)
    assert not any(b"zanzibar" in data for data in lab.home.files().values())


def test_an_overwritten_secret_is_not_shown_when_its_label_stayed(folder):
    folder.git("init")
    value = "tr0ub" + "4dor&3"
    for held in (f"{value} for the walrus box", "in the vault"):
        folder.commit({"context.md": f"## State\n\nThe password is\n{held}\n"})
    assert value not in folder.wf("recall", "walrus").stdout


def test_a_secret_in_a_heading_is_not_indexed(folder):
    folder.write({"a.md": f"# Zoo\n\n## Use {TOKEN}\n\n### Feeding\n\n- Feed the walrus.\n"})
    assert places(folder, "walrus") == [("a.md", 7)]
    (index,) = folder.path.parent.rglob("*.sqlite")
    stored = index.read_bytes()
    assert [words.indexed([text])[text][0].encode() in stored for text in ("zoo", TOKEN[4:])] == [True, False]


def test_a_lead_comes_with_its_list_and_a_long_line_is_cut_around_the_word(folder):
    folder.write({"a.md": "Pack for the voyage:\n\n- rope\n- tar\n\n" + "filler " * 5000 + "walrus " + "more " * 5000})
    assert hits(folder, "voyage")[0]["text"] == "Pack for the voyage:\n\n- rope\n- tar"
    (hit,) = hits(folder, "walrus")
    assert "walrus" in hit["text"]
    assert len(hit["text"]) < 1300


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 99, lambda data: data[:5000], lambda data: data[:4096] + b"x" * (len(data) - 4096)],
)
def test_a_damaged_index_heals(lab, folder, damage):
    folder.write({"a.md": "walrus\n"})
    hits(folder, "walrus")
    (index,) = lab.home.path.rglob("*.sqlite")
    index.write_bytes(damaged := damage(index.read_bytes()))
    assert places(folder, "walrus") == [("a.md", 1)]
    assert index.read_bytes() != damaged


def test_no_hit_is_spent_on_front_matter_or_a_bare_heading(folder):
    folder.write({"a.md": "---\ntitle: Walrus\n---\n\n# Walrus\n\n## Walrus food\n\nClams.\n\n## Walrus toys\n"})
    assert [hit["text"] for hit in hits(folder, "walrus")] == ["Clams."]


def test_what_holds_today_comes_before_the_history_that_it_overruled(folder):
    entries = (
        f"## [2026-08-{day} 10:00 +08:00] worker: job queue\n\nThe job queue goes on Redis, try {day}.\n\n"
        for day in range(10, 20)
    )
    folder.write({"context.md": "# State\n\n- The job queue is in Postgres; we dropped Redis.\n\n" + "".join(entries)})
    folder.write({"adr/1.md": "# Job queue on Redis\n\nStatus: superseded\n\nPut the job queue on Redis.\n"})
    assert "Postgres" in hits(folder, "job queue Redis", "--limit", "1")[0]["text"]


def test_the_first_search_reads_a_document_of_the_template_through_its_link(lab):
    project = lab.project(lab.template({"GUIDE.md": "- Feed the walrus.\n"}).url)
    project.write({".gitignore": "own/\n", "own/guide.txt": "- Feed the walrus.\n", "GUIDE.md": None})
    project.write({"notes.md": "- Count the penguins.\n"})
    (project.path / "GUIDE.md").symlink_to("own/guide.txt")
    assert sorted(places(project, "walrus penguins")) == [("GUIDE.md", 1), ("notes.md", 1)]
