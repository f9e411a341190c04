"""What holds for every merge of data, patterns and code. Results are worked out from the edits, or asked of git."""

import json
import subprocess
import tomllib
from io import StringIO
from itertools import count, product

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from syncer.merge.result import Conflict
from syncer.merge.text import merge_text, merge_unrelated

PATHS = st.sampled_from(["a.json", "a.yml", "a.toml"])
STYLES = st.tuples(*[st.integers(0, 2)] * 3)
FATES = st.lists(st.sampled_from(["keep", "edit", "remove", "add"]), min_size=2, max_size=2)


def saved(path, content, style):
    if path == "a.json":
        return json.dumps(content, indent=[2, 4, "\t"][style]) + "\n"
    if path == "a.toml":
        return tomlkit.dumps(content)
    writer, stream = YAML(), StringIO()
    writer.indent(*[(2, 2, 0), (2, 4, 2), (4, 6, 4)][style])
    writer.dump(json.loads(json.dumps(content)), stream)
    return stream.getvalue()


def loaded(path, text):
    return {"a.json": json.loads, "a.toml": tomllib.loads, "a.yml": YAML(typ="safe").load}[path](text)


def merged(path, contents, styles):
    return merge_text(path, *(saved(path, content, style) for content, style in zip(contents, styles, strict=True)))


def written(rows):
    return "".join(f"{row}\n" for row in rows)


def settlements(result):
    """The file for each way to settle its conflicts."""
    choices = [(part.ours, part.theirs) if isinstance(part, Conflict) else (part,) for part in result.parts]
    return map("".join, product(*choices))


