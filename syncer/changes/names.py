"""Tell a project's name in running text."""

import re
from functools import cache

from syncer.cache import remember

# Words of this trade that a dictionary of everyday English lacks, or takes for rare.
_TRADE_WORDS = """
admin analytics api app apps auth automation backend benchmark billing blog bot browser builder cache catalog claude cli
cloud cluster codex config console dashboard database debug default demo deploy desktop dev diff docker docs
documentation framework frontend gateway gemini git github gitlab handoff helper infra input integration interface
kernel ledger lib lint metrics migration module ops overseer parser pipeline planner playground plugin pointer portfolio
prompt prompts proxy python query queue readme repo repository router runtime sandbox scheduler schema sdk settings spec
src staging starter sync temp template templates tmp todo toolkit tracker tutorial util utilities utils web widget wiki
workflow workflows workspace 工作流 数据库 服务器 客户端 小程序 知识库
"""
_TRADE = frozenset(_TRADE_WORDS.split())
_EVERYDAY_COUNT = 5000  # in the spelling checker's corpus: about its 14,000 commonest words
_NAMING_QUESTION = re.compile(
    r"(?i)name|slug|org|user|author|owner|package|module|project|repo|company|team|holder|app"
)
_UNMISTAKABLE_LENGTH = 9


@cache
def is_distinctive(name: str) -> bool:
    """A project may be called `coverage` or `支付`, but in a rule that is far more likely meant as a word."""
    if len(name) < 3 or name.lower() in _TRADE or not any(map(str.isalpha, name)):
        return False
    return not (name.isascii() and name.isalpha()) or name.lower() not in _everyday_words()


def _everyday_words() -> frozenset[str]:
    def load() -> frozenset[str]:
        from spellchecker import SpellChecker

        return frozenset(word for word, count in SpellChecker().word_frequency.items() if count >= _EVERYDAY_COUNT)

    return remember("words", _EVERYDAY_COUNT, load)


def is_name(question: str, answer: object) -> bool:
    """One plain word is a name only if the question asks for one: `runner: just` is a choice in all but form."""
    return isinstance(answer, str) and (not answer.isalpha() or bool(_NAMING_QUESTION.search(question)))


def name_pattern(name: str) -> re.Pattern[str]:
    """Matches the name in any letter case and with any separator; a short one only as a whole word."""
    parts = re.findall(r"[^\W_]+", name) or [name]
    spelled = "[-_. ]?".join(map(re.escape, parts))
    edges = ("", "") if len(name) >= _UNMISTAKABLE_LENGTH else ("(?<![A-Za-z0-9])", "(?![a-z0-9])")
    return re.compile(f"{edges[0]}(?i:{spelled}){edges[1]}")
