"""Secrets that only their surroundings give away: a variable's name, an address, a command, a sentence, a column."""

import re
from collections.abc import Iterator

from syncer.hazards.values import is_literal, is_spelled_like_password, looks_like_key, looks_like_password

Place = tuple[int, int]

_BARE = r"[!#-&(-+\--:<-_a-~]"  # printable ASCII, less quotes, comma and semicolon
_VALUE = rf"(?:(?P<quote>[\"'])(?P<quoted>[ -~]{{1,200}}?)(?P=quote)|`?(?P<bare>{_BARE}{{1,200}}))"
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)s?|(?<![a-z])(?:db|store|key|require|ssh)?(?:pass|pwd?|psk))(?![a-z])"
    r"|密码|密碼|口令|授权码"
)
_KEY = (
    r"(?:key|token|secret|salt|pepper|credential|bearer|authorization|cookie|signature|hmac|seed|session_?id"
    r"|(?<![a-z])(?:auth|sig|pat|sk|dsn))s?(?![a-z])|密钥|秘钥|令牌|私钥|盐值|凭证|凭据"
)
_ASSIGNS = r"[\]\"'`*]{0,3}[ \t]{0,40}(?:=>|:=|[:=：])(?:\*\*)?[ \t]{0,40}"
_LATER = r"\b[^\n|;]{0,200}?\s"  # in the same command

# Whatever stands in these places is a password, unless it is a placeholder.
_PASSWORD_PLACES = [
    re.compile(place, re.ASCII)
    for place in (
        r"://[^\s:/@]{0,100}:(?P<bare>[^\s/\"'`]{1,200})@[\w\[$<{]",
        r"\w:(?P<bare>[^\s:/\"'`]{1,200})@tcp\(",
        rf"(?:PASS(?:WORD|WD|PHRASE)?|_PWD?|SECRET(?:_KEY)?|_SALT)(?<!BYPASS)(?:=|(?<!\bSECRET): ){_VALUE}",
        rf"(?i)(?:{_PASSWORD}|secret)(?:=|{_ASSIGNS}(?=[\"'])){_VALUE}",
        rf"(?i)(?:--pass(?:word|phrase)|-(?:store|key)pass|requirepass|-pass(?:in|out)? pass:)"
        rf" ?(?<=[ :]){_VALUE}",
        rf"(?i)(?:(?:with|the) password|(?:password|passphrase) is|passphrase|identified by) (?=[\"']){_VALUE}",
        r"(?:(?i:password|passphrase) is |(?:密码|口令)[是为：] ?)`(?P<bare>[a-z]{8,60})`",
        r"(?i)<password>(?P<bare>[^<\n]{1,200})</",
        rf"\b(?:curl|wget){_LATER}(?:-u ?|--user[ =]|--proxy-user )[\"']?[^\s:]{{1,100}}:{_VALUE}",
        rf"\b(?:mysql\w*|mariadb|7z){_LATER}-p{_VALUE}",
        rf"\b(?:sshpass|mongo\w*|(?:docker|podman|az|oc|registry) login){_LATER}-p ?{_VALUE}",
        rf"\bredis-cli{_LATER}-a {_VALUE}",
        rf"\b(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|zip|unzip){_LATER}-P ?{_VALUE}",
        r"\b(?:sqlplus|expdp|impdp) \w+/(?P<bare>[^\s@]{1,200})",
        rf"\bldap[a-z]+{_LATER}-w {_VALUE}",
        rf"\becho {_VALUE} ?\| ?(?:sudo -S|chpasswd|[^\n|]{{0,100}}--password-stdin)",
    )
]
_SENTENCE = r"(?:(?![.;!?]\s|[。；]|\n[-+ ]?\s*(?:[-*#|\n]|\d+\.)).){0,70}"
_NO_VERB = r"(?!pass [^(])(?!(?<=must |ould |ests )pass\b)"
_NEAR_PASSWORD = re.compile(
    rf"(?is)(?:{_NO_VERB}(?:{_PASSWORD})|credentials?|\bcreds|\b(?:log|sign)[ -]?in\b|(?<![a-z])auth\b"
    r"|secure_?string|(?:recovery|backup|access) code|账号|帐号|账户)"
    rf"(?=(?P<after>{_SENTENCE}))"
)
_PLAIN_PASSWORD = re.compile(
    rf"(?i)(?:{_PASSWORD}|\bpin\b)(?<!\bpass)(?:{_ASSIGNS}| is | ?[是为] ?| )`?"
    r"(?P<bare>\d{6,20}|(?<=码 )[a-z]{16})(?![\w.-]\w)",
    re.ASCII,
)
_ENDING_PASSWORD = re.compile(rf"(?m)(?i:{_PASSWORD}){_ASSIGNS}`?(?P<bare>[a-z]{{11,60}})(?=[`。，]|\r?$)")
_SPEAKS_OF_ACCOUNTS = re.compile(
    rf"(?i){_PASSWORD}|user|admin|\broot\b|sudo|account|log ?in|sign ?in|crypt|unlock|secret|cred|\s[-/][aupkw]\b|\w@\w"
    r"|用户|账[号户]|帐号|登[录陆]|解[锁压]|加密|管理员|^[-+~ ]*\|"  # a table's row is shown without its head
)
# As password rules make people spell one. It needs no label.
_RULED_PASSWORD = re.compile(
    r"(?<![\w#/.-])(?P<bare>[A-Z][a-z]{2,12}(?:[@!$]\d{3,8}|\d{2,8}[!@#$])[!@#$]*)(?!\w)", re.ASCII
)
_ANY_SETTING = re.compile(r"(?:(?<!\w)[A-Z][A-Z\d_]{2,60}|[?&]app_?id)=[\"']?(?P<bare>[\w+/=-]{24,200})", re.ASCII)
_ASSIGNED_KEY = re.compile(rf"(?i)(?:{_KEY})(?:_[a-z\d]{{1,12}}){{0,2}}{_ASSIGNS}{_VALUE}")
_NEAR_KEY = re.compile(rf"(?is)(?:{_KEY})(?=(?P<after>{_SENTENCE}))")
_NO_KEY = re.compile(
    r"(?i)(?:public|primary|foreign|cache|idempotency|host|gpg)[ _-]?key|[_ ]id\b(?<!session.id)|^\w+@"
    r"|commit|_ref\b|version|\brev|sha\d*\b|hash|digest|checksum|fingerprint|提交"
)
_KEY_PLACES = re.compile(
    r"(?i)://(?P<user>\w{20,200})@"
    r"|(?:hooks?\.[\w.]{1,60}|[/_](?:web)?hooks?\w{0,2}|/integrations?|/api/push|(?:alchemy\.com|infura\.io)/v\d"
    r"|hc-ping\.com|api\.day\.app|ftqq\.com)/(?P<hook>[\w/@.-]{10,300})",
    re.ASCII,
)
_PASSWORD_WORD = re.compile(r"[A-Za-z\d$][\w!@#$%^&*+.?~-]*", re.ASCII)
_SPELLED_WORD = re.compile(r"\w(?:[\w!#$]|@(?=\d)|[.-](?=\w))*", re.ASCII)
_KEY_WORD = re.compile(r"[\w+/~%.-]+={0,2}", re.ASCII)
_PASSWORD_COLUMN = re.compile(rf"(?i){_PASSWORD}")


