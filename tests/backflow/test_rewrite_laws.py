"""Whatever the source and the edit, a rewrite that is not refused renders as the edit."""

from hypothesis import assume, example, given
from hypothesis import strategies as st
from jinja2 import Environment

from syncer.backflow.generalise import Dialect, Vocabulary
from syncer.backflow.jobs import EditedFile
from syncer.backflow.refusal import Refused
from syncer.backflow.trace import Tracer

ANSWERS = {"name": "harbour-log", "on": True, "off": False}
signs = st.sampled_from(["", "", "-", "+"])
texts = st.lists(st.sampled_from(["\n", "\n", " ", "  ", "- a", "b c", "# H", "规则"]), max_size=4).map("".join)


def block(words):
    return st.builds(lambda left, right: f"{{%{left} {words} {right}%}}", signs, signs)


def joined(*pieces):
    return st.tuples(*pieces).map("".join)


leaves = st.one_of(
    texts,
    st.sampled_from(["{{ name }}", "{{- name|upper -}}", "{# note #}", "{% set x = 1 %}"]),
    joined(st.just("{% raw %}"), texts, st.just("{{ x }}"), texts, block("endraw")),
)
sources = st.recursive(
    leaves,
    lambda inner: st.one_of(
        joined(inner, inner, inner),
        joined(block("if on"), inner, block("endif")),
        joined(block("if off"), inner, block("else"), inner, block("endif")),
    ),
)
typed = st.sampled_from(["\n", " ", "new", "- d\n", "harbour-log", "{", "{{", "}}", "{% endraw %}", "{#", "${{ y }}"])
envops = st.fixed_dictionaries(dict.fromkeys(["trim_blocks", "lstrip_blocks", "keep_trailing_newline"], st.booleans()))


@given(
    sources, envops, st.lists(st.tuples(st.integers(0, 60), st.integers(0, 4), st.lists(typed, max_size=3)), max_size=3)
)
@example("a{% if on %}\n {% endif %}b", {"lstrip_blocks": True}, [(1, 1, [])])
def test_rewritten_source_renders_as_the_edited_file(source, options, edits):
    def render(text):
        return Environment(**options).from_string(text).render(ANSWERS)

    options = {"keep_trailing_newline": True, **options}
    tracer = Tracer(Dialect(options))
    trace = tracer.read(render(tracer.mark("a.md", source)))
    assert trace.text == render(source)
    edited = trace.text
    for start, length, new in edits:
        edited = edited[:start] + "".join(new) + edited[start + length :]
    # The final newline is the template's own affair.
    assume(edited != trace.text and edited.endswith("\n") == trace.text.endswith("\n") and trace.text)
    body = edited if edited.endswith("\n") else f"{edited}\n"
    try:
        job = EditedFile("a.md", trace, tracer.sources, Vocabulary.of(ANSWERS)).job([], body)
    except Refused:
        assume(False)
    assert job.wanted.decode() == edited
    assert render(tracer.sources["a.md"].edited(edit for edit, _ in job.patch.edits)[0]) == edited
