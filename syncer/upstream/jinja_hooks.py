"""Small additions to the Jinja environment that Copier sets up."""

import re
from collections.abc import Callable
from types import CodeType
from typing import Any

from jinja2 import Environment, FunctionLoader, pass_context
from jinja2.runtime import Context

Marker = Callable[[str, str], str]  # given a source's path and text, the text to render in its place

_VOLATILE = {"ans_random", "random", "random_mac", "shuffle", "password_hash", "strftime", "lipsum"}
_COMPILED_KEPT = 5000
_compiled: dict[tuple[str, str | None, str], CodeType] = {}


def watched(function: Any, on_call: Callable[[], None]) -> Any:
    @pass_context  # also keeps Jinja from calling it only once, while compiling
    def call(context: Context, /, *args: Any, **kwargs: Any) -> Any:
        on_call()
        return context.call(function, *args, **kwargs)

    return call


def watch_volatile(env: Environment, on_call: Callable[[], None]) -> None:
    """Hear of each use of a random value or the clock."""
    for table in (env.filters, env.globals):
        table.update({name: watched(table[name], on_call) for name in _VOLATILE & table.keys()})


def watch_reads(env: Environment, on_variable: Callable[[str], None], on_include: Callable[[], None]) -> None:
    """Hear of each variable that a source looks up, and of each other source that it includes, imports or extends."""

    class WatchingContext(Context):
        def resolve_or_missing(self, key: str) -> Any:
            on_variable(key)
            return super().resolve_or_missing(key)

    def join_path(template: str, parent: str) -> str:
        on_include()
        return template

    env.context_class, env.join_path = WatchingContext, join_path  # type: ignore[method-assign]


def name_unreadable_sources(env: Environment) -> None:
    """The error would otherwise be laid to the source that includes the file."""
    loader = env.loader
    assert loader

    def read(name: str) -> Any:
        try:
            return loader.get_source(env, name)
        except UnicodeDecodeError as error:
            error.reason += f"; save {name} as UTF-8"
            raise

    env.loader = FunctionLoader(read)


def mark_sources(env: Environment, marker: Marker) -> None:
    loader = env.loader
    assert loader
    env.loader = FunctionLoader(lambda name: marker(name, loader.get_source(env, name)[0]))


def quicken_lexer(env: Environment) -> None:
    """Jinja looks for a tag at every character of a source. Let it look only at those that can start one.

    It also searches each piece of text for three kinds of line end, though it has made them all line feeds by then.
    """
    newline = env.newline_sequence
    env.lexer._normalize_newlines = lambda value: value.replace("\n", newline)  # type: ignore[method-assign]
    if env.line_statement_prefix is None and env.line_comment_prefix is None:
        starts = {env.block_start_string[0], env.variable_start_string[0], env.comment_start_string[0]}
        plain = f"[^{re.escape(''.join(sorted(starts)))}]*+"
        rules = env.lexer.rules["root"]
        usual = rules[0].pattern
        quick = re.compile(usual.pattern.replace("(.*?)", f"({plain}(?:.{plain})*?)", 1), usual.flags)
        rules[0] = rules[0]._replace(pattern=quick)


def share_compiled_code(env: Environment, options: str, on_compile: Callable[[], None]) -> None:
    """Compile each source once a process: most are the same in both versions, and for every project of a fleet."""
    compile_source = env.compile

    def compile_once(source: Any, name: str | None = None, filename: str | None = None) -> CodeType:
        if not isinstance(source, str):
            return compile_source(source, name, filename)
        if len(_compiled) > _COMPILED_KEPT:
            _compiled.clear()
        if (source, name, options) not in _compiled:
            _compiled[source, name, options] = compile_source(source, name, filename)
        on_compile()
        return _compiled[source, name, options]

    env.compile = compile_once  # type: ignore[assignment]
