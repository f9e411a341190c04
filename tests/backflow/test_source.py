"""The source edit that backflow proposes."""

import json

import pytest
from kit import CONFIG, GUIDE, add_after

RULE = "- Write the test first."
OPTIONS = CONFIG + "docs: true\nports: [80, 443]\nlicence: {choices: [Apache, Boost], default: Apache}\n"
TRIM = "_envops: {trim_blocks: true, lstrip_blocks: true}\n"
SQUARE = "_envops: {variable_start_string: '[[', variable_end_string: ']]'}\n"


def merged_proposal(template, project, *paths):
    project.wf("tag", "shared", *paths)
    template.squash(project.json("backflow", "--yes")["branch"])
    return {name.removeprefix("template/"): data.decode() for name, data in template.files().items()}


CASES = {
    "list's own branch": (
        "{% if docs %}\n- a\n{% endif %}\nEnd\n",
        "- a\n",
        "- a\n- b\n",
        "{% if docs %}\n- a\n- b\n{% endif %}\nEnd\n",
        TRIM,
    ),
    "not the last item's branch": (
        "- a\n{% if docs %}\n- b\n{% endif %}\n",
        "- b\n",
        "- b\n- c\n",
        "- a\n{% if docs %}\n- b\n{% endif %}\n- c\n",
        TRIM,
    ),
    "same line": ("{% if docs %}- a{% endif %}\n", "- a", "- a, twice", "{% if docs %}- a, twice{% endif %}\n", ""),
    "whitespace control": (
        "- a\n{%- if docs %}\n- b\n{%- endif %}\n",
        "- a\n",
        "- a\n- new\n",
        "- a\n- new\n{%- if docs %}\n- b\n{%- endif %}\n",
        "",
    ),
    "emptied branch": ("- a\n{%- if docs %}\n- b\n{%- endif %}\n- c\n", "- b\n", "", "- a\n- c\n", ""),
    "variable stays": ("Use {{project_name|upper}} now.\n", "now", "daily", "Use {{project_name|upper}} daily.\n", ""),
    "case variants": (
        "- a\n",
        "- a\n",
        "- a\n- HARBOUR_LOG_URL, Harbour Log\n",
        "- a\n- {{ project_name | replace('-', '_') | upper }}_URL, {{ project_name | replace('-', ' ') | title }}\n",
        "",
    ),
    "choice is no variable": ("- a\n", "- a\n", "- a\n- Apache is a server.\n", "- a\n- Apache is a server.\n", ""),
    "escapes": (
        "- a\n",
        "- a\n",
        "- a\n- ${{ x }} ${#y} {z}\n",
        "- a\n- {% raw %}${{ x }}{% endraw %} ${{ '{#' }}y} {z}\n",
        "",
    ),
    "escape at a line's end": ("- a\n", "- a\n", "- a\n- {{ x }}\n", "- a\n- {%+ raw %}{{ x }}{% endraw +%}\n", TRIM),
    "in a raw block": (
        "{% raw %}- {{ a }}\n- b\n{% endraw %}",
        "- b",
        "- {{ c }} d\n- b",
        "{% raw %}- {{ a }}\n- {{ c }} d\n- b\n{% endraw %}",
        "",
    ),
    "other delimiters": (
        "- a\n",
        "- a\n",
        "- a\n- {{ x }} harbour-log\n",
        "- a\n- {{ x }} [[ project_name ]]\n",
        SQUARE,
    ),
    "every turn of a loop": (
        "{% for p in ports %}- Open port {{ p }}.\n{% endfor %}",
        "Open port 80.\n- Open",
        "Close port 80.\n- Close",
        "{% for p in ports %}- Close port {{ p }}.\n{% endfor %}",
        "",
    ),
    "crlf source": ("- a\r\n- b\r\n", "- b\n", "- b\n- c\n", "- a\r\n- b\r\n- c\r\n", ""),
}


@pytest.mark.parametrize(("source", "old", "new", "expected", "envops"), CASES.values(), ids=CASES)
def test_source_reads_as_a_maintainer_would_write_it(lab, source, old, new, expected, envops):
    answers = (
        {"[[ _copier_conf.answers_file ]].jinja": "[[ _copier_answers|to_nice_yaml ]]"} if envops == SQUARE else {}
    )
    template = lab.template({"A.md.jinja": source, **answers}, OPTIONS + envops)
    project = lab.project(template.url)
    project.replace("A.md", old, new)
    assert merged_proposal(template, project, "A.md")["A.md.jinja"] == expected


