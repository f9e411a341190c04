"""Tell a project's name in running text."""

import re

# A project may be called one of these, but in a rule the word is far more likely meant as a word.
_COMMON_WORDS = """
access account action actions admin agent agents alpha analysis analytics answer api app application apps archive
assets assistant audit auth automation backend backup base bench benchmark beta billing board book books bot box
branch bridge browser bug build builder cache calendar catalog change changes chat check checks claude cli client
cloud cluster code codex commit common component components config connect console content context control copy core
dashboard data database debug default demo deploy design desktop dev develop development diff doc docker docs document
documentation documents domain draft driver edge editor email engine entry error event events example examples
experiment export extension feature feed file files finance flow folder form forms forum framework frontend game gate
gateway gemini git github gitlab graph group guide handoff health hello help helper history home hook hooks host hub
image import inbox index infra infrastructure input install integration interface internal inventory issue items job
jobs journal kernel key kit lab labs layer learn ledger lesson lib library link lint list local log logs mail main
manager manual map market master media memory message messages metrics migration mobile model models module monitor
name network new news node none note notebook notes office operations ops order orders output overseer package page
pages paper parser patch path payment payments personal pipeline plan planner platform playground plugin pointer
portal portfolio post private process product production profile project projects prompt prompts protocol prototype
proxy public pull push python query queue readme record release remote repo report reports repository request research
resume review router rule rules runner runtime sample sandbox scheduler schema scratch script scripts sdk search
security server service services session settings setup shared shell shop site skill skills software source space spec
src stack staging starter state static status storage store stream studio style summary support sync system task
tasks team temp template templates test testing tests text theme ticket tmp todo token tool toolkit tools tracker
training trunk tutorial true false update user users util utilities utils vault version view web website widget wiki
work worker workflow workflows workspace blog yes
项目 测试 文档 工具 服务 应用 平台 系统 网站 博客 笔记 模板 规则 前端 后端 后台 数据
示例 演示 任务 工作 代码 脚本 助手 记忆 工作流
"""
_COMMON = frozenset(_COMMON_WORDS.split())
_UNMISTAKABLE_LENGTH = 9


def is_distinctive(name: str) -> bool:
    return len(name.encode("utf-8", "replace")) >= 3 and name.lower() not in _COMMON and any(map(str.isalpha, name))


def name_pattern(name: str) -> re.Pattern[str]:
    """Matches the name in any letter case and with any separator; a short one only as a whole word."""
    parts = re.findall(r"[^\W_]+", name) or [name]
    spelled = "[-_. ]?".join(map(re.escape, parts))
    return re.compile(
        f"(?i){spelled}" if len(name) >= _UNMISTAKABLE_LENGTH else f"(?i)(?<![a-z0-9]){spelled}(?![a-z0-9])"
    )
