import pytest

from syncer.merge.result import Conflict
from syncer.merge.text import marker_lines, merge_text, merge_unrelated

DOC = """\
# Guide

## Start

- Read the handoff.
- Pull before editing.

## Finish

- Stop every server.
- Push your branch.
"""
S, P, X = "- Name entries by date.\n", "- Close the staging tunnel.\n", "- Ask when unsure.\n"


def after(line, new, text=DOC):
    assert text.count(f"{line}\n") == 1
    return text.replace(f"{line}\n", f"{line}\n{new}")


def blended(ours, theirs, base=DOC, path="GUIDE.md"):
    merged = merge_text(path, base, ours, theirs)
    assert merged.outcome == "blended", merged.text
    return merged.text


def conflicts(ours, theirs, base=DOC, path="GUIDE.md"):
    return [part for part in merge_text(path, base, ours, theirs).parts if isinstance(part, Conflict)]


def test_distant_edits_need_only_the_line_merge():
    merged = merge_text("GUIDE.md", DOC, after("handoff.", P), DOC + X)
    assert (merged.outcome, merged.text) == ("merged", after("handoff.", P) + X)


def test_edits_of_neighbouring_lines():
    ours, theirs = DOC.replace("every server", "every dev server"), DOC.replace("your branch", "your own branch")
    assert blended(ours, theirs) == ours.replace("your branch", "your own branch")


def test_a_rule_added_beside_a_deleted_one():
    assert blended(DOC + P, DOC.replace("- Push your branch.\n", "")) == DOC.replace("- Push your branch.\n", P)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (S + P, S, S + P),
        (P + S, S, P + S),
        (S + P, S + X, S + P + X),
        (P + S, S + X, P + S + X),
        (S + P, X + S, X + S + P),
        (S + P, P + S, S + P),
        (S + "- Name entries by date and time.\n", S + X, S + "- Name entries by date and time.\n" + X),
        ("- Run the linter.\n", "- Run the tests.\n", "- Run the linter.\n- Run the tests.\n"),
        ("- 提交前运行测试。\n", "- 提交前更新文档。\n", "- 提交前运行测试。\n- 提交前更新文档。\n"),
        ("\n## Deploy\n\nUse the script.\n", X, X + "\n## Deploy\n\nUse the script.\n"),
        ("\nSleep on it.\n", "\nWrite a summary.\n", "\nSleep on it.\n\nWrite a summary.\n"),
        (P + "  - Twice.\n", X + "  - Twice.\n", P + "  - Twice.\n" + X + "  - Twice.\n"),
    ],
)
@pytest.mark.parametrize("place", ["editing.", "branch."])
def test_insertions_at_one_place_are_united(place, ours, theirs, expected):
    assert merge_text("GUIDE.md", DOC, after(place, ours), after(place, theirs)).text == after(place, expected)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("- Always squash commits before you merge.\n", "- Never squash commits before you merge.\n"),
        ("- Squash commits before merging.\n", "- Before you merge, squash your commits.\n"),
        ("- Always rebase.\n", "- Never rebase.\n"),
        ("- Use tabs for indentation.\n", "- Use spaces for indentation.\n"),
        ("- Wait 5 min.\n", "- Wait 10 min.\n"),
        ("- 合并前必须压缩提交。\n", "- 合并前不要压缩提交。\n"),
        ("- 必须变基。\n", "- 禁止变基。\n"),
        ("- **Editor**: vim.\n", "- **Editor**: whatever you like.\n"),
        ("\n## Deploy\n\nUse the script.\n", "\n## Deploy\n\nAsk operations.\n"),
        ("\n## 3. Deploy\n\nUse the script.\n", "\n## 3. Review\n\nAsk a colleague.\n"),
    ],
)
def test_two_insertions_on_one_subject_conflict(ours, theirs):
    assert conflicts(DOC + ours, DOC + theirs)


def test_a_doubled_step_number_conflicts():
    base = "1. Branch.\n2. Commit.\n"
    assert conflicts(base + "3. Ask for review.\n", base + "3. Deploy it.\n", base)
    base = "1. Branch.\n1. Commit.\n"
    assert blended(base + "1. Ask for review.\n", base + "1. Deploy it.\n", base).count("1.") == 4


def test_a_shared_paragraph_keeps_its_place_beside_an_edited_line():
    base = "Be brief.\n\nBe kind.\n"
    ours = "Be very brief.\n\nName the date.\n\nClose the tunnel.\n\nBe kind.\n"
    assert blended(ours, after("brief.", "\nName the date.\n", base), base) == ours


