"""Whether a word looks like a password or a key, and not like prose, code or a placeholder."""

import re

_PLACEHOLDER = re.compile(
    r"^[%<{\[(*/~.\\#-]|^[!@]\w+$|^\$(?:[{(]|\d$|(?:[A-Z][A-Z\d_]*|[a-z_]+|[a-z]{2,}(?:[A-Z][a-z]{2,})+)(?![\w!@#]))"
    r"|[<{…]|\$\(|\.\.\.|\*\*\*|://|^[A-Z]+(?:_[A-Z\d]+)+$"
    r"|(?i:xxxx|^xxx|your|example|placeholder|change[-_]?(?:me|this|it)|replace|redacted|dummy|fake|sample|here$)"
)
# What manuals write for a password, and what software ships with.
_STOCK = re.compile(
    r"(?i)(?:(?:my|the|a|some|new|old|db|dev|test|user|admin|root|local|proxy|secure|strong|super|api|access|app|auth)"
    r"[-_ ]?)*"
    r"(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|user(?:name)?|admin|root|test|dev|guest|postgres|mysql|redis"
    r"|minioadmin|true|false|null|none|nil|string|str|text|value|required|optional|hidden|inherit|env|foo|bar)?"
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+$|[\w.-]+/[\w./-]*\.[a-z]{1,5}(?::\d+)?$")
_TECHNICAL = re.compile(
    r"(?i)(?:argon|pbkdf|sha|md|aes|rsa|base|utf|oauth|hs|rs|es|ed|x|pkcs|tls|ssl|rfc|iso|cve|cwe|ipv|int|uint|float"
    r"|http|python|node|fido|win|arm|amd|fts|auth|log|neo|i|a|e|k|s|v)[-_]?v?\d{1,5}(?:[a-z]{1,3}\d?)?(?:[-_./].*)?"
    r"|(?-i:[A-Z]{2,10}-\d+)|1password|\d+(?:[-.:/]\d+)*[-+]?[a-z]{0,10}|[\w.+-]+@[\w.-]+\.[a-z]{2,}|[\w-]+\.[a-z]{2,4}(?::\d+)?"
    r"|.+@(?:[\da-f]{12,}|v?\d+\.[\w.]+|v\d+|latest|main)|[a-z]+(?:[-_./][a-z]+|[-_./][a-z]*\d[a-z]*)+"
)
_NUMBERED_THING = re.compile(
    r"(?i)(?:user|account|session|client|customer|tenant|order|item|task|issue|step|phase|port|host|server|worker|test"
    r"|ubuntu|windows|java|mysql|postgres|cuda|torch|room|team|project|version|error|status|level|sprint|batch)[_#]?\d"
)
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_UNPRONOUNCEABLE = re.compile(r"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]")
_NO_VOWELS = re.compile(r"(?i)[^aeiouy\d]{6}")
_UUID = re.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_COUNTING = re.compile(r"(?i)abcdef|123456|000000|123e4567|550e8400")  # the last two begin the UUIDs of manuals


def is_literal(value: str) -> bool:
    """Whether what stands in a password's place is one."""
    is_code = _CODE.match(value) and not any(map(is_random, re.findall(r"\w{16,}", value)))
    return len(value) >= 4 and not (is_code or _PLACEHOLDER.search(value) or _STOCK.fullmatch(value))


def looks_like_password(word: str) -> bool:
    """For prose, where most words near "password" are not one."""
    if len(word) < 6:
        return False
    is_mixed = re.search("[A-Za-z]", word) and re.search(r"\d|\w[!@#$%^&]\w", word)
    return bool(is_mixed or is_random(word)) and is_literal(word) and not _TECHNICAL.fullmatch(word)


def is_spelled_like_password(word: str) -> bool:
    """For text that only speaks of accounts: a word and a number, or noise."""
    if word.isalpha():
        return False
    is_word_and_number = re.fullmatch(r"[A-Za-z][a-z]{3,}(?:[@#!$]?\d{2,8}|_\d{2,8})[!@#$]*", word)
    is_noise = word.isalnum() and re.search(r"\d", word) and re.search("[a-z][A-Z]|[A-Z]{2}[a-z]", word)
    if is_word_and_number:
        return looks_like_password(word) and not _NUMBERED_THING.match(word)
    return bool(is_noise) and 8 <= len(word) <= 32 and looks_like_password(word) and is_random(word)


def is_random(word: str) -> bool:
    """Whether a machine drew it: digits strewn among letters, or capitals that start no words."""
    if _UUID.search(word):
        return not _COUNTING.search(word)
    if any(len(re.findall(r"\d+", run)) >= 3 for run in re.findall(r"[A-Za-z\d]{10,}", word)):
        return True
    in_words = sum(len(part) for part in _WORD.findall(word) if not _UNPRONOUNCEABLE.search(part))
    return len(re.findall(r"[a-z\d][A-Z]", word)) >= 2 and in_words < 0.6 * sum(map(str.isalnum, word))


def looks_like_key(word: str, shortest: int) -> bool:
    """For a word that a label already points at, so one long run that spells nothing will do."""
    if len(word) < shortest or _PLACEHOLDER.search(word.lstrip("/-")):
        return False
    runs = re.findall(r"[A-Z\d]{16,}|[a-z\d]{16,}", word)
    return is_random(word) or any(re.search(r"\d[A-Za-z]", run) or _NO_VOWELS.search(run) for run in runs)
