"""What the guards catch, and what they hold: guards.py [FOLDER]

FOLDER has one OWNER+NAME folder of agent files for each repository. Each held rule is listed, for a reader to judge.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import made_up_secrets

from syncer.changes.names import could_name, is_trade_word, name_pattern
from syncer.formats.markdown import rules
from syncer.hazards.addresses import private_addresses
from syncer.hazards.scan import hidden_text, home_paths
from syncer.hazards.secrets import find_secrets

DRAWS = 20


def caught() -> None:
    for name in ("FIRST", "SECOND", "THIRD", "FOURTH"):
        lines = [
            line for seed in range(DRAWS) for line, _ in made_up_secrets.filled(getattr(made_up_secrets, name), seed)
        ]
        found = sum(bool(find_secrets(f"- {line}\n")) for line in lines)
        print(f"{name}: {len(lines) // DRAWS} lines, {found / len(lines):.1%} found")


def held(text: str, names: list[str]) -> list[tuple[str, str]]:
    return [
        *(("secret", text[max(0, one.start - 40) : one.end]) for one in find_secrets(text)),
        *(("address", address) for address in private_addresses(text)),
        *(("other", hazard.what) for hazard in home_paths(text) + hidden_text(text)),
        *(("name", text[max(0, m.start() - 25) : m.end() + 25]) for n in names if (m := name_pattern(n).search(text))),
    ]


def alarms(folder: Path) -> None:
    total = 0
    for repository in sorted(folder.iterdir()):
        names = [name for name in repository.name.split("+") if could_name(name) and not is_trade_word(name)]
        for path in sorted(path for path in repository.rglob("*") if path.is_file()):
            body = path.read_text("utf-8", "replace")
            lines = body.split("\n")
            for rule in rules(body, "CLAUDE.md"):
                total += 1
                for kind, text in held("\n".join(lines[rule.start : rule.end]), names)[:1]:
                    print(kind, repository.name, repr(text))
    print(f"{total} rules")


if __name__ == "__main__":
    alarms(Path(sys.argv[1])) if sys.argv[1:] else caught()
