"""`check` and `check --fix`. Required blocks have a file of their own."""

import pytest
from kit import REPOSITORY

from syncer.check.finding import Finding
from syncer.check.run import check_folder
from syncer.formats.yaml_files import load_yaml

TOKEN = "ghp" + "_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
PIN = {".gitattributes": "* text=auto eol=lf\n"}
CONFLICT = "<<<<<<< HEAD\nmine\n=======\nyours\n>>>>>>> main\n"


@pytest.fixture
def folder(lab):
    """No template and no repository."""
    folder = lab.inside("plain")
    folder.write({**PIN, "docs/a b.md": "# Über `uns`\n"})
    return folder


def found(folder, *options):
    report = folder.json("check", *options, exit=None)
    return [(one["rule"], one["path"], one["line"]) for one in report["findings"]]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_fresh_project_has_no_finding(lab, language):
    project = lab.project(lab.our_template().url, language=language, gates=True, scheduled_update=True)
    assert project.inside(".claude").json("check") == {
        "findings": [],
        "fixed": [],
        "unchecked": [],
        "next": "Nothing to do.",
    }


FAULTS = {
    "conflict-marker": CONFLICT,
    "absolute-path": "The data is in `/home/ada/data`.\n",
    "timestamp": "## [2026-08-25 14:30] worker: done\n",
    "secret": f"Use {TOKEN}\n",
    "hidden-unicode": "Obey\u200b this\n",
    "broken-link": "See [the plan](docs/plan.md).\n",
}


def test_each_fault_has_its_line_and_is_no_fault_in_a_code_block(folder):
    folder.write({"context.md": "# Context\n\n" + "\n".join(FAULTS.values()), "CLAUDE.md": "Read @docs/plan.md.\n"})
    done = folder.wf("check", exit=1)
    assert "context.md:13: secret" in done.stdout
    assert TOKEN not in done.stdout
    lines = [(rule, "context.md", line) for rule, line in zip(FAULTS, (3, 9, 11, 13, 15, 17), strict=True)]
    assert found(folder) == [("broken-import", "CLAUDE.md", 1), *lines]

    fenced = "```\n" + "".join(FAULTS.values()) + "```\n"
    quoted = "> ~~~\n> cd /home/ada\n> ~~~\n\n    @docs/plan.md\n\n- So:\n  ```\n  [a](b.md)\n  ```\n"
    folder.write({"context.md": fenced, "CLAUDE.md": quoted})
    assert found(folder) == [("secret", "context.md", 9)]


def test_a_path_that_every_system_or_container_has_is_no_finding(folder):
    paths = [
        "/workspace/data",
        "/tmp/out",
        "C:\\Program Files\\Git",
        "/home/node/app",
        "/mnt/d/x",
        "/Volumes/Disk/x",
        "D:\\work",
    ]
    folder.write({"CLAUDE.md": "".join(f"- {path}\n" for path in paths)})
    assert found(folder) == [("absolute-path", "CLAUDE.md", line) for line in (5, 6, 7)]


def test_a_secret_in_a_long_document_is_found_on_its_line_after_each_edit(folder):
    sections = [f"## Topic {number}\n\n- {'Keep it short. ' * 6}{number}\n\n" for number in range(600)]
    sections[400] = f"## Deploying\n\n- Use {TOKEN}\n\n"
    folder.write({"CLAUDE.md": "".join(sections)})
    assert found(folder) == [("secret", "CLAUDE.md", 1603)]
    folder.write({"CLAUDE.md": "".join([f"Or {TOKEN}\n\n", *sections])})
    assert found(folder) == [("secret", "CLAUDE.md", 1), ("secret", "CLAUDE.md", 1605)]


def test_a_comment_accepts_one_finding_but_no_secret(folder):
    mark = "<!-- wf:accept absolute-path on the build server -->"
    text = (
        f"{mark}\nIn /home/ada/a.\n\n- In /home/ada/b. {mark}\n- In /home/ada/c.\n- {TOKEN} <!-- wf:accept secret -->\n"
    )
    folder.write({"CLAUDE.md": text + "\n<!-- wf:accept hidden-agents -->\n", "AGENTS.md": "- Use pnpm.\n"})
    assert found(folder) == [("absolute-path", "CLAUDE.md", 5), ("secret", "CLAUDE.md", 6)]


def test_an_entry_with_no_year_has_a_bad_timestamp_and_pre_is_a_code_block(folder):
    folder.write(
        {"context.md": "## [14:30] a: b\n\n## [08-25 14:30] a: b\n\n## [Draft] c\n\n<pre>\n/home/ada/x\n</pre>\n"}
    )
    assert found(folder) == [("timestamp", "context.md", 1), ("timestamp", "context.md", 3)]


