"""Secrets that only their surroundings give away: a variable's name, an address, a command, a sentence, a column."""

import re
from collections.abc import Iterator

from syncer.hazards.cues import CuedText
from syncer.hazards.values import is_literal, is_spelled_like_password, looks_like_key, looks_like_password

Place = tuple[int, int]

_BARE = r"[!#-&(-+\--:<-_a-~]"  # printable ASCII, less quotes, comma and semicolon
_VALUE = rf"(?:(?P<quote>[\"'])(?P<quoted>[ -~]{{1,200}}?)(?P=quote)|`?(?P<bare>{_BARE}{{1,200}}))"
_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code)s?|(?<![a-z])(?:db|store|key|require|ssh)?(?:pass|pwd?|psk))(?![a-z])"
    r"|密码|密碼|口令|授权码"
)
_PASSWORD_CUES = "pass|pw|psk|码|碼|口令"
_KEY = (
    r"(?:key|token|secret|salt|pepper|credential|bearer|authorization|cookie|signature|hmac|seed|session_?id"
    r"|(?<![a-z])(?:auth|sig|pat|sk|dsn))s?(?![a-z])|密钥|秘钥|令牌|私钥|盐值|凭证|凭据"
)
_KEY_CUES = "key|token|secret|salt|pepper|cred|bearer|auth|cookie|sig|hmac|seed|session|pat|sk|dsn|钥|令牌|盐值|凭"
_ASSIGNS = r"[\]\"'`*]{0,3}[ \t]{0,40}(?:=>|:=|[:=：])(?:\*\*)?[ \t]{0,40}"
_LATER = r"\b[^\n|;]{0,200}?\s"  # in the same command

