"""Write docs/commands.md from the command line's own parser and help texts."""

from collections import Counter
from pathlib import Path

import click

from syncer.cli.main import MODULES, cli

PAGE = Path(__file__).resolve().parent.parent / "docs/commands.md"
INTRODUCTION = """\
# Commands

<!-- Written by scripts/reference.py. -->

`wf-sync COMMAND --help` adds examples. Every command takes [`--json`](scripting.md#json).

## Options that several commands take"""


def commands(names, group=cli):
    """Each command that can be run, by its words."""
    context = click.Context(group)
    for name in names:
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from ((f"{name} {words}", inner) for words, inner in commands(command.commands, command))
        else:
            yield name, command


def options_of(command):
    return [one for one in command.params if isinstance(one, click.Option) and one.name != "json"]


def name_of(option):
    return next(name for name in option.opts if name.startswith("--"))


def explained(option):
    spelled = ", ".join(option.opts + option.secondary_opts)
    if isinstance(option.type, click.Choice):
        spelled += " " + "|".join(option.type.choices)
    elif not option.is_flag:
        spelled += " " + option.make_metavar(None)
    remark = " (required)" if option.required else " (repeatable)" if option.multiple else ""
    return f"- `{spelled}`{remark}: {option.help}"


def entry(words, command, common):
    arguments = [piece for one in command.params for piece in one.get_usage_pieces(click.Context(command))]
    prose = " ".join(command.help.partition("\b")[0].split())  # the rest is an example
    if shared := [f"`{name_of(one)}`" for one in options_of(command) if explained(one) in common]:
        prose += f" Takes {', '.join(shared)}."
    own = "\n".join(line for line in map(explained, options_of(command)) if line not in common)
    return f"### `{' '.join([words, *arguments])}`\n\n{prose}\n\n{own}".rstrip()


def page():
    found = dict(commands(MODULES))
    options = sorted((option for command in found.values() for option in options_of(command)), key=name_of)
    common = [line for line, count in Counter(map(explained, options)).items() if count > 1]
    entries = [entry(words, command, common) for words, command in found.items()]
    return "\n\n".join([INTRODUCTION, "\n".join(common), "## Each command", *entries]) + "\n"


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