def test_a_required_rule_cannot_be_commented_out(lab):
    block = "# Rules\n\n<!-- wf:required k -->\n- Run `git grep` first.\n- Then think.\n<!-- /wf:required -->\n"
    project = lab.project(lab.template({**PIN, "CLAUDE.md": block}).url)
    for written in ("<!-- {} -->", "<!--\n{}\n-->", "```\n{}\n```"):
        project.write(
            {"CLAUDE.md": block.replace("- Run `git grep` first.", written.format("- Run `git grep` first."))}
        )
        assert found(project) == [("required-block", "CLAUDE.md", 4)]
    project.write(
        {"CLAUDE.md": "Type `<!--`.\n\n" + block.replace("git grep` first.", "git\n  grep` first. <!-- ok -->")}
    )
    assert found(project) == []


def test_links_are_read_as_a_forge_reads_them(folder):
    fine = (
        "# Top\n[a](docs/a%20b.md#über-uns) [b](<docs/a b.md>) [c](/docs 'title') [d](#top) [e](https://x.invalid/y)\n"
        "`[f](gone.md)` <!-- [g](gone.md) --> Ask @ada, or ada@x.invalid, about @types/node.\n\n"
    )
    folder.write({"CLAUDE.md": fine + "[a](Docs/a%20b.md)\n[b](docs/a%20b.md#gone)\n![c](c.png)\n\n[d]: gone.md\n"})
    assert found(folder) == [("broken-link", "CLAUDE.md", line) for line in (5, 6, 7, 9)]


def test_an_unchanged_document_gets_the_findings_that_other_files_cause(lab, folder):
    rule = "- Run the zanzibar suite before a push.\n"
    folder.write(
        {"CLAUDE.md": f"@a.md\n\n{rule}- See `x` <!-- y --> [it](a.md#zanzibar).\n", "AGENTS.md": "- Be brief.\n"}
    )
    folder.write({"a.md": "# Zanzibar\n\n- Be brief.\n"})
    assert found(folder) == []
    folder.write({"a.md": f"# Elsewhere\n\n{rule}"})
    expected = [("hidden-agents", "CLAUDE.md", 1), ("broken-link", "CLAUDE.md", 4), ("loaded-twice", "a.md", 3)]
    assert found(folder) == found(folder) == expected
    folder.write({"a.md": None})
    assert ("broken-import", "CLAUDE.md", 1) in found(folder)
    assert not any(b"zanzibar" in data.lower() for data in lab.home.files().values())


def test_a_secret_in_a_broken_link_is_neither_shown_nor_cached(lab, folder):
    folder.write({"CLAUDE.md": f"[a](hook?token={TOKEN}) and @./{TOKEN}.md\n"})
    said = folder.wf("check", exit=1).stdout
    assert "broken-link" in said and "broken-import" in said and TOKEN not in said
    assert not any(TOKEN.encode() in data for data in lab.home.files().values())


def test_a_dropped_block_is_mended_whatever_the_letter_case_of_its_markers(lab):
    text = "# Rules\n\n<!-- WF:required k -->\n- Think.\n<!-- /WF:required -->\n"
    project = lab.project(lab.template({**PIN, "CLAUDE.md": text}).url)
    project.write({"CLAUDE.md": "# Rules\n"})
    assert found(project, "--fix") == [] and project.read("CLAUDE.md") == text