def test_a_line_that_both_have_survives_either_way_of_settling():
    merged = merge_text("GUIDE.md", "- a\n---\n", "- a\n", "---\n- a\n")
    assert "- a\n" in merged.certain_lines()


def test_an_edit_is_not_carried_into_the_other_side_of_a_conflict():
    base = "One two three.\n- b\n- c\n- d\nFour five six.\n"
    ours, theirs = "Four five six.\nOne two three.\n- b\n- c\n- d\n", "Seven.\n- b\n- c\n- d\nFour five nine.\n"
    assert "nine" in merge_text("GUIDE.md", base, ours, theirs).side(for_template=True)


def test_steps_renumbered_for_a_shared_step_and_a_private_one():
    def steps(*middle):
        return "".join(f"{n}. {step}.\n" for n, step in enumerate(["Branch", *middle, "Commit", "Push"], 1))

    more, fewer = steps("Open the tunnel", "Run all tests"), steps("Run all tests")
    assert blended(more, fewer, steps()) == more == blended(fewer, more, steps())
    assert conflicts(more, steps("Run all tests", "Ask a colleague"), steps())


@pytest.mark.parametrize("edit", ["- Push your own branch.\n", "- Leave a note instead.\n"])
def test_the_same_edit_on_both_sides_with_an_insertion_beside_it(edit):
    theirs = DOC.replace("- Push your branch.\n", edit)
    assert blended(theirs + P, theirs) == theirs + P
    assert blended(theirs + P, theirs + X) == theirs + P + X
    assert blended(theirs.replace(edit, P + edit), theirs) == theirs.replace(edit, P + edit)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (DOC + "  - Even a draft.\n", DOC.replace("- Push your branch.\n", "")),
        (DOC + "  - Even a draft.\n", DOC.replace("- Push your branch.", "- Leave a note instead.")),
        (DOC + P, DOC.partition("\n## Finish")[0]),
        (DOC + P, DOC.replace("- ", "* ")),
        (DOC.replace("Push your", "Never push your"), DOC.replace("- Push your branch.\n", "")),
        (DOC.replace("Push your", "Rebase your"), DOC.replace("your branch", "your tags")),
    ],
    ids=["orphan", "beside a rewrite", "section gone", "new convention", "edited and deleted", "one sentence"],
)
def test_guards(ours, theirs):
    assert conflicts(ours, theirs) and conflicts(theirs, ours)


def test_different_sentences_of_one_line_or_of_a_rewrapped_paragraph():
    base = "Pull before you start. Run all the tests. 完成后写交接。不要跳过。\n"
    ours, theirs = base.replace("you start", "you begin"), base.replace("写交接", "写好交接")
    assert blended(ours, theirs, base) == ours.replace("写交接", "写好交接")
    base = "Pull before you start. Run all\nthe tests. Push when they pass.\n"
    ours = "Pull before you start.\nRun all the tests.\nPush when they pass.\n"
    assert blended(ours, base.replace("they pass", "they all pass"), base) == ours.replace("they pass", "they all pass")


def test_two_edits_of_one_wrapped_sentence_conflict():
    base = "Always squash the commits of a branch\nbefore you merge it into main.\n"
    assert conflicts(base.replace("Always", "Never"), base.replace("before", "after"), base)


def test_names_added_to_one_enumeration():
    base = "Languages: Go, Rust, Python, Java, Ruby.\n"
    merged = blended(base.replace("Go,", "Go, Zig,"), base.replace("Ruby", "Ruby, Lua"), base)
    assert merged == "Languages: Go, Zig, Rust, Python, Java, Ruby, Lua.\n"


def test_tables_merge_by_row_and_cell_but_never_ragged():
    base = "| Role | Model | Reads |\n|---|---|---|\n| lead | big | all |\n"
    assert blended(base.replace("big", "huge"), base.replace("all", "code"), base).endswith("| lead | huge | code |\n")
    tester, writer = "| tester | small | all |\n", "| writer | small | all |\n"
    assert blended(base + tester, base + writer, base) == base + tester + writer
    assert conflicts(base + tester, base + "| tester | medium | docs |\n", base)
    wider = "| Role | Model | Reads | Cost |\n|---|---|---|---|\n| lead | big | all | 9 |\n"
    assert conflicts(base + tester, wider, base)


