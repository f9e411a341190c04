"""Secrets in one line. Slow to import: go through `hazards.secrets`.

Only the patterns of detect-secrets are run, never its verification, so nothing reaches the network or the disk.
"""

import re
from collections.abc import Iterator

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters.heuristic import is_sequential_string
from detect_secrets.plugins.base import BasePlugin
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
from detect_secrets.plugins.keyword import DENYLIST

_MARK = re.compile(r"pragma: ?allowlist[ -]secret")
# Some patterns of detect-secrets are quadratic, so they see long words only, in overlapping pieces.
_PIECE = 512
_LONG_WORD = re.compile(r"[A-Za-z0-9_+/=.:-]{20,}")

_CLASSES: dict[str, type[BasePlugin]] = dict(get_mapping_from_secret_type_to_class())
_UNMISTAKABLE = [
    _CLASSES[kind]()
    for kind in (
        "AWS Access Key",
        "Azure Storage Account access key",
        "GitHub Token",
        "GitLab Token",
        "PyPI Token",
        "SendGrid API Key",
        "Slack Token",
        "Square OAuth Secret",
        "Stripe Access Key",
    )
]
_LIKELY = [
    _CLASSES[kind]()
    for kind in ("Discord Bot Token", "JSON Web Token", "Mailchimp Access Key", "Telegram Bot Token", "Twilio API Key")
]
_ENTROPY = Base64HighEntropyString()

_PRIVATE_KEY = re.compile(r"BEGIN (?:[A-Z0-9]{2,10} ){0,2}PRIVATE KEY|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1\w{50}")
_PROVIDER_KEYS = {
    "an Anthropic key": re.compile(r"sk-ant-[a-z]{2,8}\d\d-[\w-]{20}|sk-ant-[\w-]{0,20}[A-Za-z0-9]{20}", re.ASCII),
    "an OpenAI key": re.compile(r"T3BlbkFJ[\w-]{20}|\bsk-(?:proj|svcacct|admin)-[\w-]{40}", re.ASCII),
    "a GitHub token": re.compile(r"github_pat_[A-Za-z0-9]{20}", re.ASCII),
    "a Google key": re.compile(r"AIza[\w-]{35}|GOCSPX-[\w-]{28}", re.ASCII),
    "a provider's key": re.compile(r"\b(?:sk-(?:or-v1-)?|hf_|npm_|gsk_|xai-)[A-Za-z0-9]{32}", re.ASCII),
}
_SAMPLE = re.compile(r"[xX]{12}|EXAMPLE")

_NAMES = "|".join(name.replace("_?", "[_ -]?") for name in (*DENYLIST, "access_?key", "secret_?key", "passphrase"))
_VALUE = r"(?P<value>[!#-&(-+\--:<-_a-~]{6,200})"  # printable ASCII, less quotes, comma and semicolon
_LABELLED = re.compile(
    rf"(?i)(?P<name>{_NAMES}|token|密码|密钥|口令|令牌)(?P<suffix>(?:_[a-z0-9]{{1,12}}){{0,2}})"
    rf"[\]\"'`*]{{0,3}}[ \t]{{0,40}}(?:=>|:=|[:=：]|is |是|为)"
    rf"(?:\*\* )?[ \t]{{0,40}}(?P<quote>[\"'`]?){_VALUE}"
)
_AUTHORIZATION = re.compile(r"(?i)(?:bearer|authorization\W{1,4}(?:basic|token)) (?P<value>[a-z0-9_.+/=~-]{16,200})")
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/@\"'`]{1,200})@[\w\[$<{]")
_QUOTED = re.compile(r"[\"'`](?!sha\d+-)(?P<value>[A-Za-z0-9+/_-]{32,200}={0,2})[\"'`]")
_PLACEHOLDER = re.compile(
    r"^[$%<{\[(*/~.]|^!\w+$|[<{]|\$\(|\.\.\.|\*\*\*|://|^[A-Z]+(?:_[A-Z0-9]+)+$"
    r"|(?i:xxx|your|example|placeholder|change[-_]?me|redacted|dummy|^(?:my[-_]?)?(?:pass(?:word|wd)?|pwd?|secret|token)$)"
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+[.)]*$")
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]++|[A-Z]++|v?\d++)\d{0,3}+(?:[-_/.:]|$))++")


def secret_in(line: str) -> str | None:
    """The kind of secret that the line holds. A mark excuses only what may be a false alarm."""
    if _PRIVATE_KEY.search(line):
        return "a private key"
    marked = _MARK.search(line)
    for piece in _pieces(line):
        if (kind := _provider_key(_SAMPLE.sub(" ", piece) if marked else piece)) is not None:
            return kind
    return None if marked else next(_suspects(line), None)


def _pieces(line: str) -> list[str]:
    words = _LONG_WORD.findall(line)
    pieces = (word[start : start + _PIECE] for word in words for start in range(0, len(word), _PIECE // 2))
    return list(dict.fromkeys(pieces))


def _provider_key(piece: str) -> str | None:
    ours = (kind for kind, pattern in _PROVIDER_KEYS.items() if pattern.search(piece))
    return next(ours, None) or _detected(_UNMISTAKABLE, piece)


def _detected(detectors: list[BasePlugin], piece: str) -> str | None:
    return next((f"a secret ({d.secret_type})" for d in detectors if any(d.analyze_string(piece))), None)


def _suspects(line: str) -> Iterator[str]:
    yield from filter(None, (_detected(_LIKELY, piece) for piece in _pieces(line)))
    if any(not _PLACEHOLDER.search(found["value"]) for found in _URL_PASSWORD.finditer(line)):
        yield "a password in an address"
    if any(map(_is_credential, _LABELLED.finditer(line))):
        yield "a password or key"
    if any(_is_opaque(found["value"]) for found in _AUTHORIZATION.finditer(line)):
        yield "an authorization header"
    if any(_is_random(found["value"]) for found in _QUOTED.finditer(line)):
        yield "a random string that may be a key"


def _is_credential(found: re.Match[str]) -> bool:
    """Whether what follows a word like `password:` is a value, not prose, code or a placeholder."""
    value = found["value"].rstrip(".:)]*|\\")
    if _PLACEHOLDER.search(value) or _CODE.match(value):
        return False
    name, suffix = found["name"], found["suffix"]
    if not suffix and found["quote"] in ("'", '"') and name.lower() != "token":
        return True
    if not suffix and re.search("(?i)pass|pwd|密码|口令", name):
        is_variable = name.isupper() and found[0].startswith(f"{name}=")
        return len(value) >= 6 and (is_variable or bool(re.search(r"[\d!@#$%^&]", value)))
    value = value.partition("&")[0]  # the rest of a query
    return len(value) >= 12 and _is_opaque(value) and not re.search("(?i)_(?:id|sha|hash|digest|commit)", suffix)


def _is_opaque(value: str) -> bool:
    has_noise = re.search(r"\d|[A-Z][a-z]?[A-Z][a-z]?[A-Z]", value)
    return bool(has_noise) and not _WORDS.fullmatch(value) and not _PLACEHOLDER.search(value)


def _is_random(value: str) -> bool:
    return (
        _ENTROPY.calculate_shannon_entropy(value) > _ENTROPY.entropy_limit
        and len(re.findall(r"\d+", value)) > 1
        and len(re.findall(r"[a-z\d][A-Z]", value)) > 3
        and not is_sequential_string(value)
    )
