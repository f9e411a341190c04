"""How a difference is cut into changes."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import GUIDE, add_after

from syncer.changes.change import apply_changes
from syncer.changes.find import find_changes
from syncer.disk import File


def changes(path, base, ours):
    return find_changes(path, File(base.encode()), File(ours.encode()))


@pytest.mark.parametrize(
    ("path", "base", "ours", "diffs"),
    [
        ("a.md", "A.\n", "A.\n\nB.\n\nC\nwraps.\n", ["+B.\n", "+C\n+wraps.\n"]),
        ("a.md", "# T\n", "# T\n\n## A\n\n- a\n\n## B\n\n- b\n", ["+## A\n+\n+- a\n", "+## B\n+\n+- b\n"]),
        ("a.md", "- a\n", "- a\n- b\n  - under b\n- c\n", ["+- b\n+  - under b\n", "+- c\n"]),
        ("a.md", "|h|\n|-|\n|a|\n", "|h|\n|-|\n|a|\n|b|\n|c|\n", ["+|b|\n", "+|c|\n"]),
        ("a.md", "- Tag it.\n", "- Ours.\n- Tag it twice.\n", ["+- Ours.\n", "-- Tag it.\n+- Tag it twice.\n"]),
        ("a.md", "- Tag the release.\n", "- Buy milk.\n", ["-- Tag the release.\n", "+- Buy milk.\n"]),
        ("a.yml", "a: 1\n", "a: 1\n# why\nb:\n  c: 2\nd: 3\n", ["+# why\n+b:\n+  c: 2\n", "+d: 3\n"]),
        ("a.toml", "a = 1\n", "a = 1\nb = 2\n[t]\nc = 3\n", ["+b = 2\n", "+[t]\n+c = 3\n"]),
        (".gitignore", "a\n", "a\nb\nc\n", ["+b\n", "+c\n"]),
        ("a.md", GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n").rstrip(), []),
    ],
)
def test_each_change_is_one_rule(path, base, ours, diffs):
    assert [change.diff for change in changes(path, base, ours)] == diffs


def test_any_one_json_key_applies_alone():
    base = {"allow": ["Read"], "env": {"A": "1"}}
    ours = {"allow": ["Read", "Edit", "Grep"], "env": {"A": "1"}, "more": {"B": "2"}, "model": "x"}
    old, new = (json.dumps(data, indent=2) + "\n" for data in (base, ours))
    assert [json.loads(apply_changes(old, [change])) for change in changes("a.json", old, new)] == [
        base | {"allow": ["Read", "Edit"]},
        base | {"allow": ["Read", "Grep"]},
        base | {"more": {"B": "2"}},
        base | {"model": "x"},
    ]


def test_a_rule_keeps_the_blank_line_that_its_neighbour_brought():
    found = changes("a.md", "Intro.\n", "Intro.\n\n- private\n- shared\n")
    assert apply_changes("Intro.\n", found[1:]) == "Intro.\n\n- shared\n"


def test_an_unclosed_project_block_runs_to_the_end():
    found = changes("a.md", GUIDE, add_after(GUIDE, "riskiest step.", "<!-- WF:project -->") + "- Ours.\n")
    assert [change.private for change in found] == [True, True]


LINES = ["", "", "# One", "## Two", "- a rule", "- a second rule", "  - nested", "text", "```", "|a|", "|-|", "k: v"]
documents = st.lists(st.sampled_from([*LINES, "<!-- wf:project -->", "<!-- /wf:project -->"]), max_size=14).map(
    lambda lines: "".join(f"{line}\n" for line in lines)
)


@given(st.sampled_from(["a.md", "a.yml", "a.py"]), documents, documents)
def test_all_changes_together_are_the_file_and_their_ids_differ(path, base, ours):
    found = changes(path, base, ours)
    assert apply_changes(base, found) == ours
    assert len({change.id for change in found}) == len(found)


def test_how_an_editor_lays_json_out_is_no_change():
    base = json.dumps({"b": [1], "a": 2}, indent=2) + "\n"
    assert changes("a.json", base, json.dumps({"a": 2, "b": [1]})) == []
    (added,) = changes("a.json", base, json.dumps({"b": [1, 3], "a": 2}, indent=4))
    assert added.diff == "+    3\n"
