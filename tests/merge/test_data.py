import json

import pytest

from syncer.limits import LimitError
from syncer.merge.result import Conflict
from syncer.merge.text import merge_text, merge_unrelated

SETTINGS = """\
{
  // What runs without asking.
  "allow": [
    "Read", // harmless
  ],
  /* Looks. */
  "theme": "dark"
}
"""
STEPS = """\
steps:
  - name: Check out
    uses: actions/checkout@v4
  - name: Test  # slow
    run: |
      make build
      make test
"""


def blended(path, base, ours, theirs):
    merged = merge_text(path, base, ours, theirs)
    assert merged.outcome == "blended", merged.text
    return merged.text


def conflicts(path, base, ours, theirs):
    return [part for part in merge_text(path, base, ours, theirs).parts if isinstance(part, Conflict)]


def test_json_keeps_comments_and_trailing_commas():
    def edited(item, key):
        return SETTINGS.replace("harmless\n", f"harmless\n{item}").replace('"dark"', f'"dark",\n{key}')

    mine, new = '    "Edit", // ours\n', '    // Searching.\n    "Grep",\n'
    merged = blended("settings.json", SETTINGS, edited(mine, '  "a": 1 // one'), edited(new, '  "b": 2'))
    assert merged == edited(mine + new, '  "a": 1, // one\n  "b": 2')


@pytest.mark.parametrize("indent", [4, "\t"])
def test_json_takes_the_layout_that_the_project_gave_it(indent):
    def saved(indent, allow, **more):
        return json.dumps({"allow": allow, **more}, indent=indent) + "\n"

    ours = saved(indent, ["Read", "Bash(git diff --stat a b)"])
    theirs = saved(2, ["Read", "Bash(git diff --stat a c)"], env={"A": ["1"]})
    expected = saved(indent, ["Read", "Bash(git diff --stat a b)", "Bash(git diff --stat a c)"], env={"A": ["1"]})
    assert blended("settings.json", saved(2, ["Read"]), ours, theirs) == expected


@pytest.mark.parametrize(
    ("path", "base", "ours", "theirs", "expected"),
    [
        ("a.json", "{}", '{"a": {"x": 1}}', '{"a": {"y": 2}}', '{"a": {"x": 1, "y": 2}}'),
        ("a.json", '["a", "b"]', '["b"]', '["a", "c", "b"]', '["c", "b"]'),
        ("a.json", '["b", "a"]', '["a", "b"]', '["b", "c", "a"]', '["a", "b", "c"]'),
        ("a.yml", "a:", "a:\n  - x", "a:\n- y", "a:\n  - x\n  - y"),
        ("a.yml", "a:\n  x: 1", "a:\n    x: 2", "a:\n  x: 1\n  y: |\n    t", "a:\n    x: 2\n    y: |\n      t"),
        ("a.yml", "a: 1 # old", "a: 2 # old", "a: 1 # new", "a: 2 # new"),
        ("a.yml", "a: &x 1\nb: *x", "a: &x 2\nb: *x", "a: &x 1\nb: *x\nc: !Ref d", "a: &x 2\nb: *x\nc: !Ref d"),
        ("a.yml", "a: 1\n---\nb: 1", "a: 1\n---\nb: 1\nc: 1", "a: 1\n---\nb: 1\nd: 1", "a: 1\n---\nb: 1\nc: 1\nd: 1"),
        ("a.yml", "a: 1", "a: 1\nb: \udcb9\udce6", "a: 1\nc: 2", "a: 1\nb: \udcb9\udce6\nc: 2"),
        ("a.yml", "- a\n- b", "- a\n- x # new", "- x # new\n- a\n- b", "- a\n- x # new"),
        ("a.yml", "a: 1", "x: 1\na: 1", "# y\ny: 1\na: 1", "x: 1\n# y\ny: 1\na: 1"),
        ("a.yml", "args: [-q]", "args: [-q, --fix]", "args: [-q, -x]", "args: [-q, --fix, -x]"),
        ("a.toml", 'd = ["a>=1"]', 'd = ["a>=2"]', 'd = ["a>=1", "b"]', 'd = ["a>=2", "b"]'),
        ("a.toml", "[t]\na = 1", "[t]\na = 1\n\n[u]\nb = 2", "[t]\na = 1\nc = 3", "[t]\na = 1\nc = 3\n\n[u]\nb = 2"),
        (
            "a.toml",
            "[[t]]\nid = 1",
            "[[t]]\nid = 1\n[[t]]\nid = 2",
            "[[t]]\nid = 1\nx = 0",
            "[[t]]\nid = 1\nx = 0\n[[t]]\nid = 2",
        ),
        (".gitignore", "a", "a\n*.log\nb", "a\n*.tmp\nb", "a\n*.log\n*.tmp\nb"),
        (".gitignore", "a", "a\n!keep.log", "a\n*.log", "a\n*.log\n!keep.log"),
        (".gitignore", "a\nb\nc", "x\na\nb\nc", "a\nb\nc\nx", "a\nb\nc\nx"),
        (".gitignore", "x\na\nb\nx", "a\nb\nx", "x\na\nb", "a\nb\nx"),
        (".gitattributes", "", "*.png binary", "* text=auto", "* text=auto\n*.png binary"),
    ],
)
def test_merges(path, base, ours, theirs, expected):
    assert merge_text(path, *(f"{text}\n" * bool(text) for text in (base, ours, theirs))).text == f"{expected}\n"