# Each pattern comes with its cues: words of which one is on the line where it matches.
# Whatever stands in these places is a password, unless it is a placeholder.
_PASSWORD_PLACES = (
    ("@", r"(?a)://[^\s:/@]{0,100}:(?P<bare>[^\s/\"'`]{1,200})@[\w\[$<{]"),
    ("@tcp(", r"(?a)\w:(?P<bare>[^\s:/\"'`]{1,200})@tcp\("),
    (
        "pass|_pw|secret|_salt",
        rf"(?a)(?:PASS(?:WORD|WD|PHRASE)?|_PWD?|SECRET(?:_KEY)?|_SALT)(?<!BYPASS)(?:=|(?<!\bSECRET): ){_VALUE}",
    ),
    (f"{_PASSWORD_CUES}|secret", rf"(?ai)(?:{_PASSWORD}|secret)(?:=|{_ASSIGNS}(?=[\"'])){_VALUE}"),
    (
        "-pass|storepass|keypass|requirepass",
        rf"(?ai)(?:--pass(?:word|phrase)|-(?:store|key)pass|requirepass|-pass(?:in|out)? pass:) ?(?<=[ :]){_VALUE}",
    ),
    (
        "password|passphrase|identified",
        rf"(?ai)(?:(?:with|the) password|(?:password|passphrase) is|passphrase|identified by) (?=[\"']){_VALUE}",
    ),
    (_PASSWORD_CUES, r"(?a)(?:(?i:password|passphrase) is |(?:密码|口令)[是为：] ?)`(?P<bare>[a-z]{8,60})`"),
    ("<password>", r"(?ai)<password>(?P<bare>[^<\n]{1,200})</"),
    ("sqlplus|pdp ", r"(?a)\b(?:sqlplus|expdp|impdp) \w+/(?P<bare>[^\s@]{1,200})"),
    ("echo ", rf"(?a)\becho {_VALUE} ?\| ?(?:sudo -S|chpasswd|[^\n|]{{0,100}}--password-stdin)"),
    (
        f"{_PASSWORD_CUES}|pin",
        rf"(?ai)(?:{_PASSWORD}|\bpin\b)(?<!\bpass)(?:{_ASSIGNS}| is | ?[是为] ?| )`?"
        r"(?P<bare>\d{6,20}|(?<=码 )[a-z]{16})(?![\w.-]\w)",
    ),
    (_PASSWORD_CUES, rf"(?m)(?i:{_PASSWORD}){_ASSIGNS}`?(?P<bare>[a-z]{{11,60}})(?=[`。，]|\r?$)"),
    # As password rules make people spell one. It needs no label.
    (
        "@|!|$|" + "|".join(f"{digit}#" for digit in range(10)),
        r"(?a)(?<![\w#/.-])(?P<bare>[A-Z][a-z]{2,12}(?:[@!$]\d{3,8}|\d{2,8}[!@#$])[!@#$]*)(?!\w)",
    ),
)
# The option may stand at the start of the next line.
_PASSWORD_OPTIONS = (
    ("curl|wget", rf"(?a)\b(?:curl|wget){_LATER}(?:-u ?|--user[ =]|--proxy-user )[\"']?[^\s:]{{1,100}}:{_VALUE}"),
    ("mysql|mariadb|7z", rf"(?a)\b(?:mysql\w*|mariadb|7z){_LATER}-p{_VALUE}"),
    (
        "sshpass|mongo| login",
        rf"(?a)\b(?:sshpass|mongo\w*|(?:docker|podman|az|oc|registry) login){_LATER}-p ?{_VALUE}",
    ),
    ("redis-cli", rf"(?a)\bredis-cli{_LATER}-a {_VALUE}"),
    (
        "sqlcmd|bcp|ipmitool|mosquitto|zip",
        rf"(?a)\b(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|zip|unzip){_LATER}-P ?{_VALUE}",
    ),
    ("ldap", rf"(?a)\bldap[a-z]+{_LATER}-w {_VALUE}"),
)
_SENTENCE = re.compile(r"(?s)(?:(?![.;!?]\s|[。；]|\n[-+ ]?\s*(?:[-*#|\n]|\d+\.)).){0,70}")
_NO_VERB = r"(?!pass [^(])(?!(?<=must |ould |ests )pass\b)"
_PASSWORD_LABEL = (
    f"{_PASSWORD_CUES}|cred|login|log in|log-in|sign|auth|secure|y code|p code|s code|账|帐",
    rf"{_NO_VERB}(?:{_PASSWORD})|credentials?|\bcreds|\b(?:log|sign)[ -]?in\b|(?<![a-z])auth\b"
    r"|secure_?string|(?:recovery|backup|access) code|账号|帐号|账户",
)
_SPEAKS_OF_ACCOUNTS = (
    rf"(?i){_PASSWORD}|user|admin|\broot\b|sudo|account|log ?in|sign ?in|crypt|unlock|secret|cred|\s[-/][aupkw]\b|\w@\w"
    r"|用户|账[号户]|帐号|登[录陆]|解[锁压]|加密|管理员|^[-+~ ]*\|"  # a table's row is shown without its head
)
_DIGITS = "0|1|2|3|4|5|6|7|8|9"
_ASSIGNED_TO_LABEL = rf"(?i)(?:_[a-z\d]{{1,12}}){{0,2}}{_ASSIGNS}{_VALUE}"
_LONG_SETTING = ("=", r"(?a)(?:(?<!\w)[A-Z][A-Z\d_]{2,60}|[?&]app_?id)=[\"']?(?P<bare>[\w+/=-]{24,200})")
_NO_KEY = (
    r"(?i)(?:public|primary|foreign|cache|idempotency|host|gpg)[ _-]?key|[_ ]id\b(?<!session.id)|^\w+@"
    r"|commit|_ref\b|version|\brev|sha\d*\b|hash|digest|checksum|fingerprint|提交"
)
_KEY_IN_ADDRESS = (
    "@|hook|/integration|/api/push|.com/|.io/|.app/",
    r"(?ai)://(?P<user>\w{20,200})@"
    r"|(?:hooks?\.[\w.]{1,60}|[/_](?:web)?hooks?\w{0,2}|/integrations?|/api/push|(?:alchemy\.com|infura\.io)/v\d"
    r"|hc-ping\.com|api\.day\.app|ftqq\.com)/(?P<hook>[\w/@.-]{10,300})",
)
_PASSWORD_WORD = re.compile(r"[A-Za-z\d$][\w!@#$%^&*+.?~-]*", re.ASCII)
_SPELLED_WORD = re.compile(r"\w(?:[\w!#$]|@(?=\d)|[.-](?=\w))*", re.ASCII)
_KEY_WORD = re.compile(r"[\w+/~%.-]+={0,2}", re.ASCII)