def test_an_edit_follows_a_moved_section():
    start = "## Start\n\n- Read the handoff.\n- Pull before editing.\n"
    base = after("branch.", X + S)
    moved = base.replace(f"{start}\n", "") + f"\n{start}"
    assert blended(moved, base.replace("the handoff", "the last handoff"), base) == moved.replace(
        "the hand", "the last hand"
    )
    assert blended(after("editing.", P, base), moved, base) == moved + P


def test_a_deleted_rule_stays_deleted_when_the_template_moves_it():
    without = DOC.replace("- Read the handoff.\n", "")
    assert blended(without, without + "- Read the handoff.\n") == without


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (after("handoff.", S), DOC + S, DOC + S),
        (after("handoff.", P + S), DOC + S + X, after("handoff.", P) + S + X),
        (after("handoff.", S.replace("- ", "* ")), DOC + S, DOC + S),
        (after("# Guide", "\nBe brief.\n"), DOC + "\nBe brief.\n", DOC + "\nBe brief.\n"),
        (after("handoff.", S), f"{DOC}\n## Names\n\n{S}", f"{DOC}\n## Names\n\n{S}"),
        (after("handoff.", S + "  - In UTC.\n"), DOC + S, DOC + S + "  - In UTC.\n"),
        (after("# Guide", f"\n## Names\n\n{S}{P}"), f"{DOC}\n## Names\n\n{S}", f"{DOC}\n## Names\n\n{S}{P}"),
        (after("server.", S), DOC.replace("your branch", "your own branch") + S, None),
    ],
)
def test_a_rule_that_arrives_elsewhere_stands_once_in_the_templates_place(ours, theirs, expected):
    assert blended(ours, theirs) == (expected or theirs)


def test_lines_that_belong_at_both_places_stay():
    body = "\n\n- Run the tests.\n\n```sh\nmake\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    ours = after("# Guide", f"\n## Hotfix{body}")
    merged = merge_text("GUIDE.md", DOC, ours, f"{DOC}\n## Release{body}")
    assert (merged.outcome, merged.text) == ("merged", f"{ours}\n## Release{body}")


def test_one_title_with_two_texts_conflicts_even_far_apart():
    ours, theirs = after("# Guide", "\n## Deploy\n\nUse the script.\n"), DOC + "\n## Deploy\n\nAsk operations.\n"
    assert conflicts(ours, theirs) == [Conflict("Use the script.\n", "Ask operations.\n")]


def test_a_project_block_is_never_cut_moved_or_emptied():
    block = f"<!-- wf:project -->\n{S}<!-- /wf:project -->\n"
    assert merge_text("GUIDE.md", DOC, after("handoff.", block), DOC + S).text == after("handoff.", block) + S
    assert block in blended(DOC + block, DOC + S + X)
    wrapped = after("# Guide", "<!-- wf:project -->\n") + "<!-- /wf:project -->\n"
    assert conflicts(wrapped, DOC.replace("- Pull before editing.\n", ""))


def test_front_matter_merges_by_key():
    base = f"---\nname: guide\ntools: [Read]\n---\n{DOC}"
    ours, theirs = base.replace("[Read]", "[Read, Edit]\nmodel: a"), base.replace("[Read]", "[Read, Grep]") + X
    assert blended(ours, theirs, base) == f"---\nname: guide\ntools: [Read, Edit, Grep]\nmodel: a\n---\n{DOC}{X}"


def test_a_conflict_covers_the_fewest_lines_and_the_rest_is_blended():
    ours = DOC.replace("Read the", "Skim the").replace("before editing", "before any editing") + P
    merged = merge_text("GUIDE.md", DOC, ours, DOC.replace("Read the", "Study the") + X)
    marked = "<<<<<<< project\n- Skim the handoff.\n=======\n- Study the handoff.\n>>>>>>> template\n"
    assert merged.text == (ours + X).replace("- Skim the handoff.\n", marked)
    assert marker_lines(merged.text) == [5]


def test_lines_added_to_one_code_block_must_each_stand_alone():
    block = "```\nmake build{}\n```\n".format
    assert blended(block("\nmake docs"), block("\nruff check"), block("")) == block("\nmake docs\nruff check")
    assert conflicts(block(" \\\n  --fast"), block(" \\\n  -j4"), block(""))


def test_unrelated_texts():
    assert merge_unrelated("GUIDE.md", DOC + P, DOC).text == DOC + P == merge_unrelated("GUIDE.md", DOC, DOC + P).text
    assert merge_unrelated("GUIDE.md", DOC + P, DOC + X).parts == (DOC, Conflict(P, X))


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
