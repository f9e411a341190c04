"""A template's languages, and a source's counterparts in the other ones."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from syncer.formats.registry import is_markdown
from syncer.upstream.recipe import Render

OWED = "translation owed"  # a comment with these words marks a rule in a source
OWED_SIGN = "\ufdd3"  # a noncharacter, which holds that comment's place in a text
_PROSE = re.compile(r"(?i)\.(txt|rst|adoc)$")
_SUFFIX = re.compile(r"\.(jinja2?|j2|tmpl)$")
_LANGUAGE = re.compile(
    r"(?i)[._-]?(?<![a-z0-9])(?:en|zh|cn|ja|ko|de|fr|es|pt|ru|it|nl|tr|vi|english|chinese)"
    r"(?:[_-](?:hans|hant|cn|tw|hk|us|gb|br))?(?![a-z0-9])"
)


def other_languages(render: Render) -> dict[str, dict[str, str]]:
    """For each other language that the template offers, the answer that chooses it."""
    for name, variable in render.variables.items():
        if re.fullmatch(r"(?i)(\w+_)?(lang|language|locale)", name) and _LANGUAGE.fullmatch(str(variable.value)):
            return {str(choice): {name: choice} for choice in variable.choices if choice != variable.value}
    return {}


def plain_name(source: str) -> str:
    """The file's name, without conditions and the template suffix."""
    return re.sub(r"\{%.*?%\}", "", _unsuffixed(source)).rpartition("/")[2]


def translations_owed(edited: Iterable[str], sources: Iterable[str]) -> dict[str, list[str]]:
    """The `counterparts` of documents. A script or a setting owes no translation."""
    found = counterparts(edited, sources).items()
    return {one: others for one, others in found if is_markdown(plain_name(one)) or _PROSE.search(plain_name(one))}


def counterparts(edited: Iterable[str], sources: Iterable[str]) -> dict[str, list[str]]:
    """For each edited source, those that differ from it only by a language in their path and were not edited too."""
    changed, everything = set(edited), set(sources)
    by_neutral_path = defaultdict(list)
    for source in sorted(everything):
        by_neutral_path[_neutral(source)].append(source)
    touched, found = set(map(_unsuffixed, changed)), {}
    for source in sorted(changed):  # a new file is owed in each language's folder
        others = by_neutral_path[_neutral(source)] or sorted(_in_sibling_folders(source, everything))
        found[source] = [other for other in others if _unsuffixed(other) not in touched]
    return {source: others for source, others in found.items() if others}


def _unsuffixed(source: str) -> str:
    """A source gains the suffix with its first variable or comment."""
    return _SUFFIX.sub("", source)


@cache
def _neutral(path: str) -> str:
    return re.sub("/+", "/", _LANGUAGE.sub("", _unsuffixed(path))).removeprefix("/")


def _in_sibling_folders(source: str, sources: set[str]) -> set[str]:
    parts = source.split("/")
    depth = next((depth for depth, part in enumerate(parts[:-1]) if _LANGUAGE.fullmatch(part)), None)
    if depth is None:
        return set()
    others = (other.split("/") for other in sources)
    folders = {other[depth] for other in others if other[:depth] == parts[:depth] and other[depth + 1 :]}
    return {"/".join([*parts[:depth], name, *parts[depth + 1 :]]) for name in folders if _LANGUAGE.fullmatch(name)}