@pytest.mark.parametrize(
    ("source", "old", "new", "advice"),
    [
        ("# {{ project_name }}\n", "harbour-log", "dock-book", "--data project_name"),
        ("{% macro m(x) %}Say {{ x }} twice.{% endmacro %}{{ m(1) }}\n", "twice", "once", "macro"),
        ("{% for p in ports %}- Open {{ p }}.\n{% endfor %}", "Open 80", "Close 80", "loop"),
    ],
)
def test_what_cannot_be_proved_is_refused_and_the_rest_goes(lab, source, old, new, advice):
    template = lab.template({"A.md.jinja": f"{source}\n{GUIDE}"}, OPTIONS)
    project = lab.project(template.url)
    project.write({"A.md": f"{project.read('A.md').replace(old, new)}{RULE}\n"})
    project.wf("tag", "shared", "A.md")
    first, second = project.json("backflow", "--yes", exit=1)["changes"]
    assert (first["result"], second["result"]) == ("refused", "proposed") and advice in first["reason"]
    assert RULE in template.received() and new not in template.received()


@pytest.mark.parametrize("edited", [["A.md"], ["A.md", "B.md"]])
def test_one_fragment_feeds_two_files(lab, edited):
    include = "{% include 'template/parts/guide.md' %}"
    files = {"A.md.jinja": f"A\n\n{include}", "B.md.jinja": include, "parts/guide.md": GUIDE}
    template = lab.template(files, CONFIG + "_exclude: [parts]\n")
    project = lab.project(template.url)
    for name in edited:
        project.write({name: add_after(project.read(name), "before a push.", RULE)})
    sources = merged_proposal(template, project, *edited)
    assert {name: sources[name] for name in files} == files | {
        "parts/guide.md": add_after(GUIDE, "before a push.", RULE)
    }
    template.release()
    project.pull()
    assert project.read("A.md").count(RULE) == project.read("B.md").count(RULE) == 1 and project.changes() == []


def test_plain_file_becomes_a_template_when_it_gains_a_variable(lab):
    template = lab.template({"A.md": "- Use ${{ x }}.\n"})
    project = lab.project(template.url)
    project.write({"A.md": "- Use ${{ x }}.\n- Build harbour-log.\n"})
    sources = merged_proposal(template, project, "A.md")
    assert sources["A.md.jinja"] == "- Use {% raw %}${{ x }}{% endraw %}.\n- Build {{ project_name }}.\n"
    assert "A.md" not in sources


def test_new_and_deleted_files_in_templated_folders(lab):
    folder = "{% if docs %}docs{% endif %}"
    template = lab.template({f"{folder}/old.md": "old\n", f"{folder}/stays.md": "stays\n"}, OPTIONS)
    project = lab.project(template.url)
    new = "Open.\n<!-- wf:project -->\nClosed.\n<!-- /wf:project -->\n"
    project.write({"docs/old.md": None, "docs/harbour-log.md": new, "docs/logo.png": b"PNG\0"})
    sources = merged_proposal(template, project, "docs/old.md", "docs/harbour-log.md", "docs/logo.png")
    assert {name: text for name, text in sources.items() if name.startswith(folder)} == {
        f"{folder}/stays.md": "stays\n",
        f"{folder}/{{{{ project_name }}}}.md": "Open.\n",
        f"{folder}/logo.png": "PNG\0",
    }
    template.release()
    project.pull()
    assert project.read("docs/harbour-log.md") == new


def test_one_key_of_json_goes_without_its_neighbour(lab):
    template = lab.template({"s.json": json.dumps({"allow": ["Read"]}, indent=2) + "\n"})
    project = lab.project(template.url)
    project.write({"s.json": json.dumps({"allow": ["Read", "Grep", "Ours"], "model": "x"}, indent=2) + "\n"})
    assert json.loads(merged_proposal(template, project, project.change("Grep")["id"])["s.json"]) == {
        "allow": ["Read", "Grep"]
    }
    template.release()
    project.pull()
    assert json.loads(project.read("s.json")) == {"allow": ["Read", "Grep", "Ours"], "model": "x"}


def test_how_the_project_saves_its_file_does_not_go_up(template, project):
    project.write({"GUIDE.md": f"\ufeff{GUIDE}{RULE}".replace("\n", "\r\n")})
    assert merged_proposal(template, project, "GUIDE.md")["GUIDE.md"] == f"{GUIDE}{RULE}\n"


