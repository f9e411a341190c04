"""Telling guidance from facts, and from notes about the person, where a memory does not say which it is."""

import re

from syncer.likeness import sentences

_ORDERS = (
    "add ask build bump call check clean commit confirm create delete document ensure follow format give keep leave "
    "lint make mention name open pass pin prefer put read rebase regenerate remove reply reproduce respond restart "
    "review run search set show sign skip squash start stop tag tell test treat update use validate verify wait write"
)
_GUIDANCE = re.compile(
    rf"(?i)(?:^\W*|[,:] )(?:{_ORDERS.replace(' ', '|')})\s(?!(?:is|are|was|were|has|takes|lives)\b)"
    r"|\b(?:always|never|must|should|do not|don['’]t|avoid|prefers?|wants|instead of|rather than|make sure|needs? to)\b"
    r"|^\W*(?:when|whenever|before|after|if)\b[^.]*,"
    r"|必须|务必|一律|总是|永远|不要|不得|不能|不许|禁止|避免|应该|应当|优先|记得|偏好|希望|[前后时][要先]|^\W*(?:使?用|先|别|请|要)"
)
_PERSON = re.compile(
    r"(?i)^\W*(?:(?:the )?user(?:['’]s (?:name|role|job|birthday|time ?zone|e-?mail|wife|husband|partner|favou?rite)"
    r"| (?:is|was|has|lives|works|speaks|likes|loves|enjoys))"
    r"|my (?:name|birthday|favou?rite)|i(?: am|['’]m| live| work))\b"
    r"|^\W*(?:用户|我)的?(?:是|叫|住|名字|姓名|生日|职业|来自)"
)


def is_guidance(text: str) -> bool:
    return any(map(_GUIDANCE.search, sentences(text)))


def is_about_the_person(text: str) -> bool:
    return bool(_PERSON.match(text))
