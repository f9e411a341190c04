import tomllib
from pathlib import Path

import pytest

from syncer.formats.documents import same_wording
from syncer.merge.result import Conflict
from syncer.merge.text import marker_lines, merge_text, merge_unrelated

TABLE = tomllib.loads(Path(__file__).with_name("markdown_cases.toml").read_text("utf-8"))
DOC = TABLE["base"]
ITEMS = {"S": "- Name entries by date.\n", "P": "- Close the staging tunnel.\n", "X": "- Ask when unsure.\n"}


def edited(base, pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in base
        base = base.replace(old, new.format(**ITEMS))
    return base


@pytest.mark.parametrize("path", ["GUIDE.md", ".cursorrules"])
@pytest.mark.parametrize("case", TABLE["cases"].values(), ids=TABLE["cases"])
def test_case(case, path):
    assert case.keys() <= {"base", "ours", "theirs", "merged", "one_way"}  # a case below a table's header is its key
    base = case.get("base", DOC)
    sides = [edited(base, case[side]) for side in ("ours", "theirs")]
    for ours, theirs in [sides] if case.get("one_way") else [sides, sides[::-1]]:
        merged = merge_text(path, base, ours, theirs)
        if "merged" in case:
            assert merged.text == edited(base, case["merged"])
        else:
            assert merged.outcome == "conflict", merged.text
            assert {*merged.side(for_template=False).splitlines()} <= {*ours.splitlines(), *theirs.splitlines()}


def test_only_what_git_could_not_merge_is_called_a_blend():
    theirs = DOC + ITEMS["X"]
    assert merge_text("GUIDE.md", DOC, DOC.replace("the handoff", "a handoff"), theirs).outcome == "merged"
    assert merge_text("GUIDE.md", DOC, DOC + ITEMS["P"], theirs).outcome == "blended"


def test_a_conflict_holds_whole_rules_and_the_rest_is_merged():
    base = DOC.replace("the handoff.", "the handoff\n  from its first line.")
    ours, theirs = base.replace("Read", "Skim") + ITEMS["P"], base.replace("Read", "Study") + ITEMS["X"]
    merged = merge_text("GUIDE.md", base, ours, theirs)
    rule = "- {} the handoff\n  from its first line.\n"
    assert merged.parts[1:] == (
        Conflict(rule.format("Skim"), rule.format("Study")),
        (ours + ITEMS["X"]).split("line.\n")[1],
    )
    assert marker_lines(merged.text) == [5]


def test_unrelated_texts_are_one_only_if_either_has_all_of_the_other():
    more = DOC + ITEMS["P"]
    assert merge_unrelated("GUIDE.md", more, DOC).text == more
    assert same_wording("markdown", merge_unrelated("GUIDE.md", DOC.replace("- ", "* "), more).text, more, "GUIDE.md")
    assert merge_unrelated("GUIDE.md", more, DOC + ITEMS["X"]).parts == (DOC, Conflict(ITEMS["P"], ITEMS["X"]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n<<<<<<< before updating\nb\n||||||| last\nc\n=======\nd\n>>>>>>> after updating\n", [2]),
        ("Title\n=======\n\n<<<<<<< alone\n", []),
        ("```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n```\n", []),
        ("```\n<<<<<<< project\na\n=======\nb\n>>>>>>> template\n```\n", [2]),
        ("<<<<<<< HEAD\n```sh\n=======\n```\n>>>>>>> x\n```\n<<<<<<< HEAD\n=======\n>>>>>>> x\n", [1, 7]),
    ],
)
def test_marker_lines(text, expected):
    assert marker_lines(text) == expected


def test_the_projects_side_of_a_disputed_procedure_has_all_its_steps():
    base = "# Guide\n\n1. Pull the branch.\n2. Run the tests.\n3. Push the result.\n"
    ours = base.replace("the tests", "the slow tests")
    merged = merge_text("GUIDE.md", base, ours, "# Guide\n\nUse the release script.\n")
    assert merged.parts[1:] == (Conflict(ours.removeprefix("# Guide\n"), ""),)


def test_the_templates_edit_is_shown_though_the_project_put_the_rule_under_a_disputed_one():
    base = "- Run all the tests.\n\nKeep each commit small and tidy.\n"
    ours = "- Run all the tests.\n  - Keep each commit small and tidy.\n"
    merged = merge_text("GUIDE.md", base, ours, "Keep each commit small and tidy. Sign it.\n")
    assert merged.outcome == "conflict" and "Sign it." in merged.side(for_template=True)
