"""What the user has agreed to send to one template. It is this checkout's own: a commit must not carry it to others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from syncer.disk import File, digest, read_file, state_folder, write_file
from syncer.errors import without_credentials
from syncer.forge.author import Author


@dataclass(frozen=True)
class Allowing:
    """One run's `--allow` words and ways to ask. `ask` gets a word and what it is; a dry run does not `remember`."""

    words: Sequence[str] = ()
    ask: Callable[[str, str], bool] | None = None
    ask_author: Callable[[Author, Author], Author] | None = None
    remember: bool = True


class RememberedConsent:
    def __init__(self, root: Path, template: str, allowing: Allowing) -> None:
        self._folder = state_folder(root) / "consent" / digest(without_credentials(template))[:20]
        self._allowing = allowing
        self._answered: dict[str, bool] = {}

    def allows(self, word: str, what: str, spellings: Sequence[str] = ()) -> bool:
        """Only a word that a guard held is ever stored, so a secret given to `--allow` is not."""
        key = word.casefold()
        if key not in self._answered:
            ask = self._allowing.ask
            self._answered[key] = any(map(self.has_allowed, (word, *spellings))) or bool(ask and ask(word, what))
            if self._answered[key]:
                self._remember(key, "allowed")
        return self._answered[key]

    def has_allowed(self, word: str) -> bool:
        """Without asking."""
        key = word.casefold()
        return key in map(str.casefold, self._allowing.words) or bool(self._answered.get(key) or self._recalled(key))

    def author(self, for_template: Author, in_project: Author | None) -> Author:
        """The template's, unless the user prefers the project's. The question returns if either changes."""
        if in_project is None or str(in_project) == str(for_template):
            return for_template
        question = f"{for_template} or {in_project}"
        answer = self._recalled(question)
        if answer is None and self._allowing.ask_author:
            answer = str(self._allowing.ask_author(for_template, in_project))
            self._remember(question, answer)
        return in_project if answer == str(in_project) else for_template

    def _recalled(self, question: str) -> str | None:
        file = read_file(self._folder / digest(question)[:20])
        return file.data.decode("utf-8", "surrogateescape") if file else None

    def _remember(self, question: str, answer: str) -> None:
        if self._allowing.remember:
            write_file(self._folder / digest(question)[:20], File(answer.encode("utf-8", "surrogateescape")))
