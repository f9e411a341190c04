"""Whether a prompt corrects the agent or lays down a standing rule. benchmarks/recall_hook.py measures it.

A bug report uses the same words (wrong, never, again). So it takes one phrase that can only mean the agent, or hints
of two different kinds.
"""

import re

_READ_CHARACTERS = 1000  # from each end: the middle of a long prompt is something pasted
_QUOTED = re.compile(r"""(?sm)```.*?(?:```|\Z)|`[^`\n]*`|"[^"\n]*"|“[^”\n]*”|(?<!\w)'[^'\n]*'(?!\w)|^>[^\n]*""")
_HINTED_CHARACTERS = 300  # in a longer prompt, two hints meet by chance

_CLAUSE = r"(?:^|[.!?,;:—\n] *)(?:(?:please|and|but|also|just|so|actually|you should|you must|we) )*"
_SENTENCE = r"(?:^|[.!?\n] *)"
_NO_QUESTION = r"(?![^.!。！]*(?:[?？吗]|什么))"
_ENGLISH_PHRASES = (
    # It was said before.
    r"\b(?:i|we)(?:'ve| have)? (?:already |just )?(?:(?:told|asked) you|(?:said|been over|talked about) th)",
    r"\bi (?:keep (?:tell|ask|say)ing|never said|only (?:wanted|asked|meant)|(?:said|asked for) [^.,]+, not)\b",
    r"\bdidn't (?:i|we) (?:tell|say|ask|agree)\b|\b(?:as|like) i (?:said|mentioned|asked)\b",
    rf"\bhow many times (?:do|have|must) i\b|{_SENTENCE}(?:(?:once )?again|for the \w+ time)[:,]",
    # A remark on what the agent did, unless it is praise.
    rf"{_CLAUSE}you(?:'re|'ve| are| have)? (?:just |still |also )?(?!need|mention|suggest|propos|fix|solv|explain|nail)"
    rf"(?:\w+ed|\w+ing|put|\w*wrote|ran|made|left|broke|took|got|went|did(?:n't| not)|can't|not)\b{_NO_QUESTION}",
    r"(?<!\bcan )(?<!\bif )(?<!ould )(?<!\bsay )\byou (?:keep|always|never|forgot|must|should(?:n't| not| have))\b",
    r"\byou\S*(?: \w+| \w+n't)?(?: not)? (?:supposed|allowed) to\b|\bwho (?:told|asked) you\b",
    rf"{_SENTENCE}your \w+(?: \w+)? (?:\w+n't|(?:is|are|was|were) (?:wrong|too|not)|broke)\b",
    r"\bwhy (?:\w+ \w+ )?(?:did|didn't|would|are|do) you (?!choose|pick|think|say|suggest|recommend|prefer|go\b)",
    # It is not what was wanted.
    r"(?:\bnot|n't) (?:what i|how we)\b|\bi (?:didn't|did not|never) (?:ask|tell you|say)\b",
    r"\bi(?:'d rather you|'d prefer you| (?:don't|do not|never) want (?!to\b))",
    r"\bi (?:hate|don't like) (?:it when|how|that) you\b",
    rf"{_SENTENCE}(?:not like that|(?:that|this)(?:'s| is) (?:wrong[,.!]|incorrect|the wrong|not right))",
    rf"{_SENTENCE}(?:wrong ?\w*[,.!]|no more \w+(?: \w+)?,? please|bad (?:call|idea))",
    rf"{_SENTENCE}(?:no|nope)[,.!:—– -]+(?:please )?(?:use|don't|do not|never|always|we)\b",
    rf"(?:{_CLAUSE}|\byou (?:please )?)(?:stop|quit) (?!\w*thing\b)\w+ing\b",
    r"^(?:please )?(?:don't|do not) (?!worry|forget|bother|know|think|care|have|we|you|i\b)(?!.*\b(?:now|yet|time)\b)",
    rf"{_SENTENCE}(?:please )?(?:ask|check with)(?: me)? (?:before|first)",
    rf"{_SENTENCE}(?:please |we )?use [^.,]{{1,30}}, (?:not|never)\b",
    # It is to hold from now on.
    rf"\bfrom (?:now|here) on\b|\bfuture (?:reference|sessions)\b|{_CLAUSE}(?:next time[ ,]|(?:going|moving) forward)",
    rf"{_CLAUSE}in (?:the )?future\b(?![^.]*\b(?:may|might|could|will|we'll)\b)",
    rf"{_CLAUSE}(?:always|never|only ever) (?!mind\b|\w+(?:[^s]s|ed)\b|(?:got|had|seen|saw|heard|the|an?)\b)\w",
    rf"{_SENTENCE}(?:please )?(?:remember|keep in mind)(?: that| to| this| for| we|[:,])|\bsure (?:you|to) always\b",
    r"\b(?:whenever|every time|each time|any ?time) you\b|\brule of thumb\b|\bmake it a (?:habit|rule)\b",
    r"(?:^|\b(?:as a|new|house|standing|general) )rule[:,]|\b(?:our|team) (?:convention|rule|policy|standard)\b",
    rf"{_CLAUSE}(?:we (?:don't|do not) (?:use|do|allow|commit|put|write)|(?:we|i) prefer)\b",
    rf"{_SENTENCE}(?:all|every|any) (?:new |future )?(?:code|commit|pr|function|change|test)s? (?:must|need|should)",
)
_ENGLISH_HINTS = {
    "objection": rf"{_SENTENCE}(?:(?:no|nope|wait|stop|hey|actually)(?: no)*(?:[,.!:]| [—–-]| that| we| you| don)"
    r"|ugh|argh|hold on|come on|seriously|again\b|(?:still |way )?too \w+[.,!]|(?:that|this)(?:'s| is) not)",
    "what the agent does": r"\b(?:when|before|after) you (?!are|get|have|press|click)|\byou(?:'ve| have) \w+ed\b"
    r"|\byou (?:\w+ed|put|did)\b(?<!need)(?<!mentioned)(?<!suggested)|\byour (?:answer|commit|change|code)",
    "ban or duty": rf"{_CLAUSE}(?:(?:don't|do not) (?!worry|forget|know|have|we\b)|avoid|only|no \w+ (?:in|on)\b)"
    r"|\bmust\b(?! never)|\bleave \w+ alone\b|\b(?:put|change) \w+ back\b|\b(?:undo|revert) (?:that|it)\b",
    "generality": r"\b(?:always|never|ever|every\w*|any ?more|(?:for|in) all|unless i|by hand|no exceptions)",
    "how it is done here": r"\bwe (?:only |always |never )?(?:use|keep|put|write|moved|switched|run|agreed)\b"
    r"|\bthis (?:is an? \w+ )?(?:repo|project|codebase)\b(?![^.]*\?)|\bconvention\b|\bthe rest of the code",
    "order": rf"{_SENTENCE}(?:please )?(?:keep|prefer|stick|follow|i want|i expect)\b",
    "contrast": r", not\b|\binstead\b|\brather than\b",
    "repetition": r"\b(?:again|earlier|i (?:said|meant|asked|wanted)|(?:second|third|last) time)\b",
}