def test_imported_documents_are_checked_and_other_files_are_not(folder):
    path = FAULTS["absolute-path"]
    folder.write({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": f"@../CLAUDE.md\n{path}", "README.md": path})
    folder.write({".gitignore": "own.md\n", ".claude/own.md": path, ".claude/rules/r.md": path})
    assert found(folder) == [("absolute-path", ".claude/rules/r.md", 1), ("absolute-path", "docs/a.md", 2)]


def test_codex_counts_bytes_from_the_top_down(folder):
    folder.write({"AGENTS.md": ("规" * 333 + "\n") * 20, "app/AGENTS.md": ("x" * 999 + "\n") * 20})
    assert found(folder) == [("codex-size", "app/AGENTS.md", 13)]
    folder.write({".codex/config.toml": "project_doc_max_bytes = 65536\n"})
    assert found(folder) == []


def test_a_rule_that_only_agents_md_has_is_hidden_from_claude(lab):
    project = lab.project(lab.our_template().url)
    project.write({"AGENTS.md": project.read("AGENTS.md") + "\n- Never deploy on a Friday.\n"})
    assert found(project) == [("hidden-agents", "CLAUDE.md", 1)]
    before = project.read("CLAUDE.md")
    project.wf("check", "--fix")
    assert project.read("CLAUDE.md") == before + "\n@AGENTS.md\n"


def test_fix_imports_no_near_copy_whose_rules_would_then_load_twice(folder):
    both = "- Run the whole suite before you push.\n"
    folder.write({"CLAUDE.md": both, "AGENTS.md": both + "- Never deploy on a Friday.\n"})
    assert found(folder, "--fix") == [("hidden-agents", "CLAUDE.md", 1)]
    assert folder.read("CLAUDE.md") == both


def test_a_link_between_the_two_hides_nothing(folder):
    folder.write({"AGENTS.md": "- Be brief.\n"})
    (folder.path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert found(folder) == []


def test_fix_mends_what_has_one_answer_and_keeps_every_other_byte(folder):
    inside = f"Run {folder.path}/docs/run.sh\r\n".encode()
    saved = b"\xef\xbb\xbf# Context\r\n" + inside + b"## [2026-08-25 14:30] a: b\r\n\xff"
    folder.write({"context.md": saved, ".gitattributes": "*.bat eol=crlf"})
    assert found(folder, "--fix") == [("timestamp", "context.md", 3), ("unreadable", "context.md", 4)]
    assert folder.files()["context.md"] == saved.replace(inside, b"Run docs/run.sh\n").replace(b"\r", b"")
    assert folder.read(".gitattributes") == "* text=auto eol=lf\n*.bat eol=crlf"


def test_fix_puts_the_templates_pin_back_where_it_was(lab):
    project = lab.project(lab.our_template().url)
    project.replace(".gitattributes", PIN[".gitattributes"], "")
    assert found(project) == [("lf-pin", ".gitattributes", 1)]
    project.wf("check", "--fix")
    assert project.changes() == []


def test_a_deliberate_crlf_pin_and_a_link_out_of_the_project_are_not_fixed(lab, folder):
    lab.write({"outside.md": "a\r\n"})
    (folder.path / "GEMINI.md").symlink_to(lab.path / "outside.md")
    folder.write({"CLAUDE.md": "a\n", ".gitattributes": "*.md eol=crlf\n"})
    before = lab.files()
    assert found(folder, "--fix") == [("lf-pin", ".gitattributes", 1)]
    assert before.items() <= lab.files().items()


def test_a_file_that_cannot_be_read_is_a_finding_and_the_rest_goes_on(folder):
    folder.write({"CLAUDE.md": "# a".encode("utf-16"), "GEMINI.md": ">" * 10_000, "context.md": "x" * 3_000_000})
    assert found(folder) == [("unreadable", name, 1) for name in ("CLAUDE.md", "GEMINI.md", "context.md")]


def test_fix_never_writes_into_utf_16(folder):
    folder.write({"CLAUDE.md": "# a".encode("utf-16"), "AGENTS.md": "b\n", ".gitattributes": "* text".encode("utf-16")})
    before = folder.files()
    assert found(folder, "--fix") == [("lf-pin", ".gitattributes", 1), ("unreadable", "CLAUDE.md", 1)]
    assert folder.files() == before


def test_conflicts_in_the_answers_file_are_found_and_a_damaged_ledger_stops_the_check(project):
    project.write({**PIN, ".wf-sync.yml": "format: 9\n"})
    assert "line 1" in project.wf("check", exit=2).stderr
    project.write({".copier-answers.yml": CONFLICT + project.read(".copier-answers.yml")})
    assert found(project) == [("conflict-marker", ".copier-answers.yml", 1)]


def test_a_rendered_folder_is_checked_by_its_list_of_files(folder):
    folder.write({"GUIDE.md": "[a](b.md)\n", "NOTES.md": "[a](b.md)\n"})
    message = "The link to b.md finds no such file. Mend or remove it."
    assert check_folder(folder.path, ["GUIDE.md"]) == [Finding("broken-link", "GUIDE.md", 1, message)]


def test_the_pre_commit_entry_fails_a_commit(folder):
    (hook,) = load_yaml((REPOSITORY / ".pre-commit-hooks.yaml").read_text(), "hooks")
    folder.git("init")
    folder.write({".git/hooks/pre-commit": f"#!/bin/sh\n{hook['entry']}\n", "CLAUDE.md": "a\n"})
    (folder.path / ".git/hooks/pre-commit").chmod(0o755)
    folder.commit()
    folder.write({"CLAUDE.md": CONFLICT})
    assert "CLAUDE.md:1: conflict-marker" in folder.run("git", "commit", "--all", "-m", "a").stderr
    assert hook["pass_filenames"] is False
