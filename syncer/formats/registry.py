"""The one place that decides what kind of text a file holds."""

import re
from functools import cache
from typing import Literal

Format = Literal["markdown", "json", "toml", "yaml", "ignore", "attributes", "requirements", "lines", "code"]
DATA_FORMATS: tuple[Format, ...] = ("json", "toml", "yaml")

# Matched against the end of the path, in lower case. The first that fits counts, and `code` is what is left.
_ENDINGS: dict[Format, str] = {
    "markdown": r"\.(md|markdown|mdc|mdx|cursorrules|clinerules|windsurfrules|roorules|goosehints)|(^|/)\.rules"
    r"|(^|/)\.(clinerules|roo/rules[^/]*)/.*\.txt",
    "json": r"\.(json|jsonc|code-workspace)",
    "toml": r"\.toml",
    "yaml": r"\.(yml|yaml|cff)",
    "ignore": r"\.[^/]*ignore",
    "attributes": r"\.gitattributes",
    "requirements": r"(requirements|constraints)[^/]*\.(txt|in)|(^|/)requirements/[^/]+\.(txt|in)",
    "lines": r"\.(txt|ini|cfg|env|editorconfig)|(^|/)codeowners",  # merged as code, but each line is a change
}


@cache
def format_of(path: str) -> Format:
    return next((form for form, ending in _ENDINGS.items() if re.search(f"(?:{ending})$", path.lower())), "code")


def is_markdown(path: str) -> bool:
    return format_of(path) == "markdown"
