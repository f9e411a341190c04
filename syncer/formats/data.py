"""Read JSON (with comments and trailing commas), TOML, YAML and requirements into the tree of `data_tree`."""

import json
import re

from syncer import limits
from syncer.formats.data_tree import EntrySpan, Node, UnreadableError, build
from syncer.formats.registry import Format

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_TOML_KEY = rf"(?:{_STRING}|'[^'\n]*+'|[\w. \t-])++"
_TOML_LONG_STRING = r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}' + r"|'''.*?'{3,5}"
_TABLE = re.compile(rf"(\[\[?)({_TOML_KEY})\]\]?")
_REQUIREMENT = re.compile(r"^[ \t]*+((?!#)\S++(?:(?:[ \t]|(?<=\\)\n)++(?!#)\S++)*+)", re.MULTILINE)
_SYNTAX = {  # what to skip, a key, and a value that is no container
    "json": (r"(?:\s|//[^\n]*|/\*.*?\*/)*+", rf"({_STRING})\s*:", rf"{_STRING}|[\w.+-]+"),
    "toml": (
        r"(?:\s|#[^\n]*)*+",
        rf"({_TOML_KEY})=",
        rf"{_TOML_LONG_STRING}|{_STRING}|'[^'\n]*'|[\w.:+-]+(?: \d[\w.:+-]*)?",
    ),
}
# No parser takes the lone surrogates that stand for bytes that are not UTF-8, so it sees private-use characters.
_PARSABLE = {code: code + 0x400 for code in range(0xDC80, 0xDD00)}


def read_data(text: str, form: Format, name: str, *, lenient: bool = False) -> Node | None:
    """The tree, or None if the text does not parse or doubles a key. Like every line, the first gets a break before.

    `lenient` is for front matter, whose values need not be YAML.
    """
    text = f"\n{text}"
    parsable = text.translate(_PARSABLE)
    try:
        if form == "yaml":
            from syncer.formats.yaml_spans import lenient_spans, yaml_spans

            spans = lenient_spans(parsable, name) if lenient else yaml_spans(parsable, name)
        elif form == "requirements":
            items = [EntrySpan("value", *line.span(1), value=line[1]) for line in _REQUIREMENT.finditer(text)]
            spans = [EntrySpan("list", 0, len(text) - 1, "requirements", children=items)]
        else:
            scanner = _Scanner(parsable, form, name)
            spans = scanner.json_file() if form == "json" else scanner.toml_file()
        return build(text, EntrySpan("map", 0, len(text), children=spans))
    except ValueError:
        return None


class _Scanner:
    """Finds positions, which the standard parsers do not give. They still judge every value."""

    def __init__(self, text: str, form: Format, name: str) -> None:
        self.text, self.form, self.name = text, form, name
        self.at = self.count = 0
        self.blank, self.key, self.scalar = (re.compile(pattern, re.DOTALL) for pattern in _SYNTAX[form])

    def json_file(self) -> list[EntrySpan]:
        root = self._entry(1, keyed=False)
        root.key = ""
        return [root]

    def toml_file(self) -> list[EntrySpan]:
        import tomllib

        tables = [self._table(EntrySpan("map", 0, 0, key=""))]
        array = ""
        while self._peek():
            header = self._take(_TABLE)
            name = header[2].strip()
            table = self._table(EntrySpan("map", header.start(), self.at, f"[{name}]", inner=self.at))
            if header[1] == "[[":
                table.key, table.tag = None, f"[[{name}]]"
            if array and name.startswith(f"{array}."):  # belongs to the latest item of an array of tables
                tables[-1].children.append(table)
                tables[-1].end = table.end
            else:
                tables.append(table)
                array = name if table.key is None else ""
        tomllib.loads(self.text)
        return tables

    def _table(self, table: EntrySpan) -> EntrySpan:
        while self._peek() not in ("[", ""):
            table.children.append(self._entry(1, keyed=True))
        table.end = self.text.index("\n", table.children[-1].end if table.children else table.end)
        return table

    def _entry(self, depth: int, *, keyed: bool) -> EntrySpan:
        self.count += 1
        limits.enforce(self.name, "levels of nesting", depth, limits.NESTING)
        limits.enforce(self.name, "values", self.count, limits.DATA_NODES)
        self._peek()
        start = self.at
        key = self._take(self.key)[1].strip().strip('"') if keyed else None
        opening = self._peek()
        if opening not in ("[", "{"):
            value = self._value(self._take(self.scalar)[0])
            return EntrySpan("value", start, self.at, key, value)
        self.at += 1
        span = EntrySpan("map" if opening == "{" else "list", start, 0, key, inner=self.at, bracketed=True)
        closing = "}" if opening == "{" else "]"
        while self._peek() != closing:
            span.children.append(self._entry(depth + 1, keyed=opening == "{"))
            if self._peek() == ",":
                self.at += 1
            elif self._peek() != closing:
                raise UnreadableError
        span.end = self.at = self.at + 1
        return span

    def _value(self, spelled: str) -> str:
        if self.form == "json":
            value = json.loads(spelled)
        else:
            import tomllib

            value = tomllib.loads(f"value = {spelled}")["value"]
        return value if isinstance(value, str) else f"!{value}"

    def _peek(self) -> str:
        self._take(self.blank)
        return self.text[self.at : self.at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (match := pattern.match(self.text, self.at)):
            raise UnreadableError
        self.at = match.end()
        return match
