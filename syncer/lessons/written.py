"""Whether a project's rules already say something."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from syncer import likeness
from syncer.agents import AGENT_FOLDERS, INSTRUCTION_FILES
from syncer.errors import SyncError
from syncer.formats.history import CONTEXT_FILE
from syncer.formats.markdown import rules
from syncer.project.file_list import current_markdown_files
from syncer.text import readable


class WrittenRules:
    """`asked` are the texts that it will be asked about."""

    def __init__(self, root: Path, asked: Iterable[str]) -> None:
        wanted = (sentence for text in asked for sentence in _sentences(text))
        self._sentences: likeness.Index[tuple[str, str]] = likeness.Index(asked=wanted)
        for path in filter(_holds_rules, dict.fromkeys([*INSTRUCTION_FILES, *current_markdown_files(root)])):
            with suppress(OSError, SyncError):  # `check` reports those
                for rule in rules(readable((root / path).read_bytes()), path):
                    for sentence in _sentences(rule.text):
                        self._sentences.add(sentence, (f"{path}:{rule.start + 1}", sentence))

    def similar_to(self, text: str) -> list[str] | None:
        """Where up to three rules stand that may mean the same. None if the rules hold the text.

        For that each sentence must stand in a rule word for word: one other word can make it another rule.
        """
        nearest = {sentence: self._sentences.nearest(sentence) for sentence in _sentences(text)}
        if all(_is_said(sentence, (rule for _, (_, rule) in hits)) for sentence, hits in nearest.items()):
            return None
        near = sorted((hit for hits in nearest.values() for hit in hits), reverse=True)
        return list(dict.fromkeys(place for score, (place, _) in near if score >= likeness.SAME_SUBJECT))[:3]


def _holds_rules(path: str) -> bool:
    if path == CONTEXT_FILE or "/agent-memory" in path:
        return False
    return "/" not in path or path.startswith(AGENT_FOLDERS) or path.endswith(INSTRUCTION_FILES)


def _sentences(text: str) -> list[str]:
    return [one for one in likeness.sentences(" ".join(text.split())) if any(map(str.isalpha, one))]


def _is_said(sentence: str, by: Iterable[str]) -> bool:
    """One of the rules has the sentence's words in their order, and nothing that reverses them."""
    words = likeness.words(sentence)
    for rule in (rule for rule in by if all(word in rule.casefold() for word in words)):
        remaining = iter(likeness.words(rule))
        if all(word in remaining for word in words) and likeness.stance(rule) == likeness.stance(sentence):
            return True
    return False
