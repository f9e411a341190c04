"""What a project, and whoever it belongs to, is called."""

from dataclasses import dataclass
from pathlib import Path

from syncer.address import parse_remote
from syncer.changes.names import (
    asks_for_owner,
    asks_for_project,
    could_name,
    is_distinctive,
    is_trade_word,
    may_be_name,
)
from syncer.git import Git
from syncer.sync.baseline import Baseline


@dataclass(frozen=True)
class PrivateName:
    """`what` completes "it is ..."."""

    text: str
    what: str


def own_names(baseline: Baseline) -> list[str]:
    """The project's own names, the surest first."""
    answers = [value for question, value in _free_answers(baseline).items() if asks_for_project(question)]
    # A folder is often called after a purpose. An everyday word counts if written as a name, or if it is all we have.
    folders = [
        folder
        for folder in (baseline.project.root.name, baseline.recipe.folder)
        if not is_trade_word(folder) and (is_distinctive(folder) or not folder.islower() or not answers)
    ]
    return list(dict.fromkeys(filter(could_name, answers + folders)))


def private_names(baseline: Baseline) -> list[PrivateName]:
    """Every name that would make a rule one about this project. The template's own owner is no news to it."""
    names = dict.fromkeys(own_names(baseline), "this project's name")
    template = parse_remote(baseline.mirror.url)
    for remote in filter(None, map(parse_remote, remote_addresses(baseline.project.root))):
        *owners, repository = remote.path.split("/")
        known = template.path.casefold().split("/") if template else []
        for name in (repository, *owners[:1]):
            if not is_trade_word(name) and name.casefold() not in known:
                names.setdefault(name, "in this project's address")
    for question, value in _free_answers(baseline).items():
        if may_be_name(question) and (asks_for_owner(question) or not is_trade_word(value)):
            names.setdefault(value, f"this project's answer to `{question}`")
    return [PrivateName(name, what) for name, what in names.items() if could_name(name)]


def remote_addresses(root: Path) -> list[str]:
    listed = Git(root).maybe("config", "--get-regexp", r"^remote\..*\.(push)?url$") or ""
    return [line.partition(" ")[2] for line in listed.splitlines()]


def _free_answers(baseline: Baseline) -> dict[str, str]:
    return {
        question: variable.value.strip()
        for question, variable in baseline.render.variables.items()
        if isinstance(variable.value, str) and not variable.choices and not variable.secret
    }
