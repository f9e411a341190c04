"""Addresses that tell of a private network or of a person."""

import re
from collections.abc import Iterator
from ipaddress import ip_address, ip_network

_HOST = re.compile(r"(?<![\w.-])[A-Za-z\d][A-Za-z\d-]{0,62}(?:\.[A-Za-z\d-]{1,63}){1,8}(?![\w(-]|\.\w)", re.ASCII)
_EMAIL = re.compile(r"(?<![\w.+%/-])(\w[\w.+-]{0,63})@((?:[\w-]{1,63}\.){1,8}[A-Za-z]{2,24})\b(?!:\w)", re.ASCII)
_IP = re.compile(
    r"(?<![\w.])(?<![=<>~]=)(?<![Vv]ersion )\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)"
    r"|(?<![\w:])f[cd][\da-f]{2}:[\da-f:]{3,35}",
    re.ASCII,
)
# A name with no domain is a container's as often as a machine's, unless it is numbered.
_NUMBERED_MACHINE = re.compile(
    r"(?:https?://|\b(?:ssh|scp|rsync)\b[^\n@]{0,80}@|\bssh )([a-z][a-z-]{1,40}\d[a-z\d-]{0,20})(?![\w@-]|\.\w|:\w+:)",
    re.ASCII,
)

_PRIVATE_NETWORKS = [
    ip_network(one) for one in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")
]
# The ranges' own names, and what Docker, Android's emulator and every home router use.
_SAME_EVERYWHERE = {*(str(one.network_address) for one in _PRIVATE_NETWORKS), "fd00::"}
_SAME_EVERYWHERE |= {"172.17.0.1", "10.0.2.2", "192.168.0.1", "192.168.1.1", "1.1.1.1", "8.8.8.8", "1.2.3.4"}

_INTERNAL_HOST = re.compile(
    r".+\.(?:internal|intranet|intra|corp|lan|local|localdomain|home\.arpa|consul|svc|ts\.net|atlassian\.net"
    r"|(?:rds|cache|elb|es)\.amazonaws\.com|rds\.aliyuncs\.com|database\.windows\.net|mongodb\.net)"
    r"|(?:.+\.)?(?:corp|internal|intranet|intra|int|inner|lan|office|staging|stg|uat|prod|vpn|bastion|jenkins|jira"
    r"|confluence|db\d*)\.(?:.+\.)?[^.]+\.(?:com|net|org|io|co|cn|dev|ai|cloud|tech|de|uk|fr|jp)"
)
_NO_HOST = re.compile(
    r"(?:.+\.)?(?:docker|containers|google|minikube)\.internal|(?:kubernetes\.default\.)?(?:svc\.)?(?:cluster\.local|svc)"
    r"|kubernetes\.default\.svc|localhost\..+|(?:com|org|net|io|java|jdk|sun|kotlin|android|self|this)\..+"
    r"|(?:.+\.)?(?:env|envrc|settings|config|conf|claude|agents|gemini|threading|storage|\w+rc|makefile|dockerfile"
    r"|docker-compose|compose|gitconfig|development|production|vars)\.(?:\w+\.)?(?:local|internal)"
)
_PLACEHOLDER = re.compile(
    r"(?:^|[.-])(?:examples?|your[\w-]*|my-?(?:app|host|company|domain|org|service|site|server)|company|domain|acme"
    r"|host(?:name)?|foo|bar|x{3,})\.|\.(?:example|test|invalid|localhost)$"
)
_NOBODY = re.compile(
    r"git|.*no-?reply.*|your?(?:[._-]?(?:name|e?mail))?|user(?:name)?\d?|name|e?mail|someone|test\d?|foo|example|x+"
    r"|(?:john|jane)[._]?doe|first(?:name)?[._]last(?:name)?|github-actions|actions?"
)
_FILE_NAME = re.compile(r".+\.(?:png|jpe?g|svg|webp|gif|json|js|ts|md|yml|yaml|toml|txt|service|timer|patch)")


def private_addresses(text: str) -> dict[str, str]:
    """Each address as it is written, with what it is."""
    people = dict.fromkeys(_people(text), "a person's e-mail address")
    rest = _EMAIL.sub(lambda found: " " if f"{found[1]}@{found[2]}" in people else found[0], text)
    return people | dict.fromkeys(_hosts(rest), "an internal host") | dict.fromkeys(_ips(rest), "a private IP address")


def _people(text: str) -> Iterator[str]:
    for name, domain in _EMAIL.findall(text):
        host = domain.lower()
        if not (_NOBODY.fullmatch(name.lower()) or _PLACEHOLDER.search(host) or _FILE_NAME.fullmatch(host)):
            yield f"{name}@{domain}"


def _hosts(text: str) -> Iterator[str]:
    for written in _HOST.findall(text):
        host = written.lower()
        if _INTERNAL_HOST.fullmatch(host) and not _NO_HOST.fullmatch(host) and not _PLACEHOLDER.search(host):
            yield written
    yield from (name for name in _NUMBERED_MACHINE.findall(text) if not re.fullmatch(r"neo4j|(?:host|server)\d", name))


def _ips(text: str) -> Iterator[str]:
    """A public one counts where it is logged in to or called, since that is somebody's own server."""
    for found in _IP.finditer(text):
        try:
            address = ip_address(found[0])
        except ValueError:
            continue
        is_called = address.is_global and text.endswith(("://", "@", "ssh "), 0, found.start())
        if found[0] not in _SAME_EVERYWHERE and (is_called or any(address in one for one in _PRIVATE_NETWORKS)):
            yield found[0]
