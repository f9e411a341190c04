import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from syncer.forge.inert import code, fenced, fit, inline, plain

PIECES = [
    *"`\\\n\r *_[]()<>!#@/~-&|>:.中",
    "```",
    "~~~",
    "@ann",
    "#1",
    "fixes ",
    "/close",
    "<img src=x>",
    "![a](b)",
    "a",
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
parse = MarkdownIt().enable(["table", "strikethrough"]).parse


@given(hostile, hostile)
@example("`@ann`@bo", "`a`中`@ann")
def test_inline_text_only_shows(text, name):
    _, paragraph, _ = parse(f"Why: {inline(text)} in {code(name)}")
    assert {child.type for child in paragraph.children} <= {"text", "code_inline"}
    assert not any(re.search(r"[@#!]\w", child.content) for child in paragraph.children if child.type == "text")
    assert not inline(text).startswith(("/", "#", ">", "- "))


@given(hostile)
def test_nothing_leaves_a_fence(text):
    block = fenced(text, "diff")
    assert [token.type for token in parse(f"{block}\nafter")] == [
        "fence",
        "paragraph_open",
        "inline",
        "paragraph_close",
    ]
    assert not re.search(r"(?m)^/", block)


@given(st.lists(hostile, max_size=8), st.integers(60, 200))
def test_a_cut_body_leaves_nothing_open(texts, limit):
    body = "\n\n".join(f"Why: {inline(text)}\n\n{fenced(text)}" for text in texts)
    cut = fit(body, limit)
    assert len(cut) <= limit
    assert cut == body or parse(cut)[-2].content.startswith("(Cut to fit")


@pytest.mark.parametrize("make", [inline, code, fenced, plain])
@pytest.mark.parametrize("target", ["#12", "a/b#12", "GH-12", "https://x.test/a/b/issues/12", "issue #12", "PROJ-12"])
def test_no_issue_is_closed(make, target):
    assert re.search(r"(?i)closes:? → ", make(f"It Closes: {target}"))


def test_titles_mention_nobody():
    assert plain("请@ann 看\n#12, !3 [skip ci] a@x.test") == "请＠ann 看 ＃12, ！3 (skip ci) a@x.test"


@pytest.mark.parametrize("make", [inline, plain])
def test_ordinary_words_stay(make):
    text = "It's slow (2.5 s), so fix and/or run `make test` in check_all - twice! 先查记忆，再动手。"
    assert make(text) == text
