"""Whether a project's rules already say something."""

from contextlib import suppress
from pathlib import Path

from syncer import likeness
from syncer.agents import AGENT_FOLDERS, INSTRUCTION_FILES
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.formats.markdown import rules
from syncer.project.listing import markdown_files
from syncer.text import readable


class WrittenRules:
    def __init__(self, root: Path) -> None:
        self._sentences: likeness.Index[tuple[str, str]] = likeness.Index()
        for path in filter(_holds_rules, dict.fromkeys([*INSTRUCTION_FILES, *markdown_files(root)])):
            with suppress(OSError, SyncError):  # `check` reports those
                self._add(path, readable((root / path).read_bytes()))

    def _add(self, path: str, body: str) -> None:
        for rule in rules(body, path):
            for sentence in _sentences(rule.text):
                self._sentences.add(sentence, (f"{path}:{rule.start + 1}", sentence))

    def hold(self, text: str) -> bool:
        """Each sentence must stand in a rule word for word: one other word can make it another rule."""
        return all(
            any(_says(written, sentence) for _, (_, written) in self._sentences.nearest(sentence))
            for sentence in _sentences(text)
        )

    def similar_to(self, text: str) -> list[str]:
        """Where up to three rules stand that may mean the same."""
        near = sorted((hit for sentence in _sentences(text) for hit in self._sentences.nearest(sentence)), reverse=True)
        return list(dict.fromkeys(place for score, (place, _) in near if score >= likeness.SAME_SUBJECT))[:3]


def _holds_rules(path: str) -> bool:
    if path == CONTEXT_FILE or "/agent-memory" in path:
        return False
    return "/" not in path or path.startswith(AGENT_FOLDERS) or path.endswith(INSTRUCTION_FILES)


def _sentences(text: str) -> list[str]:
    return [one for one in likeness.sentences(" ".join(text.split())) if any(map(str.isalpha, one))]


def _says(rule: str, sentence: str) -> bool:
    """The rule has the sentence's words in their order, and nothing that reverses them."""
    remaining = iter(likeness.words(rule))
    has_words = all(word in remaining for word in likeness.words(sentence))
    return has_words and likeness.stance(rule) == likeness.stance(sentence)