_START = r"(?:^|[，。！？；：,.!?;:])"
_DO_NOT = r"(?:(?<!要)不要(?![紧了])|(?<![特分区识级类差性个错判鉴])别(?![的人忘急管担名]))"
_CHINESE_PHRASES = (
    # It was said before.
    r"(?:我|跟你|和你|都|早就?|刚才?|之前|不是)[^，。]{0,3}(?:说过|讲过|说了)|告诉过你|提醒过|强调过|说好[了的用]",
    rf"{_START}(?:说了|说过)|已经是?第.次了|(?:多少|几|说.{{1,3}})[遍次]了|(?:再|最后)(?:说|强调|提醒)一[遍次]",
    # A remark on what the agent did.
    rf"{_START}你(?!说得|做得|先|看|帮|来|觉得|可以|辛苦){_NO_QUESTION}[^，。]{{1,20}}(?<!好)(?<!完)(?<!对)了",
    r"(?<!想)[让叫被]你(?!看|帮|久等)|没按我|你[^，。]{1,15}(?:干什么|干嘛)|你(?:就是|居然|竟然)",
    r"你(?:怎么|为什么|干嘛)?(?:又|老是|总是|每次都)|自作主张|擅自|动不动",
    r"你(?:不应该|不该|不能|不要|别|没(?!有?看到)|应该先|(?:怎么|为什么|干嘛)(?:不|没|把|用|还))|为什么不先",
    # It is not what was wanted.
    rf"不是我要的|不是这[样么个]|我的意思是|{_START}(?:这样|这么\w)?(?:不对|[搞弄写改]?[错反]了)+[，。！,!]",
    r"^不是[^，。]{1,15}[，,]而?是|废话|啰嗦|^又[把在用改]|又[没忘]",
    rf"{_START}(?:请|麻烦)?{_DO_NOT}(?:再|瞎|乱|随便|老)|^(?![^，。]*(?:先|暂时|这次))[^，。]{{0,8}}{_DO_NOT}",
    # It is to hold from now on.
    rf"{_START}(?:以后|今后|往后|下次|下回)(?!可能|也许|再)[^。？]*(?:都|要|别|先|前|记得|请|一律|统一|必须|注意|一点)",
    rf"从(?:现在|今天?)(?:开始|起|以后|往后)|以后都|不许|不准(?![确，。]|$)|一定要|{_START}请?(?:记住(?!密码)|记一下)",
    rf"{_START}(?:禁止(?!状态)|严禁|千万|务必|凡是)|(?:永远|任何时候都?|一律|绝对)(?:不要|别|不能)",
    r"(?:每次|只要|所有|任何)[^。]{0,20}(?:都要|都得|必须|记得)|记得每|都(?:要|得|必须)(?![^。]*[吗？])|[定立]个规",
    r"(?:我们|咱们)[^，。]{0,5}(?:不用|只[用从在]|一律|一向|向来|从不|从来|的(?:规范|约定|规矩|习惯)是)",
)
_CHINESE_HINTS = {
    "objection": r"^[哎唉喂啊]?(?:不是|不行|不|停|等等|等一下|住手|拜托|太\w{1,3}了)[，。！,!]|根本|怎么回事|搞什么",
    "what the agent did": r"你(?:给|把|刚才?(?!提|说)|说\w+了|还|居然|竟然|直接|写的|改的)",
    "ban or duty": rf"{_DO_NOT}|(?<!能)不能|必须|不可以|只能|[改加]回[来去]",
    "generality": r"一律|统一|永远|所有|任何|都要|都得|都用|记住了|到处",
    "how it is done here": r"(?:我们|咱们|项目|仓库|团队)[^，。？]{0,6}[用都只]|这\w{0,10}项目|约定|规矩|规范",
    "contrast": r"而不是|[，,]不是|我要的是|要用|应该[用放先]",
    "repetition": r"又|早就|上次|还是[用这]",
}


def is_correction(prompt: str) -> bool:
    if len(prompt) > 2 * _READ_CHARACTERS:
        prompt = f"{prompt[:_READ_CHARACTERS]}\n{prompt[-_READ_CHARACTERS:]}"
    said = _QUOTED.sub("it", prompt.lower().replace("’", "'")).strip()
    if not said.isascii() and _matches(said, _CHINESE_PHRASES, _CHINESE_HINTS):
        return True
    return _matches(said, _ENGLISH_PHRASES, _ENGLISH_HINTS)


def _matches(said: str, phrases: tuple[str, ...], hints: dict[str, str]) -> bool:
    if any(re.search(phrase, said) for phrase in phrases):
        return True
    return len([hint for hint in hints.values() if re.search(hint, said[:_HINTED_CHARACTERS])]) >= 2