@st.composite
def edits_apart(draw, words=None, depth=0):
    """A base, two sides that never touch one key, and the mapping with the edits of both."""
    words = words or (chr(97 + number % 26) * 3 + chr(97 + number // 26) * 3 for number in count())
    versions = [{"fixed": "value"} for _ in range(4)]
    for _ in range(draw(st.integers(1, 4))):
        key, side = next(words), draw(st.sampled_from([1, 2]))
        action = draw(st.sampled_from(["edit", "remove", "add", "enter", "enter"] if depth < 2 else ["edit", "add"]))
        if action == "enter":
            values = draw(edits_apart(words, depth + 1))
        else:
            old = None if action == "add" else next(words)
            new = None if action == "remove" else draw(st.sampled_from([next(words), [next(words)], "two\nlines\n", 7]))
            values = [new if at in (side, 3) else old for at in range(4)]
        for version, value in zip(versions, values, strict=True):
            version.update({} if value is None else {key: value})
    return versions


@given(PATHS, edits_apart(), STYLES)
def test_edits_of_different_keys_all_hold_however_the_files_are_laid_out(path, versions, styles):
    assert loaded(path, merged(path, versions[:3], styles).text) == versions[3]


@given(PATHS, edits_apart(), st.integers(1, 2))
def test_a_project_that_only_reformatted_gets_the_update_in_its_format(path, versions, style):
    base, new = ({"first": {"list": ["item"]}, **version} for version in (versions[0], versions[3]))
    assert merged(path, [base, base, new], [0, style, 0]).text == saved(path, new, style)


PERMISSIONS = st.lists(st.sampled_from(["Read", "Edit", "Grep", "Bash(ls)", "WebFetch", "Task"]), unique=True)


@given(PATHS, PERMISSIONS, PERMISSIONS, PERMISSIONS, STYLES)
def test_a_set_has_each_addition_once_and_no_removal(path, base, ours, theirs, styles):
    result = merged(path, [{"allow": items} for items in (base, ours, theirs)], styles)
    if result.outcome == "conflict":
        assert {*base} - {*ours} - {*theirs}  # only what both removed can have been replaced
    else:
        expected = ({*ours} & {*theirs}) | ({*ours, *theirs} - {*base})
        assert sorted(loaded(path, result.text)["allow"]) == sorted(expected)


@given(PATHS, st.integers(0, 4), st.data(), st.booleans(), STYLES)
def test_insertions_into_a_sequence_conflict_just_when_at_one_place(path, length, data, as_steps, styles):
    def item(command):
        return {"shell": "sh", "run": command} if as_steps else command

    base = [item("make") for _ in range(min(length, 1))] + [item(f"step {number}") for number in range(1, length)]
    here, there = (data.draw(st.integers(0, length)) for _ in range(2))
    ours, theirs = [*base[:here], item("ours"), *base[here:]], [*base[:there], item("theirs"), *base[there:]]
    result = merged(path, [{"steps": steps} for steps in (base, ours, theirs)], styles)
    found = [loaded(path, text)["steps"] for text in settlements(result)]
    at = there + (there > here)
    assert found == ([ours, theirs] if here == there else [[*ours[:at], item("theirs"), *ours[at:]]])


@given(PATHS, st.lists(FATES, min_size=1, max_size=4), STYLES)
def test_settling_for_one_side_gives_that_sides_value_of_each_disputed_key(path, fates, styles):
    base, sides = {"first": 0}, [{"first": 0}, {"first": 0}]
    for number, pair in enumerate(fates):
        key, old = "kqxz"[number] * 4, f"old {number}"
        base |= {} if "add" in pair else {key: old}
        for name, side, fate in zip(("ours", "theirs"), sides, pair, strict=True):
            if fate == "add" or (fate != "remove" and key in base):
                side[key] = old if fate == "keep" else f"{name}{number}"
    result = merged(path, [base, *sides], styles)
    for for_template, (side, other) in ((False, sides), (True, sides[::-1])):
        expected = {key: (other if side.get(key) == base.get(key) else side).get(key) for key in side | other}
        found = loaded(path, result.side(for_template=for_template))
        assert found == {key: value for key, value in expected.items() if value is not None}


HOOKS = st.lists(st.tuples(st.sampled_from(["Bash", "Edit"]), st.sampled_from("abcd")), unique=True, min_size=1)


@given(HOOKS, HOOKS, st.booleans(), st.booleans())
def test_joined_settings_run_each_hook_of_both_once(ours, theirs, ours_grouped, theirs_grouped):
    def settings_with(hooks, is_grouped):
        groups = {}
        for matcher, command in hooks:
            group = groups.setdefault(matcher if is_grouped else (matcher, command), {"matcher": matcher, "hooks": []})
            group["hooks"].append({"type": "command", "command": f"echo > {command}"})
        return saved("a.json", {"hooks": {"PreToolUse": list(groups.values())}}, 0)

    result = merge_unrelated("a.json", settings_with(ours, ours_grouped), settings_with(theirs, theirs_grouped))
    groups = json.loads(result.text)["hooks"]["PreToolUse"]
    found = [(group["matcher"], hook["command"][-1]) for group in groups for hook in group["hooks"]]
    assert sorted(found) == sorted({*ours, *theirs})


@given(st.lists(st.tuples(*[st.integers(1, 12)] * 2), min_size=1, max_size=4))
def test_requirements_take_the_higher_of_two_raised_pins_and_both_additions(raised):
    def pins(versions, *more):
        return written([*(f"package{number}==1.{version}" for number, version in enumerate(versions)), *more])

    ours, theirs = zip(*raised, strict=True)
    result = merge_text("requirements.txt", pins([0] * len(raised)), pins(ours, "mine"), pins(theirs, "yours"))
    assert result.text == pins(map(max, raised), "mine", "yours")


@st.composite
def edited_lines(draw, rows, most):
    base = draw(st.lists(rows, max_size=most, unique=True))
    versions = [base]
    for _ in range(2):
        side = list(base)
        for _ in range(draw(st.integers(1, 2))):
            at = draw(st.integers(0, len(side)))
            added = draw(st.lists(rows.filter(lambda row: row not in base), max_size=2))
            side[at : at + draw(st.integers(0, 1))] = added
        versions.append(side)
    return versions


def git(folder, *args):
    return subprocess.run(["git", *args], cwd=folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("patterns")
    assert git(folder, "init").returncode == 0
    return folder


PATTERNS = st.sampled_from(["*.log", "!keep.log", "!*.log", "keep.*", "!keep.*", "d/", "d/*", "!d/keep.log", "a", "b"])
FILES = ["x.log", "keep.log", "keep.txt", "d/x", "d/keep.log", "a", "b"]


@given(edited_lines(PATTERNS, 4))
def test_git_ignores_a_path_as_both_sides_do(repository, versions):
    def ignored(text):
        (repository / ".gitignore").write_text(text)
        return {*git(repository, "check-ignore", *FILES).stdout.split()}

    base, ours, theirs = map(written, versions)
    result = merge_text(".gitignore", base, ours, theirs)
    if result.outcome == "conflict":
        assert "!" in base + ours + theirs or not {*versions[0]} <= {*versions[1]} & {*versions[2]}
    else:
        mine, new = ignored(ours), ignored(theirs)
        assert mine & new <= ignored(result.text) <= mine | new
        assert {*versions[1], *versions[2]} - {*versions[0]} <= {*result.text.split()}


@settings(max_examples=100)
@given(edited_lines(st.integers(0, 30), 8))
def test_code_merges_as_git_merges_it(repository, versions):
    base, ours, theirs = texts = [written(rows) for rows in versions]
    for name, text in zip("bot", texts, strict=True):
        (repository / name).write_text(text)
    by_git = git(repository, "merge-file", "-p", "o", "b", "t")
    result = merge_text("a.py", base, ours, theirs)
    assert result.outcome == "conflict" if by_git.returncode else result.text == by_git.stdout