def passwords(text: str) -> Iterator[Place]:
    for pattern in (*_PASSWORD_PLACES, _PLAIN_PASSWORD, _ENDING_PASSWORD, _RULED_PASSWORD):
        for found in pattern.finditer(text):
            start, end = _value_of(found)
            if is_literal(text[start:end]):
                yield start, end
    for found in _NEAR_PASSWORD.finditer(text):
        for start, end in _words(_PASSWORD_WORD, text, *found.span("after")):
            if looks_like_password(text[start:end]) and not _is_part_of_code(text, start, end):
                yield start, end
    for line in re.finditer(".+", text):
        words = _words(_SPELLED_WORD, text, *line.span()) if _SPEAKS_OF_ACCOUNTS.search(line[0]) else ()
        for start, end in words:
            if is_spelled_like_password(text[start:end]) and not _is_part_of_code(text, start, end):
                yield start, end
    yield from passwords_in_columns(text)


def keys(text: str) -> Iterator[Place]:
    for found in (*_ASSIGNED_KEY.finditer(text), *_ANY_SETTING.finditer(text)):
        start, end = _value_of(found)
        if looks_like_key(text[start:end].partition("&")[0], 10) and not _names_no_key(text, found.start(), start):
            yield start, end
    for found in _NEAR_KEY.finditer(text):
        for start, end in _words(_KEY_WORD, text, *found.span("after")):
            is_pin = text[start - 1] == "@" or text.startswith("//", start)
            if looks_like_key(text[start:end], 16) and not is_pin and not _names_no_key(text, found.start(), start):
                yield start, end
    for found in _KEY_PLACES.finditer(text):
        secret = found["user"] or found["hook"]
        if looks_like_key(secret, 10) or re.match(r"(?:hooks/)?catch/\d+/\w", secret):
            yield found.span(found.lastgroup or 0)


def _value_of(found: re.Match[str]) -> Place:
    if found.groupdict().get("quoted"):
        return found.span("quoted")
    return found.start("bare"), found.start("bare") + len(found["bare"].rstrip(".:)]*|\\"))


def _words(pattern: re.Pattern[str], text: str, start: int, end: int) -> Iterator[Place]:
    """The words that begin between the two positions."""
    for word in pattern.finditer(text, start, end + 300):
        if word.start() >= end:
            return
        yield word.start(), word.start() + len(word[0].rstrip(".*?"))


def _is_part_of_code(text: str, start: int, end: int) -> bool:
    return text.endswith(("-", "_", ".", "{", "<", "#", "?v=", "id="), 0, start) or text.startswith(
        ("(", "/", "="), end
    )


def _names_no_key(text: str, label: int, value: int) -> bool:
    """Whether the words from just before the label up to the value speak of an id, a hash or a public key."""
    return bool(_NO_KEY.search(text[max(0, label - 12) : value]))


def passwords_in_columns(text: str) -> Iterator[Place]:
    for table in re.finditer(r"(?m)(?:^[-+ ]?[ \t]{0,8}\|.*\n?){3,}", text):
        head, *rows = re.finditer(".+", table[0])
        columns = [number for number, cell in enumerate(head[0].split("|")) if _PASSWORD_COLUMN.search(cell)]
        for row in rows if columns else ():
            for number, cell in enumerate(re.finditer(r"\|([^|]*)", row[0]), 1):
                offset = table.start() + row.start() + cell.start(1)
                if number in columns and looks_like_password(cell[1].strip(" `*\r")):
                    yield offset + len(cell[1]) - len(cell[1].lstrip(" `*")), offset + len(cell[1].rstrip(" `*\r"))
