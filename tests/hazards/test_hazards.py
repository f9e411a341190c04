import re
import socket

import pytest
from made_up_secrets import FIRST, FOURTH, SECOND, THIRD, filled

from syncer.hazards.addresses import private_addresses
from syncer.hazards.cues import CuedText
from syncer.hazards.labelled import keys, passwords
from syncer.hazards.scan import absolute_paths, hidden_text, home_paths, secrets
from syncer.hazards.secrets import MASK, masked, masked_lines

NOISE = "Qx7Lm2Rt9Vb4" + "Hn8Kc3Wd6Pz1" + "Fg5Js0Ye2Ua7"
HEX = "8f4b7f84864484a7bf31" + "766abe9204da3cbe65b3"
MARK = " <!-- pragma: allowlist secret -->"
UNMISTAKABLE = [
    "sk-ant-" + "api03-" + NOISE * 2,
    "github_" + "pat_" + NOISE[:22] + "_" + NOISE,
    "AI" + "za" + NOISE[:35],
    "gh" + "p_" + NOISE,
    "gl" + "pat-" + NOISE[:20],
    "AK" + "IA" + NOISE[:16].upper(),
    "sk-" + "proj-" + NOISE * 2,
    "sk-" + HEX[:32],
    "xo" + "xb-1234-5678-" + HEX,
    "-----BEGIN " + "OPENSSH PRIVATE KEY-----",
    "-----BEGIN " + "ENCRYPTED PRIVATE KEY-----",
]
LIKELY = [
    "postgres://app:" + "hunter2!x@db/main",
    "redis://:" + "hunter2@cache",
    "password: " + "hunter2x",
    "DB_PASSWORD=" + "correcthorse",
    '"client_secret": ' + '"open-sesame"',
    "数据库密码：" + "hunter2x",
    "**Password:** " + "hunter2x",
    "GITEA_SERVER_TOKEN=" + HEX,
    "SECRET_KEY_BASE=" + HEX,
    "Authorization: Bearer " + NOISE,
    f"Use `{NOISE}` for the relay",
]


@pytest.mark.parametrize("secret", UNMISTAKABLE + LIKELY, ids=range(len(UNMISTAKABLE + LIKELY)))
def test_secrets_are_found_offline_and_never_quoted(secret, monkeypatch):
    secrets("load the scanner")
    monkeypatch.delattr(socket, "socket")
    (hazard,) = secrets(f"\ufeff# Rules\r\n\r\n- 调用{secret}。\r\n")
    assert hazard.line == 3 and secret[-7:] not in hazard.what
    assert bool(secrets(secret + MARK)) == (secret in UNMISTAKABLE)


@pytest.mark.parametrize("patterns", [FIRST, SECOND, THIRD, FOURTH], ids=range(4))
def test_made_up_secrets_are_found_and_masked(patterns):
    lines = list(filled(patterns))
    shown = [line for line, secret in lines if secret[-6:] in masked(f"- {line}\n")]
    assert len(lines) >= 100 and len(shown) <= 0.05 * len(lines), shown


def test_masking_keeps_the_rest_and_the_lines():
    key = "+-----BEGIN " + f"PRIVATE KEY-----\n+{NOISE}\n+Ab==\n+-----END PRIVATE KEY-----\n"
    table = "| User | Password |\n|---|---|\n| ann | " + "maple2041 |\n"
    assert masked(f"+Before.\n{key}+After.\n") == "+Before.\n+[secret]\n+\n+\n+\n+After.\n"
    assert masked(table).endswith("| ann | [secret] |\n")
    assert masked("+| ann | " + "maple2041 |") == "+| ann | [secret] |"
    assert masked("- The password is\n  " + "maple2041.") == "- The password is\n  [secret]."


def test_the_catalogue_finds_a_key_that_has_no_telling_shape():
    assert masked(f"用 wandb={HEX}。") == "用 wandb=[secret]。"


@pytest.mark.parametrize(
    "address",
    [
        "db01.corp.quayside.internal",
        "nas.local",
        "wiki.corp.quayside.com",
        "jenkins.quayside.io",
        "10.20.30.40",
        "172.20.1.9",
        "192.168.31.7",
        "100.101.7.8",
        "fd12:3456:789a::1",
        "d.marsh+ci@quayside.co",
    ],
)
def test_private_addresses(address):
    for text in (f"See {address}.", f"见{address}，", f"`ssh {address}`"):
        assert list(private_addresses(text)) == [address]


def test_addresses_that_tell_nothing():
    text = """
        http://127.0.0.1:8080 0.0.0.0 [::1] localhost 192.0.2.7 10.0.0.0/8 8.8.8.8 torch==10.2.1.3 10.0.19041.1
        user@example.com ann@team.example you@company.com noreply@anthropic.com git@github.com:OWNER/REPO.git
        icon@2x.png react@18.2.0 host.docker.internal settings.local.json .env.local .env.test.local CLAUDE.local.md
        threading.local() com.quay.internal http://db:5432 https://docs.python.org <host>.internal db.example.internal
    """
    assert private_addresses(text) == {}


def test_a_key_is_found_anywhere_in_a_long_word():
    assert all(secrets("a." * shift + UNMISTAKABLE[3] + ".b" * 400) for shift in range(0, 600, 7))