def test_proposal_sits_on_the_current_head_though_the_file_has_moved(template, project):
    newer = add_after(GUIDE, "one sentence.", "- Estimate in days.")
    template.push({"GUIDE.md": None, "docs/guide.md.jinja": newer})
    project.write({"GUIDE.md": add_after(GUIDE, "before a push.", RULE)})
    assert merged_proposal(template, project, "GUIDE.md")["docs/guide.md.jinja"] == add_after(newer, "a push.", RULE)


def test_what_the_template_has_or_nearly_has_is_pointed_out(template, project):
    template.push({"GUIDE.md": f"{GUIDE}{RULE}\n"})
    project.write(
        {"GUIDE.md": f"{add_after(GUIDE, 'one sentence.', RULE)}{RULE}\n- Reproduce each bug before fixing it.\n"}
    )
    project.wf("tag", "shared", "GUIDE.md")
    other_scope, has, nearly = project.json("backflow", "--dry-run")["changes"]
    assert [one["result"] for one in (other_scope, has, nearly)] == ["proposed", "upstream", "proposed"]
    assert "GUIDE.md:18" in other_scope["notes"][0] and "GUIDE.md:11" in nearly["notes"][0]


def test_edit_rewords_what_is_sent_now_and_later(lab, template, project):
    lab.stand_in("editor", "import sys; open(sys.argv[1], 'w').write('- Warn customers early.\\n')")
    project.write({"GUIDE.md": GUIDE + "- Phone Brightside Bank on Mondays.\n"})
    project.tag("shared", "Brightside")
    branch = project.with_env(EDITOR="editor").json("backflow", "--yes", "--edit")["branch"]
    project.replace("GUIDE.md", "## Testing\n\n", f"## Testing\n\n{RULE}\n")
    assert merged_proposal(template, project, "GUIDE.md")["GUIDE.md"].endswith("- Warn customers early.\n")
    assert "Brightside" not in template.received() and branch in template.received()
    template.release()
    project.pull()
    assert project.changes() == []


@pytest.mark.parametrize(
    ("name", "source", "gone"),
    [
        ("A.md", "- a\n- Run tests{% if not docs %} and extras{% endif %} first.\n- b\n", "- Run tests first.\n"),
        ("A.md", "## Do\n\n- a\n\n## Never\n\n- b\n{% if not docs %}- c\n{% endif %}", "\n## Never\n\n- b\n"),
        ("a.yml", "a: 1\njobs:\n  b: 2\n{% if not docs %}  c: 3\n{% endif %}", "jobs:\n  b: 2\n"),
    ],
)
def test_an_edit_that_would_garble_other_projects_is_refused(lab, name, source, gone):
    project = lab.project(lab.template({f"{name}.jinja": source}, OPTIONS).url)
    project.replace(name, gone, "")
    project.wf("tag", "shared", name)
    assert "docs=False" in project.json("backflow", "--yes", exit=1)["changes"][0]["reason"]


def test_a_new_table_does_not_adopt_keys_that_only_others_have(lab):
    source = "[a]\nx = 1\n{% if not docs %}y = 2\n{% endif %}"
    template = lab.template({"a.toml.jinja": source}, OPTIONS)
    project = lab.project(template.url)
    project.write({"a.toml": "[a]\nx = 1\n[b]\nz = 3\n"})
    assert merged_proposal(template, project, "a.toml")["a.toml.jinja"] == f"{source}[b]\nz = 3\n"


def test_everyday_words_stay_words(lab):
    template = lab.template({"GUIDE.md": GUIDE}, CONFIG + "runner: rake\n")
    project = lab.project(template.url, project_name="coverage")
    project.write({"GUIDE.md": GUIDE + "- Keep coverage up, and rake through the logs.\n"})
    project.wf("tag", "shared", "GUIDE.md")
    project.wf("backflow", "--allow", "coverage", exit=2)  # no terminal, so it only remembers the word
    assert merged_proposal(template, project, "GUIDE.md")["GUIDE.md"] == project.read("GUIDE.md")


def test_a_section_after_a_required_block_stays_out_of_its_fragment(lab):
    template = lab.our_template()
    project = lab.project(template.url)
    project.write({"AGENTS.md": project.read("AGENTS.md") + "\n## Codex only\n\n- Stay in the sandbox.\n"})
    assert "sandbox" in merged_proposal(template, project, "AGENTS.md")["en/AGENTS.md.jinja"]
