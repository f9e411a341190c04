"""What holds for every merge. Each side's new words are unique, so that they can be traced into the result."""

import json
import re
import tomllib
from collections import Counter
from io import StringIO

import tomlkit
from hypothesis import assume, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from syncer.formats.documents import same_wording
from syncer.formats.markdown import read_markdown
from syncer.formats.registry import format_of
from syncer.merge.text import marker_lines, merge_text, merge_unrelated
from syncer.text import lines

PATHS = ["a.md", "a.sh", ".gitignore", ".gitattributes", "a.json", "a.yml", "a.toml"]
SHAPES = [
    *(
        "",
        "",
        "- @",
        "- @",
        "  - @",
        "1. @",
        "# @",
        "## @",
        "@.",
        "One @. Two @.",
        "规则@。",
        "> @",
        "| @ | @ |",
        "|---|---|",
    ),
    *("```", "---", "@: @", "  @: [@]", '@ = "@"', "[@]", "!@", "- Run all the tests.", "## Notes", "a, b, c, d, @"),
    *("<!-- wf:project -->", "<!-- /wf:project -->", "{", "}", '"@": 1,', "\udcb9 @ "),
]
NEW_WORD = re.compile(r"(?:ours|theirs)[a-z]+")
BASE_WORD, WORD = re.compile(r"base[a-z]+"), re.compile(r"(?:ours|theirs|base)[a-z]+")


def namer(side):
    numbers = iter(range(10_000))
    return lambda *_: side + "".join(chr(97 + int(digit) * 2) * 6 for digit in str(next(numbers)))


@st.composite
def texts(draw):
    def written(name, most):
        return [re.sub("@", name, shape) + "\n" for shape in draw(st.lists(st.sampled_from(SHAPES), max_size=most))]

    base, shared = written(namer("base"), 12), written(namer("both"), 3)
    versions = [base]
    for name in (namer("ours"), namer("theirs")):
        text = list(base)
        for action in draw(st.lists(st.sampled_from(["add", "add", "share", "delete", "edit", "move"]), max_size=4)):
            at, length = draw(st.integers(0, len(text))), draw(st.integers(1, 3))
            if action in ("add", "share"):
                text[at:at] = shared if action == "share" else written(name, 3)
            elif action == "edit":
                text[at : at + 1] = [f"{line[:-1]} {name()}\n" for line in text[at : at + 1]]
            else:
                taken, text[at : at + length] = text[at : at + length], []
                at = draw(st.integers(0, len(text)))
                text[at:at] = taken * (action == "move")
        versions.append(text)
    return ["".join(text) for text in versions]


def with_a_rule_of_each_side(versions):
    """Then no merge is trivial."""
    tops = ("- one\n", "- one\n- oursfirst\n", "- theirsfirst\n- one\n")
    return [f"## Top\n\n{top}\n## Rest\n\n{text}" for top, text in zip(tops, versions, strict=True)]


@st.composite
def data(draw):
    def value(name, depth):
        kind = draw(st.sampled_from(["word", "word", "common", "list", "map"] if depth < 3 else ["word"]))
        if kind in ("list", "map"):
            items = [value(name, depth + 1) for _ in range(draw(st.integers(0, 3)))]
            return items if kind == "list" else {key(name): item for item in items}
        return name() if kind == "word" else draw(st.sampled_from([1, True, "x", "-v", "two\nlines\n"]))

    def key(name):
        return draw(st.sampled_from(["name", "a", name()]))

    def changed(old, name, depth):
        action = draw(st.sampled_from(["keep", "enter", "enter", "enter", "replace"])) if depth else "enter"
        if action != "enter" or not isinstance(old, list | dict):
            return value(name, depth) if action == "replace" else old
        pairs = old.items() if isinstance(old, dict) else enumerate(old)
        new = [(at, changed(item, name, depth + 1)) for at, item in pairs if draw(st.integers(0, 5)) < 5]
        for _ in range(draw(st.integers(0, 2))):
            new.insert(draw(st.integers(0, len(new))), (key(name), value(name, depth + 1)))
        return dict(new) if isinstance(old, dict) else [item for _, item in new]

    name = namer("base")
    base = {key(name): value(name, 1) for _ in range(draw(st.integers(1, 4)))}
    return [base, *(changed(base, namer(side), 0) for side in ("ours", "theirs"))]


