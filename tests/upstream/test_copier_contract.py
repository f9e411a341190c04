"""syncer/upstream/copier_private.py builds on Copier's internals. These fail when Copier changes them."""

import inspect
from functools import cached_property

import pytest
from copier import run_copy
from copier._main import Worker
from copier._template import Template
from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment, TemplateSyntaxError
from jinja2.lexer import Lexer
from kit import CONFIG

from syncer.upstream.copier_private import _REQUIRED_QUESTION, _MemoryWorker
from syncer.upstream.jinja_hooks import quicken_lexer


@pytest.mark.parametrize(
    "name", [name for name in vars(_MemoryWorker) if name.startswith("_") and not name.startswith("__")]
)
def test_each_overridden_method_is_still_there_with_its_parameters(name):
    ours = getattr(_MemoryWorker, name)
    assert list(inspect.signature(ours).parameters) == list(inspect.signature(getattr(Worker, name)).parameters)


def test_what_we_preset_is_still_a_cached_property():
    preset = {
        Template: "vcs local_abspath commit commit_hash git_index_modes version questions_data",
        Worker: "template jinja_env match_exclude",
    }
    assert all(isinstance(vars(owner)[name], cached_property) for owner in preset for name in preset[owner].split())


def test_our_render_equals_copiers(lab):
    files = {
        "{% yield item from items %}{{ item }}{% endyield %}/x.md.jinja": "{{ item }} {{ slug }}\n",
        "{% if false %}gone{% endif %}/y.md": "y\n",
        "twin.md": "plain\n",
        "twin.md.jinja": "{{ items|to_json }} {{ _copier_phase }} {{ pathjoin('a', 'b') }}\n",
        "left.out": "excluded\n",
        ".gitattributes": "twin.md.jinja export-ignore\n",
    }
    config = CONFIG + "items: [a, b]\nslug: {when: false, default: '{{ project_name|upper }}'}\n_exclude: ['*.out']\n"
    template = lab.template(files, config)
    adopted = lab.inside("ours/project")
    adopted.wf("adopt", template.url)
    adopted.write({".wf-sync.yml": None})
    assert adopted.files() == lab.project(template.url).files()


def test_copier_names_a_question_without_an_answer_in_the_words_that_we_match(lab):
    lab.write({"template/copier.yml": "team: {type: str}\n"})
    with pytest.raises(ValueError) as raised:
        run_copy(str(lab.path / "template"), lab.path / "project", defaults=True, quiet=True)
    assert _REQUIRED_QUESTION.fullmatch(str(raised.value))[1] == "team"


@given(
    st.lists(
        st.sampled_from(
            [*"{[%#}]-\r\n a", "{{ a }}", "{{ 'a\r\n' }}", "[[ a ]]", "{%- raw %}", "{% endraw %}", "{# a #}"]
        )
    ),
    st.sampled_from([{}, {"variable_start_string": "[[", "variable_end_string": "]]", "lstrip_blocks": True}]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_quickened_lexer_changes_no_token(pieces, options, newline):
    def tokens(lexer):
        try:
            return list(lexer.tokenize("".join(pieces)))
        except TemplateSyntaxError as error:
            return str(error)

    env = Environment(newline_sequence=newline, **options)
    quicken_lexer(env)
    assert env.lexer.rules["root"][0].pattern != Lexer(env).rules["root"][0].pattern
    assert tokens(env.lexer) == tokens(Lexer(env))


@pytest.mark.parametrize("appending", ["", "{% set ignored = items.append('c') %}"], ids=["plain", "appending"])
def test_an_unchanged_source_follows_all_else_that_it_reads(lab, appending):
    files = {
        "version.md.jinja": "{{ _copier_answers._commit }} {{ _copier_conf.vcs_ref_hash }}\n",
        "includes.md.jinja": "{% include 'part.md' %}",
        "imports.md.jinja": "{% from 'macros.md' import word %}{{ word }}\n",
        "waits.md.jinja": "{% include 'later.md' ignore missing %}\n",
        "appends.md.jinja": appending,
        **{f"{name}.md.jinja": "{{ items[:2] }} {{ project_name }}\n" for name in ("same", "run")},
    }
    template = lab.template(files, CONFIG + "items: [a, b]\n")
    template.write({"part.md": "one\n", "macros.md": "{% set word = 'one' %}"})
    template.release()
    project = lab.project(template.url)
    template.write({"part.md": "two\n", "macros.md": "{% set word = 'two' %}", "later.md": "here\n"})
    (template.path / "template/run.md.jinja").chmod(0o755)
    template.release()
    project.pull()
    copied = lab.project(template.url, "copied")
    assert all(project.read(name.removesuffix(".jinja")) == copied.read(name.removesuffix(".jinja")) for name in files)
    assert (project.path / "run.md").stat().st_mode & 0o100