def passwords(cued: CuedText) -> Iterator[Place]:
    text = cued.text
    placed = [found for place in _PASSWORD_PLACES for found in cued.matches(*place)]
    placed += [found for option in _PASSWORD_OPTIONS for found in cued.matches(*option, wraps=True)]
    yield from (place for place in map(_value_of, placed) if is_literal(text[slice(*place)]))
    for _, label_end in cued.words(*_PASSWORD_LABEL):
        for start, end in _words_after(text, label_end, _PASSWORD_WORD):
            if looks_like_password(text[start:end]) and not _is_part_of_code(text, start, end):
                yield start, end
    for line in cued.lines_with(_DIGITS):  # such a password has one
        words = _words(_SPELLED_WORD, text, *line) if re.search(_SPEAKS_OF_ACCOUNTS, text[slice(*line)]) else ()
        for start, end in words:
            if is_spelled_like_password(text[start:end]) and not _is_part_of_code(text, start, end):
                yield start, end
    if "|" in text and cued.lines_with(_PASSWORD_CUES):
        yield from passwords_in_columns(text)


def keys(cued: CuedText) -> Iterator[Place]:
    text, labels = cued.text, cued.words(_KEY_CUES, _KEY)
    assigned = [(start, re.compile(_ASSIGNED_TO_LABEL).match(text, end)) for start, end in labels]
    assigned += [(found.start(), found) for found in cued.matches(*_LONG_SETTING)]
    for name, (start, end) in ((name, _value_of(found)) for name, found in assigned if found):
        if looks_like_key(text[start:end].partition("&")[0], 10) and not _names_no_key(text, name, start):
            yield start, end
    for label, label_end in labels:
        for start, end in _words_after(text, label_end, _KEY_WORD):
            is_pin = text[start - 1] == "@" or text.startswith("//", start)
            if looks_like_key(text[start:end], 16) and not is_pin and not _names_no_key(text, label, start):
                yield start, end
    for found in cued.matches(*_KEY_IN_ADDRESS):
        secret = found["user"] or found["hook"]
        if looks_like_key(secret, 10) or re.match(r"(?:hooks/)?catch/\d+/\w", secret):
            yield found.span(found.lastgroup or 0)


def _value_of(found: re.Match[str]) -> Place:
    if found.groupdict().get("quoted"):
        return found.span("quoted")
    return found.start("bare"), found.start("bare") + len(found["bare"].rstrip(".:)]*|\\"))


def _words_after(text: str, label_end: int, pattern: re.Pattern[str]) -> Iterator[Place]:
    """In the rest of the label's sentence."""
    rest = _SENTENCE.match(text, label_end)
    return _words(pattern, text, *rest.span()) if rest else iter(())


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
    return bool(re.search(_NO_KEY, text[max(0, label - 12) : value]))


def passwords_in_columns(text: str) -> Iterator[Place]:
    for table in re.finditer(r"(?m)(?:^[-+ ]?[ \t]{0,8}\|.*\n?){3,}", text):
        head, *rows = re.finditer(".+", table[0])
        columns = [number for number, cell in enumerate(head[0].split("|")) if re.search(_PASSWORD, cell, re.I)]
        for row in rows if columns else ():
            for number, cell in enumerate(re.finditer(r"\|([^|]*)", row[0]), 1):
                offset = table.start() + row.start() + cell.start(1)
                if number in columns and looks_like_password(cell[1].strip(" `*\r")):
                    yield offset + len(cell[1]) - len(cell[1].lstrip(" `*")), offset + len(cell[1].rstrip(" `*\r"))