def saved(path, content, style):
    if path == "a.json":
        return json.dumps(content, indent=[2, 4, None][style]) + "\n"
    if path == "a.toml":
        return tomlkit.dumps(content)
    writer, stream = YAML(), StringIO()
    writer.indent(*[(2, 2, 0), (2, 4, 2), (4, 4, 2)][style])
    writer.dump(content, stream)
    return stream.getvalue()


def without_title(text, base):
    """A title is no rule, and where the two differ, the project's stands."""
    rules = read_markdown(text, "a.md", read_markdown(base, "a.md")).rules
    return "".join(rule.text for rule in rules if rule.role != "title")


def check_nothing_is_lost(merged, ours, theirs):
    for for_template, side in ((False, ours), (True, theirs)):
        assert {*NEW_WORD.findall(side)} <= {*NEW_WORD.findall(merged.side(for_template=for_template))}
    assert bool(marker_lines(merged.text)) == (merged.outcome == "conflict")
    assert merged.text.endswith("\n") or not merged.text


@given(st.sampled_from(["a.md", "a.sh", ".gitignore"]), texts())
def test_an_addition_far_from_the_other_sides_edits_is_merged_with_them(path, versions):
    """Unlike an unchanged side, this reaches the engine."""
    head = "## Top\n\n- first\n{}- second\n- third\n\n## Rest\n\n"
    base, changed, _ = (re.sub(r"(?m)^(# |\{|!)", "x ", text) for text in versions)
    assume(base != changed)
    plain, edited = head.format("") + base, head.format("") + changed
    added, both = (head.format("- oursadded\n") + text for text in (base, changed))
    for ours, theirs in ((added, edited), (edited, added)):
        merged = merge_text(path, plain, ours, theirs)
        assert merged.outcome != "conflict" and same_wording(format_of(path), merged.text, both, path)


@given(st.sampled_from(["a.md"] * 6 + PATHS), texts())
def test_additions_are_in_the_result_or_on_their_side_of_a_conflict(path, versions):
    base, ours, theirs = versions
    for merged, old in ((merge_text(path, base, ours, theirs), base), (merge_unrelated(path, ours, theirs), "")):
        check_nothing_is_lost(merged, ours, without_title(theirs, old) if path == "a.md" else theirs)


@given(texts().map(with_a_rule_of_each_side))
def test_the_same_update_merged_twice_changes_nothing_more(versions):
    base, ours, theirs = versions
    once = merge_text("a.md", base, ours, theirs)
    assume(once.outcome != "conflict")
    twice = merge_text("a.md", base, once.text, theirs)
    assert Counter(WORD.findall(twice.side(for_template=False))) == Counter(WORD.findall(once.text))


@given(texts().map(with_a_rule_of_each_side))
def test_in_a_clean_merge_each_new_rule_has_the_scope_that_its_side_gave_it(versions):
    base, ours, theirs = versions
    merged = merge_text("a.md", base, ours, theirs)
    assume(merged.outcome != "conflict")
    old = read_markdown(base, "a.md")
    result = {rule.wording: rule for rule in read_markdown(merged.text, "a.md", old).rules}
    for side in (ours, theirs):
        for rule in read_markdown(side, "a.md", old).rules:
            if rule.kind == "item" and NEW_WORD.fullmatch(rule.wording):
                scopes = ([BASE_WORD.findall(outer) for outer in one.scope] for one in (rule, result[rule.wording]))
                assert next(scopes) == next(scopes)


@given(st.sampled_from(["a.md", "a.sh", ".gitignore"]), texts())
def test_a_line_that_one_side_deleted_and_the_other_left_alone_is_gone(path, versions):
    base, ours, theirs = versions
    for line in lines(base):
        if "base" in line:
            without = "".join(other for other in lines(ours) if other != line)
            merged = merge_text(path, base, without, base + "".join(f"{word}\n" for word in NEW_WORD.findall(theirs)))
            assert line not in lines(merged.side(for_template=False))


@given(st.sampled_from(PATHS[-3:]), data(), st.tuples(*[st.integers(0, 2)] * 3))
def test_merged_data_parses_and_keeps_every_addition(path, contents, styles):
    base, ours, theirs = (saved(path, content, style) for content, style in zip(contents, styles, strict=True))
    parse = {"a.json": json.loads, "a.toml": tomllib.loads, "a.yml": YAML(typ="safe").load}[path]
    for merged in (merge_text(path, base, ours, theirs), merge_unrelated(path, ours, theirs)):
        check_nothing_is_lost(merged, ours, theirs)
        if merged.outcome != "conflict":
            parse(merged.text)
