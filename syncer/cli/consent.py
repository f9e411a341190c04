"""The questions that stand between a proposal and what the guards hold back."""

from collections.abc import Sequence

import click

from syncer.backflow.consent import Allowing
from syncer.cli import output
from syncer.forge.author import Author

allow = click.option(
    "--allow", multiple=True, metavar="WORD", help="Send this name or address, now and later. Never a secret."
)


def allowing(words: Sequence[str], *, dry_run: bool, yes: bool) -> Allowing:
    """`--yes` answers neither question: the word stays held, and the author is the template's."""
    if dry_run or yes or not output.interactive():
        return Allowing(words, remember=not dry_run)
    return Allowing(words, _ask_word, _ask_author)


def _ask_word(word: str, what: str) -> bool:
    output.before_prompt()
    return output.confirm(f'"{word}" is {what}. Send it to this template, now and later?')


def _ask_author(for_template: Author, in_project: Author) -> Author:
    output.before_prompt()
    question = f"Send as [t] {for_template}, git's identity for the template, or as [p] {in_project}, this project's?"
    return for_template if output.choose(question, "tp") == "t" else in_project
