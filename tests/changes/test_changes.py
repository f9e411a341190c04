"""How a difference is cut into changes, and how some of them are put on the base."""

import json
import tomllib

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from kit import GUIDE, add_after

from syncer.changes.comparison import Comparison
from syncer.changes.find import find_changes
from syncer.changes.selection import with_only
from syncer.disk import File
from syncer.formats.document import ScopeError
from syncer.formats.documents import same_wording
from syncer.formats.registry import format_of


def changes(path, base, ours):
    return find_changes(path, File(base.encode()), File(ours.encode()))


def each_alone(path, base, ours):
    comparison = Comparison(path, base, ours)
    return [with_only(comparison, [change.id]) for change in comparison.changes]


@pytest.mark.parametrize(
    ("path", "base", "ours", "diffs"),
    [
        ("a.md", "A.\n", "A.\n\nB.\n\nC\nwraps.\n", ["+B.\n", "+C\n+wraps.\n"]),
        (".cursorrules", "A.\n", "A.\n\nC\nwraps.\n", ["+C\n+wraps.\n"]),
        ("a.md", "# T\n", "# T\n\n## A\n\n- a\n- b\n\n## Empty\n", ["+- a\n", "+- b\n", "+## Empty\n"]),
        ("a.md", "- a\n", "- a\n- b\n  - under b\n", ["+- b\n", "+  - under b\n"]),
        ("a.md", "A.\n", "A.\n\n|h|\n|-|\n|a|\n|b|\n", ["+|a|\n", "+|b|\n"]),
        ("a.md", "- Tag it.\n", "- Ours.\n- Tag it twice.\n", ["+- Ours.\n", "-- Tag it.\n+- Tag it twice.\n"]),
        ("a.md", GUIDE, GUIDE.replace("## Testing", "## Checks"), ["-## Testing\n+## Checks\n"]),
        ("a.md", "Run `a  b`.\n", "Run `a b`.\n", ["-Run `a  b`.\n+Run `a b`.\n"]),
        ("a.md", "A.\n", "A.\n\n<!-- kit:start -->\n- Theirs.\n<!-- kit:end -->\n", []),
        ("a.mdc", "---\nglobs: *.ts\n---\n", "---\nglobs: *.ts\nalways: true\n---\n", ["+always: true\n"]),
        ("a.yml", "a: 1\n", "a: 1\nb:\n  c: 2\n  d: 3  # why\n", ["+  c: 2\n", "+  d: 3  # why\n"]),
        ("a.yml", "s:\n- run: a\n", "s:\n- run: a\n- run: b\n  if: c\n", ["+- run: b\n+  if: c\n"]),
        ("a.yml", "a:\n  - 'x'\n", 'a:\n    - "x"\n', []),
        ("a.toml", "a = 1\n", "a = 1\nb = 2\n[t]\nc = 3\n", ["+b = 2\n", "+c = 3\n"]),
        ("a.code-workspace", '{"a": [1]}\n', '{"a": [1, 2], "b": 3}\n', ["+2\n", '+"b": 3\n']),
        ("a.json", '{\n  "b": [1],\n  "a": 2\n}\n', '{"a": 2, "b": [1]}\n', []),
        (".gitignore", "a\n", "a\n\nb\nc\n", ["+b\n", "+c\n"]),
        (".gitignore", "a\n", "a\n# BEGIN kit\nb\n# END kit\n", []),
        ("a.py", "a\nb\nc\n", "a\nx\ny\nc\n\n", ["-b\n+x\n+y\n", "+\n"]),
        ("a.md", GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n").rstrip(), []),
    ],
)
def test_each_change_is_one_rule(path, base, ours, diffs):
    assert [change.diff for change in changes(path, base, ours)] == diffs


def test_a_file_with_none_of_its_rules_left_is_one_change():
    (change,) = changes("a.md", GUIDE, "# Ours\n\n- Ring the bell.\n- Feed the cat.\n")
    assert (change.kind, change.added) == ("rewritten", "# Ours\n\n- Ring the bell.\n- Feed the cat.\n")


def test_a_rule_brings_its_scope_and_nothing_else_of_it():
    ours = GUIDE + "\n## Never\n\nSecret.\n\n### Git\n\nOn main:\n\n* Private.\n* Force push.\n"
    assert each_alone("a.md", GUIDE, ours)[-1] == GUIDE + "\n## Never\n\n### Git\n\nOn main:\n\n* Force push.\n"


def test_a_rule_goes_up_in_the_templates_formatting():
    base = "1. Branch.\n2. Commit, but *only* your own work.\n\n- One.\n- Two.\n"
    ours = "1. Branch.\n1. Test _all_ of it.\n1. Commit, but _only_ your own work.\n\n* One.\n* Two.\n* Three.\n"
    step, item = each_alone("a.md", base, ours)
    assert (step, item) == (base.replace("2. ", "2. Test *all* of it.\n3. "), base + "- Three.\n")


def test_a_rule_under_a_heading_with_another_meaning_does_not_go_alone():
    comparison = Comparison("a.md", GUIDE, GUIDE.replace("## Shipping", "## Forbidden") + "- Force push.\n")
    heading, rule = (change.id for change in comparison.changes)
    with pytest.raises(ScopeError, match="line 14"):
        with_only(comparison, [rule])
    assert with_only(comparison, [heading, rule]) == comparison.ours.text


def test_a_section_goes_with_its_last_rule():
    comparison = Comparison("a.md", GUIDE, GUIDE.partition("\n## Shipping")[0])
    ids = [change.id for change in comparison.changes]
    assert "## Shipping" in with_only(comparison, ids[:1]) and with_only(comparison, ids) == comparison.ours.text


def test_any_one_json_key_applies_alone():
    base = {"allow": ["Read"], "env": {}}
    ours = {"allow": ["Read", "Edit", "Grep"], "env": {"A": "1"}, "more": {"B": "2", "C": "3"}}
    results = each_alone("a.json", json.dumps(base, indent=2) + "\n", json.dumps(ours, indent=4) + "\n")
    expected = [{"allow": ["Read", "Edit"]}, {"allow": ["Read", "Grep"]}, {"env": {"A": "1"}}]
    expected += [{"more": {"B": "2"}}, {"more": {"C": "3"}}]
    assert [json.loads(text) for text in results] == [base | change for change in expected]
    assert results[0] == json.dumps(base | expected[0], indent=2) + "\n"


def test_a_new_toml_array_beside_an_edited_one_can_be_shared():
    base, ours = '[t]\na = [\n  "x",\n]\n', '[t]\na = [\n  "x",\n  "y",\n]\nb = [\n  "z",\n]\n'
    results = [tomllib.loads(text)["t"] for text in each_alone("a.toml", base, ours)]
    assert results == [{"a": ["x", "y"]}, {"a": ["x"], "b": ["z"]}]


def test_an_unclosed_project_block_runs_to_the_end():
    found = changes("a.md", GUIDE, add_after(GUIDE, "riskiest step.", "<!-- WF:project ours -->") + "- Ours.\n")
    assert found and all(change.private for change in found)


LINES = ["", "", "## One", "### Two", "- a rule", "- a second rule", "  - nested", "text", "Do:", "```", "k: v"]
documents = st.lists(st.sampled_from(LINES), max_size=14).map(lambda lines: "".join(f"{line}\n" for line in lines))


@given(st.sampled_from(["a.md", "a.md", "a.txt", "a.py"]), documents, documents)
def test_all_changes_together_are_the_file_and_their_ids_differ(path, base, ours):
    comparison = Comparison(path, base, ours)
    assert len({change.id for change in comparison.changes}) == len(comparison.changes)
    assert not comparison.changes or base != ours
    try:
        result = with_only(comparison, comparison.differences)
    except ScopeError:
        assume(False)
    assert same_wording(format_of(path), result, ours, path)


def test_an_underscore_is_formatting_only_where_it_emphasises():
    assert not changes("A.md", "- Skip _all_ of tmp_ and __this__.\n", "- Skip *all* of tmp\\_ and **this**.\n")
    assert changes("A.md", "- Skip tmp_ files.\n", "- Skip tmp* files.\n")


def test_a_key_that_is_only_scope_comes_without_its_comment():
    assert each_alone("a.yml", "a: 1\n", "a: 1\nb: # for Brightside\n  c: 1\n  d: 2\n")[1] == "a: 1\nb:\n  d: 2\n"


def test_a_new_table_is_set_off_as_the_project_has_it():
    ours = "[project]\nname = 1\n\n[tool]\nx = 1\n"
    assert each_alone("a.toml", "[tool]\nx = 1\n", ours) == [ours]


def test_a_row_does_not_go_under_other_columns():
    base, ours = "| Use | Avoid |\n|---|---|\n| a | b |\n", "| Avoid | Use |\n|---|---|\n| b | a |\n| pip | uv |\n"
    comparison = Comparison("A.md", base, ours)
    with pytest.raises(ScopeError):
        with_only(comparison, [comparison.changes[-1].id])


@pytest.mark.parametrize(
    ("opening", "closing"),
    [("BEGIN KIT", "END KIT (do not edit)"), ("BEGIN KIT\n  generated", "END KIT"), ("prettier:start", "prettier:end")],
)
def test_another_tools_block_is_no_change(opening, closing):
    assert not changes("A.md", GUIDE, f"{GUIDE}\n<!-- {opening} -->\n- Read the manual.\n<!-- {closing} -->\n")


def test_a_rule_of_a_file_without_a_title_goes_below_the_templates():
    base = "# Guide\n\n## Start\n\n- Pull.\n"
    assert "# Guide\n\n- Be brief.\n\n## Start\n\n- Pull.\n" in each_alone("A.md", base, f"- Be brief.\n{base[8:]}")


def test_composed_and_decomposed_accents_are_one_wording():
    assert not changes("A.md", "- Ask Zo\u00eb.\n", "- Ask Zoe\u0308.\n")


@pytest.mark.parametrize("space", ["\xa0", "\u3000"], ids=["no-break", "ideographic"])
def test_a_project_block_may_be_typed_with_any_space(space):
    block = "\n<!-- wf:project -->\n- Ours.\n<!-- /wf:project -->\n".replace(" ", space)
    assert [change.private for change in changes("A.md", GUIDE, GUIDE + block)] == [True]


@pytest.mark.parametrize(
    "line",
    [
        "- Sign every tag. <!-- wf:project -->Except for Hooli.<!-- /wf:project -->",
        "- Sign every <!-- wf:project -->Hooli <!-- /wf:project -->tag.",
        "- Sign all tags. <!-- wf:project -->Not those for Hooli, which ships them itself.<!-- /wf:project -->",
    ],
)
def test_a_rule_with_a_project_block_in_it_is_not_taken_for_removed(line):
    found = changes("A.md", "- Sign every tag.\n- Keep commits small.\n", f"{line}\n")
    assert [change.diff for change in found if not change.private] == ["-- Keep commits small.\n"]


def test_a_rule_brings_the_lead_in_that_stands_in_its_item():
    ours = "- Pull.\n- Deploy with care.\n\n  Never do these:\n  - Skip the tests.\n"
    assert each_alone("A.md", "- Pull.\n", ours)[-1] == ours


def test_stored_ids_under_such_a_lead_in_still_hold():
    base = "- Deploy with care.\n\n  Never do these:\n  - Push.\n\nNever: <!-- why -->\n\n- Guess.\n"
    ours = add_after(add_after(base, "Push.", "  - Skip the tests."), "Guess.", "- Drop tables.")
    assert [change.id for change in changes("A.md", base, ours)] == ["a7ecbb7ceb41", "8d22ddd2fcb9"]


@pytest.mark.parametrize(
    "added",
    [
        "\n**Only in emergencies:**\n\nPush to main.\n",
        "\n**On staging**\n\nYou may:\n\n- Push to main.\n",
        "\n❌ Bad\n\n```sh\ngit push -f\n```\n",
        "\n<never>\n\n- Push to main.\n",
    ],
)
def test_a_rule_does_not_go_without_its_label(added):
    comparison = Comparison("A.md", GUIDE, GUIDE + added)
    ids = [change.id for change in comparison.changes]
    assert with_only(comparison, ids) == GUIDE + added
    with pytest.raises(ScopeError, match="would stay here"):
        with_only(comparison, ids[1:])


def test_a_hook_does_not_go_without_its_changed_matcher():
    def settings(matcher, *commands):
        hooks = [{"type": "command", "command": command} for command in commands]
        return json.dumps({"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": hooks}]}}, indent=2) + "\n"

    ours = settings("Read", "log.sh", "approve.sh")
    comparison = Comparison("settings.json", settings("Bash", "log.sh"), ours)
    ids = [change.id for change in comparison.changes]
    assert with_only(comparison, ids) == ours
    with pytest.raises(ScopeError):
        with_only(comparison, ids[1:])


def test_moving_a_json_pattern_is_a_change_only_past_one_that_it_overrules():
    base = '{"bash": {"*": "ask", "pwd": "allow", "ls": "allow"}}\n'
    assert not changes("a.json", base, '{"bash": {"*": "ask", "ls": "allow", "pwd": "allow"}}\n')
    (moved,) = changes("a.json", base, '{"bash": {"pwd": "allow", "ls": "allow", "*": "ask"}}\n')
    assert moved.is_move


def test_the_stored_id_of_an_edited_json_key_holds_wherever_it_stands():
    base = '{"bash": {"*": "ask", "pwd": "allow", "ls": "allow"}}\n'
    (moved,) = changes("a.json", base, '{"bash": {"pwd": "allow", "ls": "allow", "*": "deny"}}\n')
    assert [moved.id] == [change.id for change in changes("a.json", base, base.replace("ask", "deny"))]