@pytest.mark.parametrize(
    ("path", "base", "ours", "theirs"),
    [
        ("a.json", '{"a": 0}', '{"a": 1}', '{"a": true}'),
        ("a.json", '{"a": {"x": 1}}', "{}", '{"a": {"x": 2}}'),
        ("a.yml", "v: [old]", "v: [mine]", "v: [yours]"),
        ("a.yml", "v: [a, b, c]", "v: [b, a, c]", "v: [a, c, b]"),
        ("a.yml", "args: [run]", "args: [run, -j, '2']", "args: [run, -n, '2']"),
        ("a.yml", "rules: []", "rules: [Always squash before you merge]", "rules: [Never squash before you merge]"),
        ("a.yml", "a: 1\nb: 1\nc: 1", "x: 1\na: 1\nb: 1\nc: 1", "a: 1\nb: 1\nc: 1\nx: 2"),
        ("a.yml", "a: &x 1\nb: 2\nc: 3", "b: 2\nc: 3", "a: &x 1\nb: 2\nc: 3\nd: *x"),
        ("a.toml", "d = []", 'd = ["ruff>=1"]', 'd = ["ruff>=2"]'),
        ("a.toml", "a = 1", "a = 1\nt.x = 1", "a = 1\nt = 2"),
        (".gitignore", "a", "a\n!dist", "a\ndist"),
        (".gitattributes", "a x", "a x\n*.sh eol=lf", "a x\n*.sh eol=crlf"),
    ],
)
def test_conflicts(path, base, ours, theirs):
    assert conflicts(path, *(f"{text}\n" for text in (base, ours, theirs)))


def test_steps_are_matched_by_name_and_scripts_by_line():
    lint = "  - name: Lint\n    run: make lint\n"
    ours = STEPS.replace("make build", "make -j4 build").replace("@v4\n", f"@v4\n{lint}")
    theirs = STEPS.replace("make test", "make test-all").replace("@v4", "@v5")
    assert blended("ci.yml", STEPS, ours, theirs) == ours.replace("make test", "make test-all").replace("@v4", "@v5")


@pytest.mark.parametrize(("path", "entry"), [("a.yml", "{}: 1\n"), ("a.yml", "- {}\n"), ("a.toml", "{} = 1\n")])
def test_a_clean_line_merge_that_doubles_an_entry_is_mended(path, entry):
    base, added = "".join(map(entry.format, "abc")), entry.format("x")
    assert blended(path, base, added + base, base + added) in (added + base, base + added)


def test_a_conflict_in_data_is_one_line_and_the_rest_is_merged():
    base = '{\n  "a": 1,\n  "b": 1\n}\n'
    merged = merge_text("a.json", base, '{\n  "a": 2,\n  "b": 1,\n  "c": 1\n}\n', '{\n  "a": 3,\n  "b": 4\n}\n')
    assert merged.parts == ("{\n", Conflict('  "a": 2,\n', '  "a": 3,\n'), '  "b": 4,\n  "c": 1\n}\n')


def test_data_that_never_parsed_merges_as_lines():
    base = "{{ if on }}\nport: [80\nhost: example\n"
    merged = blended("a.yml", base, base.replace("80", "81"), base.replace("example", "other"))
    assert merged == "{{ if on }}\nport: [81\nhost: other\n"


def test_unrelated_files_merge_by_key_and_pattern():
    def hook(command):
        return {"hooks": [{"type": "command", "command": command}]}

    ours = json.dumps({"model": "a", "hooks": {"Stop": [hook("say done")]}}, indent=4)
    theirs = json.dumps({"hooks": {"Stop": [hook("wf-sync hook stop")], "Start": []}}, indent=2)
    both = {"model": "a", "hooks": {"Stop": [hook("say done"), hook("wf-sync hook stop")], "Start": []}}
    assert merge_unrelated("settings.json", f"{ours}\n", f"{theirs}\n").text == json.dumps(both, indent=4) + "\n"
    assert (
        merge_unrelated(".gitignore", "dist\n.env\n", ".env\n\n# Notes\ntmp\n").text == "dist\n.env\n\n# Notes\ntmp\n"
    )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.json", "[" * 10_000 + "]" * 10_000),
        ("a.toml", "a = " + "[" * 10_000 + "]" * 10_000),
        ("a.yml", "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))),
    ],
    ids=["json", "toml", "alias bomb"],
)
def test_data_past_a_limit_is_refused(path, text):
    with pytest.raises(LimitError, match=path):
        merge_text(path, "1\n", f"{text}\n", "2\n")
