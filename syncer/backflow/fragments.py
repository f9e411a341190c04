"""The sources that hold learned rules and each topic's, in a template that is laid out as the bundled one."""

import re
from functools import cached_property

from syncer.sync.baseline import Baseline
from syncer.text import readable
from syncer.upstream.recipe import Render

TOPICS_QUESTION = "topics"
TOPIC_NAME = re.compile(r"\w[\w+-]{0,63}")
LEARNED_HEADINGS = {"en": "Learned rules", "zh": "经验规则"}
_TOPIC_HEADINGS = {"en": "Rules for {} projects", "zh": "{} 项目的规则"}


def topics_of(render: Render) -> list[str]:
    answer = render.answers.get(TOPICS_QUESTION)
    return list(map(str, answer)) if isinstance(answer, list) else []


class Fragments:
    """At one commit. Each starts with its own heading, so that an empty one adds nothing to a project."""

    def __init__(self, baseline: Baseline, commit: str) -> None:
        self._git, self._commit = baseline.mirror.git, commit
        self.language = str(baseline.render.answers.get("language", ""))
        self._read: dict[str, bytes | None] = {}

    @staticmethod
    def source(language: str, topic: str = "") -> str:
        return f"template/fragments/{language}/{f'topics/{topic}' if topic else 'learned'}.md.jinja"

    def _content(self, source: str) -> bytes | None:
        if source not in self._read:
            (self._read[source],) = self._git.blobs([f"{self._commit}:{source}"])
        return self._read[source]

    @cached_property
    def exist(self) -> bool:
        return bool(TOPIC_NAME.fullmatch(self.language)) and self._content(self.source(self.language)) is not None

    def heading(self, topic: str = "") -> str:
        """In the project's language."""
        saved = self._content(self.source(self.language, topic)) if self.exist else None
        return fragment_heading(readable(saved or b""), self.language, topic)


def fragment_heading(text: str, language: str, topic: str) -> str:
    if found := re.search(r"(?m)^#{2,6} +(.*\S)", text):
        return found[1]
    headings = _TOPIC_HEADINGS if topic else LEARNED_HEADINGS
    return headings.get(language[:2].lower(), headings["en"]).format(topic)
