"""The text of `.wf-sync.yml`: one record a line, read so that whatever git made of two versions is their union."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from syncer.errors import SyncError, refuse_other_format
from syncer.formats.yaml_files import compose_yaml
from syncer.project.root import LEDGER_FILE
from syncer.text import conflicts_opened, lines

FORMAT = 2
# A record's kind is the first of these keys that it has. Each kind lists the other keys that it needs.
KINDS = {
    "base": ("commit", "hash"),
    "follow": ("for",),
    "renamed": ("from",),
    "always": (),
    "own": (),
    "waiting": ("for",),
    "adopted": ("rules",),
    "change": ("tag", "path"),
    "sent": ("branch", "state"),
}
_CHOICES = {"tag": ("shared", "project"), "state": ("open", "merged", "declined")}
_HEADING = re.compile(r"(?i)(format|records)[ \t]*:[ \t]*([^#\n]*)(#.*)?")
_PLAIN = re.compile(r"(?i)(?!(y|n|yes|no|on|off|true|false|null|\.inf|\.nan)$)(\.?[a-z_])[\w./-]*", re.ASCII)
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass
class Record:
    fields: dict[str, str]
    above: list[str] = field(default_factory=list)  # comment lines
    beside: list[str] = field(default_factory=list)

    @property
    def kind(self) -> str:
        return next((kind for kind in KINDS if kind in self.fields), "")

    def line(self) -> str:
        keys = sorted(self.fields, key=lambda key: key != self.kind)
        return "- {" + ", ".join(f"{_scalar(key)}: {_scalar(self.fields[key])}" for key in keys) + "}"


@dataclass
class Content:
    header: list[str] = field(
        default_factory=lambda: ["# Kept by wf-sync. Commit it. One record a line; comments stay."]
    )
    records: list[Record] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)


def _scalar(value: str) -> str:
    if _PLAIN.fullmatch(value):
        return value
    return _NOT_YAML.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def dump(content: Content) -> str:
    written = [*content.header, f"format: {FORMAT}", "records:"]
    for record in sorted(content.records, key=lambda record: (list(KINDS).index(record.kind), record.line())):
        written += [*record.above, "  ".join([record.line(), *record.beside])]
    return "\n".join([*written, *content.footer, ""])


def _damaged(line: int, problem: str) -> SyncError:
    return SyncError(f"{LEDGER_FILE}, line {line}: {problem}.", "Mend that line, or restore the file from git.")


def parse(text: str) -> Content:
    """Each side of a conflict is read as a whole file, since a formatter may have spread one record over its lines."""
    saved = lines(text)
    sides = [_parse_side(_one_side(saved, side)) for side in ("<=" if conflicts_opened(text) else "<")]
    unique: dict[str, Record] = {}
    for record in (record for side in sides for record in side.records):
        first = unique.setdefault(record.line(), record)
        first.above, first.beside = _distinct(first.above + record.above), _distinct(first.beside + record.beside)
    header, footer = ([line for side in sides for line in getattr(side, part)] for part in ("header", "footer"))
    return Content(_distinct(header), list(unique.values()), _distinct(footer))


def _one_side(saved: list[str], side: str) -> list[str]:
    """With the markers, and what follows any marker but that side's, blanked so that line numbers hold."""
    kept, within = [], ">"
    for line in saved:
        is_marker = line.startswith(("<<<<<<<", "|||||||", "=======", ">>>>>>>"))
        within = line[0] if is_marker else within
        kept.append(line if within in (">", side) and not is_marker else "\n")
    return kept


def _parse_side(saved: list[str]) -> Content:
    header, listing = _split_off_header(saved)
    root: Any = compose_yaml(listing, LEDGER_FILE)
    if root is not None and root.id != "sequence":
        raise _damaged(root.start_mark.line + 1, "expected a record, starting with `- `")
    nodes: list[Any] = root.value if root else []
    records = [Record(_fields(node)) for node in nodes]
    return Content(header, records, _attach_comments(listing, nodes, records))


def _distinct(comments: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(comments))


def _split_off_header(saved: list[str]) -> tuple[list[str], str]:
    """The header's comments, and the rest with its headings blanked so that line numbers hold."""
    header: list[str] = []
    listing = []
    in_header, has_format = True, False
    for number, line in enumerate(saved, 1):
        kept = "\n"
        if line.startswith("---"):
            pass
        elif heading := _HEADING.match(line):
            name, value = heading[1].lower(), heading[2].strip()
            has_format |= name == "format"
            _check_heading(number, name, value)
            header += [heading[3].rstrip()] if heading[3] else []
            in_header = in_header and name == "format"
        elif line.lstrip().startswith("#") and (in_header or line.strip() in header):
            header.append(line.strip())
        else:
            in_header = in_header and not line.strip()
            kept = line.lstrip() if line.lstrip().startswith("- {") else line
        listing.append(kept)
    if not has_format and "".join(listing).strip():
        raise _damaged(1, f"`format: {FORMAT}` is missing")
    return header, "".join(listing)


def _check_heading(line: int, name: str, value: str) -> None:
    number = value.strip("'\"")
    if name == "format" and number.isdecimal() and int(number) > FORMAT:
        refuse_other_format(f"{LEDGER_FILE}, line {line},", int(number), FORMAT)
    if number not in (("1", "2") if name == "format" else ("", "[]")):
        raise _damaged(line, f"unexpected `{name}: {value[:40]}`")


def _fields(node: Any) -> dict[str, str]:
    line = node.start_mark.line + 1
    if node.id != "mapping" or not all(child.id == "scalar" for pair in node.value for child in pair):
        raise _damaged(line, "a record is `- {key: text, ...}`")
    fields = {key.value.lower(): value.value for key, value in node.value}
    kind = Record(fields).kind
    if not kind or len(fields) < len(node.value):
        raise _damaged(line, f"a record needs one of {', '.join(KINDS)}, and no key twice")
    if missing := [key for key in KINDS[kind] if not fields.get(key)]:
        raise _damaged(line, f"this `{kind}` record lacks `{missing[0]}`")
    for key in _CHOICES.keys() & fields.keys():
        fields[key] = fields[key].lower()
        allowed = ("project",) if kind == "always" else _CHOICES[key]
        if fields[key] not in allowed:
            raise _damaged(line, f"`{key}` must be {' or '.join(allowed)}")
    return fields


def _attach_comments(listing: str, nodes: list[Any], records: list[Record]) -> list[str]:
    """Give each comment to the record that it stands beside or above. Returns those after the last record."""
    position = 0
    previous = None
    for node, record in zip(nodes, records, strict=True):
        for scalar in (scalar for pair in node.value for scalar in pair):
            record.above += _comments(listing[position : scalar.start_mark.index], previous)
            position, previous = max(position, scalar.end_mark.index), record
    return _comments(listing[position:], previous)


def _comments(gap: str, previous: Record | None) -> list[str]:
    """The comments between two values. One on the first line is beside the previous record, and goes to it."""
    found = [line[line.index("#") :].rstrip() if "#" in line else "" for line in gap.split("\n")]
    if previous and (beside := found.pop(0)):
        previous.beside.append(beside)
    return list(filter(None, found))
