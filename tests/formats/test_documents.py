import pytest
from hypothesis import given
from hypothesis import strategies as st

from syncer.diff import Hunk, hunks, unified
from syncer.formats.data import read_data
from syncer.formats.markdown import rules
from syncer.likeness import similarity
from syncer.limits import LimitError
from syncer.text import lines

FRAGMENTS = [
    "",
    "text",
    "# T",
    "- a",
    "  - b",
    "1. c",
    "```",
    "    d",
    "> q",
    "| x |",
    "|---|",
    "---",
    "k: v",
    "<p>",
    "\r",
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map(lambda found: "".join(f"{line}\n" for line in found))


def replayed(old, new):
    result, at = [], 0
    for hunk in hunks(old, new):
        assert hunk.start > at or not (result or at)
        result += old[at : hunk.start] + new[hunk.new_start : hunk.new_end]
        at = hunk.end
    return result + old[at:]


@given(texts, texts)
def test_hunks_lead_from_the_old_to_the_new(old, new):
    assert replayed(lines(old), lines(new)) == lines(new)


def test_hunks_of_long_texts_without_a_unique_line():
    old = [str(n * n % 7) for n in range(20_000)]
    new = ["x" if n % 1_000 == 0 else item for n, item in enumerate(old)]
    assert replayed(old, new) == new
    assert sum(hunk.end - hunk.start for hunk in hunks(old, new)) == 20


def test_an_inserted_section_is_cut_at_its_heading():
    old = lines("## A\n\n- x\n\n## C\n\n- x\n")
    assert hunks(old, [*old[:4], "## B\n", *old[1:]]) == [Hunk(4, 4, 4, 8)]


def test_unified():
    old = "".join(f"{n}\n" for n in range(1, 10))
    assert (
        unified("f", old, old.replace("5", "x"))
        == "--- a/f\n+++ b/f\n@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+x\n 6\n 7\n 8\n"
    )
    assert unified("f", None, "a\n") == "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n"
    assert unified("f", old, old) == ""


def test_similarity():
    assert similarity("- Test before you push.", "before you PUSH, test") == 1
    assert (
        similarity("合并前必须压缩提交", "合并前不要压缩提交")
        > 0.6
        > similarity("合并前必须压缩提交", "下班前关闭服务")
    )


def test_rules():
    text = "---\na: b\n---\n# T\n\n- a\n  more\n  - b\n\n  ```\n  # x\n  ```\n\n"
    text += "## U\n| h |\n|---|\n| r |\n\n[l]: x\n\n> - q\n"
    assert [(rule.kind, rule.start, rule.end, rule.level, rule.headings) for rule in rules(text, "f")] == [
        ("front_matter", 0, 3, 0, ()),
        ("heading", 3, 4, 1, ()),
        ("item", 5, 7, 1, ("T",)),
        ("item", 7, 8, 2, ("T",)),
        ("code", 9, 12, 0, ("T",)),
        ("heading", 13, 14, 2, ("T",)),
        ("row", 14, 16, 0, ("T", "U")),
        ("row", 16, 17, 0, ("T", "U")),
        ("other", 18, 19, 0, ("T", "U")),
        ("quote", 20, 21, 0, ("T", "U")),
    ]


@given(texts)
def test_rules_cover_each_line_that_is_not_blank_once(text):
    source = lines(text)
    covered = [at for rule in rules(text, "f") for at in range(rule.start, rule.end) if source[at].strip()]
    assert covered == [at for at, line in enumerate(source) if line.strip()]


@pytest.mark.parametrize("opening", [">", "- "])
def test_deep_nesting_is_refused(opening):
    with pytest.raises(LimitError, match=r"deep\.md"):
        rules(opening * 10_000 + "x\n", "deep.md")


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("json", '// top\n{ "a": [1,2,], /* b */ "c//": {\n  // none\n} } // end\n'),
        (
            "toml",
            '# top\na = """x\n#y"""\n[t."u v"] # c\nd = 2020-01-01 10:00:00\n[[w]]\ne = { f = [1, # g\n] }\n[w.x]\n',
        ),
        ("yaml", "# top\n---\na: &x\n  - b: 1 # c\n    d:\n  -\n    - e\nf: *x\ng: >-\n  h\n\ni: {j: [k, ], l}\n---\n"),
    ],
)
def test_data_is_read_without_losing_a_character(form, text):
    assert read_data(text, form, "f").text == f"\n{text}"


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ("json", '{"a": 1 "b": 2}'),
        ("json", '{"a": 1, "a": 2}'),
        ("json", "{} x"),
        ("yaml", "a: 1\na: 2"),
        ("toml", "a ="),
    ],
)
def test_faulty_data_has_no_tree(form, text):
    assert read_data(f"{text}\n", form, "f") is None
