"""Tell a project's name in running text."""

import re
from functools import cache

from syncer.cache import remember

# Words of this trade that a dictionary of everyday English lacks, or takes for rare.
_TRADE_WORDS = """
admin agent agents analytics api app apps auth automation backend benchmark billing blog bot browser builder cache
catalog claude cli cloud cluster codex config console dashboard database debug default demo deploy desktop dev diff
docker docs documentation framework frontend gateway gemini git github gitlab handoff helper infra input integration
interface kernel ledger lib lint metrics migration module ops overseer parser pipeline planner playground plugin
pointer portfolio prompt prompts proxy python query queue readme repo repository router runtime sandbox scheduler
schema sdk settings spec src staging starter sync temp template templates tmp todo toolkit tracker tutorial util
utilities utils web widget wiki workflow workflows workspace 工作流 数据库 服务器 客户端 小程序 知识库
"""
_TRADE = frozenset(_TRADE_WORDS.split())
_EVERYDAY_COUNT = 5000  # in the spelling checker's corpus: about its 14,000 commonest words
# What people call a project, a folder or an owner for want of a name.
_NO_NAMES = """
a an api app application apps backend build cli client code company core default demo dev doc docs example examples
frontend home lib main master me name new none org organisation organization origin owner package project projects repo
repository root sample server service site source src team temp template test tests the tmp todo tool tools unknown
untitled upstream user username web work workspace 项目 代码 测试 示例 应用 工作 文档 前端 后端
"""
_NO_NAME = frozenset(_NO_NAMES.split())
_PROJECT_QUESTION = re.compile(
    r"(?i)(project|package|repo|repository|app|module|service|distribution|import|product).*(name|slug|title)"
    r"|^(name|slug|title|project|package|repo|repository|app|application|service|product|codename)$|项目"
)
_OWNER_QUESTION = re.compile(r"(?i)org|author|owner|company|team|holder|client|customer|brand|user|公司|团队|客户")
_NAMING_QUESTION = re.compile(
    r"(?i)name|slug|org|user|author|owner|package|module|project|repo|company|team|holder|app"
)
# The answer to one of these is a tool or a setting, which many projects share.
_SETTING_QUESTION = re.compile(
    r"(?i)licen[sc]e|version|branch|lang|locale|command|cmd|runner|tool|manager|framework|lint|format|checker|backend"
    r"|engine|database|provider|platform|host|style|type|kind|mode|level|status|dir|folder|path|file|shell|editor"
    r"|stack|python|zone|year|date|remote|agent|test|description|summary|keywords|(^|_)(ci|os|db|vcs|env)($|_)"
)
_NAME_OF_A_THING = re.compile(r"(?i)(tool|platform|agent|engine|framework|database|db|host|stack)_?(name|slug)$")
_LONGEST_NAME = 60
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


def is_trade_word(name: str) -> bool:
    return name.lower() in _TRADE


def could_name(text: str) -> bool:
    """Whether the text could tell one project from another, as `shop` can and `my-app` cannot."""
    words = re.findall(r"[^\W\d_]+", text.lower())
    return 2 <= len(text) <= _LONGEST_NAME and any(word != "my" and word not in _NO_NAME for word in words)


def asks_for_project(question: str) -> bool:
    return bool(_PROJECT_QUESTION.search(question))


def asks_for_owner(question: str) -> bool:
    return bool(_OWNER_QUESTION.search(question))


def may_be_name(question: str) -> bool:
    """Whatever a question is called, its answer may be a name, unless it asks for a setting."""
    return bool(_NAME_OF_A_THING.search(question)) or not _SETTING_QUESTION.search(question)


def is_name(question: str, answer: object) -> bool:
    """One plain word is surely a name only if the question asks for one: `runner: just` is a choice in all but form."""
    if not isinstance(answer, str):
        return False
    return not answer.isalpha() or bool(_NAMING_QUESTION.search(question)) or asks_for_project(question)


def name_pattern(name: str) -> re.Pattern[str]:
    """Matches the name in any letter case and with any separator; a short one only as a whole word."""
    parts = re.findall(r"[^\W_]+", name) or [name]
    spelled = "[-_. ]?".join(map(re.escape, parts))
    if not name.isascii() or (len(name) >= _UNMISTAKABLE_LENGTH and is_distinctive(name)):
        return re.compile(f"(?i:{spelled})")
    starts = r"(?:(?<![A-Za-z0-9])(?!(?<=\w\.)[a-z]{2}\b)|(?<=[a-z])(?=[A-Z]))"  # in camelCase too; not in `a.md`
    return re.compile(f"{starts}(?i:{spelled})(?:(?![A-Za-z0-9])|(?<=[a-z])(?=[A-Z]))")
