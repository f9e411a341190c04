import json
import tomllib
from functools import partial
from pathlib import Path

import pytest

from syncer.limits import LimitError
from syncer.merge.prose import merge_front_matter
from syncer.merge.result import Conflict
from syncer.merge.text import merge_text, merge_unrelated

CASES = tomllib.loads((Path(__file__).parent / "data_cases.toml").read_text("utf-8"))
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
      make lint
      make test
"""


def text(written):
    return written and written.removesuffix("\n") + "\n"


def blended(path, base, ours, theirs):
    merged = merge_text(path, base, ours, theirs)
    assert merged.outcome == "blended", merged.text
    return merged.text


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


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    path, given = CASES[case]["path"], CASES[case]
    merge = partial(merge_text, path, text(given["base"])) if "base" in given else partial(merge_unrelated, path)
    ours, theirs = text(given["ours"]), text(given["theirs"])
    merged = merge(ours, theirs)
    if "result" in given:
        assert merged.text == text(given["result"])
    else:
        assert merged.outcome == merge(theirs, ours).outcome == "conflict", merged.text
    if "sides" in given:
        found = [[part.ours, part.theirs] for part in merged.parts if isinstance(part, Conflict)]
        assert found == [list(map(text, sides)) for sides in given["sides"]]


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        (
            "globs: *.ts",
            "globs: *.ts\na: 1",
            "globs: *.tsx\nb: Use when: x",
            "globs: *.tsx\na: 1\nb: Use when: x",
        ),
        ("n: a\nglobs: *.ts", "x: 1\nn: a\nglobs: *.ts", "n: a\nglobs: *.ts\nx: 1", "x: 1\nn: a\nglobs: *.ts"),
        ("n: a\nglobs: *.ts", "x: 1\nn: a\nglobs: *.ts", "n: a\nglobs: *.ts\nx: 2", None),
        ("paths:\n  - a", "paths:\n  - a\n  - *.c", "paths:\n  - a\n  - *.h", "paths:\n  - a\n  - *.c\n  - *.h"),
        ("hint: [a] [b]", "hint: [a] [c]", "hint: [d] [b]", None),
        ("", "globs: *.ts", "name: a", "globs: *.ts\nname: a"),
        ("a: 1", "", "a: 2", None),
    ],
)
def test_front_matter_need_not_be_yaml(base, ours, theirs, expected):
    def fenced(inside):
        return f"---\n{inside}\n---\n" if inside else ""

    merged = merge_front_matter(fenced(base), fenced(ours), fenced(theirs))
    assert merged.outcome == "conflict" if expected is None else merged.text == fenced(expected)


def test_bytes_that_are_not_utf8_survive():
    merged = merge_text("a.yml", "a: 1\n", "a: 1\nb: \udcb9\udce6\n", "a: 1\nc: 2\n")
    assert merged.text == "a: 1\nb: \udcb9\udce6\nc: 2\n"


def test_steps_are_matched_by_name_and_scripts_by_line():
    lint = "  - name: Lint\n    run: make lint\n"
    ours = STEPS.replace("make build", "make -j4 build").replace("@v4\n", f"@v4\n{lint}")
    theirs = STEPS.replace("make test", "make test-all").replace("@v4", "@v5")
    assert blended("ci.yml", STEPS, ours, theirs) == ours.replace("make test", "make test-all").replace("@v4", "@v5")


@pytest.mark.parametrize(
    ("path", "entry"), [("a.yml", "{}: 1\n"), ("requirements.txt", "{}\n"), ("a.toml", "{} = 1\n")]
)
def test_a_clean_line_merge_that_doubles_an_entry_is_mended(path, entry):
    base, added = "".join(map(entry.format, "abc")), entry.format("x")
    assert blended(path, base, added + base, base + added) in (added + base, base + added)


def test_a_conflict_in_data_is_one_line_and_the_rest_is_merged():
    base = '{\n  "a": 1,\n  "b": 1\n}\n'
    merged = merge_text("a.json", base, '{\n  "a": 2,\n  "b": 1,\n  "c": 1\n}\n', '{\n  "a": 3,\n  "b": 4\n}\n')
    assert merged.parts == ("{\n", Conflict('  "a": 2,\n', '  "a": 3,\n'), '  "b": 4,\n  "c": 1\n}\n')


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