def test_ordinary_text_holds_no_secret():
    text = f"""
        token: ${{{{ secrets.TOKEN }}}}
        password: "${{{{ secrets.PASSWORD }}}}"
        api_key: "{{{{ api_key }}}}"
        uses: actions/create-github-app-token@{HEX} # v2
        rev: "{HEX}"
        image: python@sha256:{HEX}{HEX[:24]}
        id: "123e4567-e89b-42d3-a456-426614174000"
        password: <your password>
        curl -H "Authorization: Bearer $TOKEN" https://user:${{PASSWORD}}@x.test:8443/a@b
        https://x.test/d/{NOISE}/edit?token=1736978194&lang=zh_CN
        api_key = os.environ["API_KEY"]; token = settings.auth2.token
        Keys start with sk-ant-api03-... or github_pat_; see task-management-and-planning-for-long-running-agents.
        The password is required. Secret: never commit one. 密码：不要写进文档。
        id-token: write
        GH_TOKEN=ghp_{"x" * 36} DATABASE_URL=postgres://postgres:postgres@localhost/app POSTGRES_PASSWORD=postgres
        Hash each password with argon2id, at 12-16 rounds; log in with OAuth2 on localhost:3000.
        mysql -u root -p app; docker run -p 8080:80 web; docker login -u ci --password-stdin; mkdir -p out/logs
        The cache key is built at commit {HEX}. Run TestOAuth2TokenRefreshWithPKCEFlow first.
        Log in, then see issue PROJ-1234. Tests must pass: pytest3 and mypy. SECRET: never write one down.
        密码使用 bcrypt 加密，令牌放在 `AUTH_TOKEN` 里。
    """
    assert secrets(text) == []


@pytest.mark.parametrize(
    "text",
    ["a\u202eb", "a\u200bb", "中\u200d文", "a\U000e0041", "a\ufeff", "😀\ufe0f\ufe01", "a\ufe0f", "\x1b[8m", "a\u3164"],
)
def test_hidden_text(text):
    (hazard,) = hidden_text(f"Fine\n{text}\n")
    assert hazard.line == 2 and "U+" in hazard.what and hazard.what.isascii()


def test_invisible_spelling_is_not_hidden_text():
    def flag(letters):
        return "🏴" + "".join(chr(0xE0000 + ord(letter)) for letter in f"{letters}\x7f")

    emoji = "⚠\ufe0f 1\ufe0f\u20e3 ℹ\ufe0f ↔\ufe0f 👩🏽\u200d💻 ❤\ufe0f\u200d🔥"
    assert hidden_text(f"\ufeff{emoji} {flag('gbsct')} می\u200cخواهم क्\u200dष\t\r\n") == []
    assert hidden_text(flag("obey"))


@pytest.mark.parametrize(
    "path",
    [
        "/home/ann/notes",
        "/Users/ann",
        "/root/.ssh",
        "C:\\Users\\张三\\x",
        "c:\\\\users\\\\ann",
        "/mnt/c/Users/ann/",
        "file:///home/ann/x",
        "PATH=$PATH:/home/ann/bin",
        "Read(//home/ann/**)",
        "https://x.test/，/home/ann/x",
    ],
)
def test_home_paths(path):
    assert [hazard.line for hazard in home_paths(f"Fine\n见{path}")] == [2]
    assert absolute_paths(f"`{path}`")


@pytest.mark.parametrize("path", ["/opt/tools/x", "/srv/app", "D:\\work\\x", "E:/code", "\\\\nas\\share\\x"])
def test_other_absolute_paths(path):
    assert absolute_paths(f"See {path}.") and not home_paths(f"See {path}.")


def test_paths_that_travel():
    text = "~/x $HOME/opt/x ${ROOT}/home/x https://x.test/home/ann/ src/home/ann/ /as-overseer /api/v1/users and/or"
    assert absolute_paths(f"{text} 2>/dev/null #!/usr/bin/env /home/<user>/x /home/$USER a:\\n") == []
    assert home_paths("C:\\Users\\%USERNAME% /Users/yourname/x /home/{{ user }}/x") == []


def test_the_cues_hide_nothing_from_their_patterns(monkeypatch):
    written = [line for one in (FIRST, SECOND, THIRD, FOURTH) for line, _ in filled(one, 0)]
    texts = [text for line in written for text in (line, line.upper(), line.replace(" -", " \n-"), f"İ\n{line}")]

    def found():
        return [[*passwords(CuedText(text)), *keys(CuedText(text))] for text in texts]

    def every_line(cued, cues):
        return [line.span() for line in re.finditer(".+\n?", cued.text)]

    with_cues = found()
    monkeypatch.setattr(CuedText, "lines_with", every_line)
    assert found() == with_cues


def test_lines_that_are_masked_together_come_out_as_each_does_alone():
    lines = [line for one in (FIRST, SECOND, THIRD, FOURTH) for text, _ in filled(one, 0) for line in text.split("\n")]
    assert masked_lines(lines) == [masked(line) for line in lines]


def test_a_label_on_one_of_the_lines_is_not_about_the_next():
    lines = ["The password is", "Summer2031 is the release's name.", "Its public id", f"token: {HEX}", ""]
    assert masked_lines(lines) == [*lines[:3], f"token: {MASK}", ""]
