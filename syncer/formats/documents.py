"""Read and write a file by its format."""

from syncer.formats.document import Document, Piece, Rule
from syncer.formats.markdown import read_markdown
from syncer.formats.plain import read_code, read_lines, write_lines
from syncer.formats.registry import DATA_FORMATS, Format


def read_document(form: Format, text: str, name: str, like: Document | None = None) -> Document | None:
    """None for code, and for data that does not parse: neither has rules of its own. `name` is for messages."""
    if form == "markdown":
        return read_markdown(text, name, like)
    if form in DATA_FORMATS:
        from syncer.formats.data_rules import read_data_rules

        return read_data_rules(form, text, name)
    return None if form == "code" else read_lines(form, text)


def read_versions(form: Format, old: str, new: str, name: str) -> tuple[Document, Document]:
    """Two versions of one file, read in the same way."""
    first = read_document(form, old, name)
    second = read_document(form, new, name, first) if first else None
    return (first, second) if first and second else read_code(old, new)


def write_document(root: Piece, own: Document, pairs: list[tuple[Rule, Rule]]) -> str:
    """In the formatting of `own`. Each pair is one of its rules, and that rule in the other version."""
    if own.form == "markdown":
        from syncer.formats.markdown_style import style_of
        from syncer.formats.markdown_writer import joined, write_markdown

        return joined(write_markdown(root, style_of(own, pairs), own), root)
    if own.form in DATA_FORMATS:
        from syncer.formats.data_rules import write_data

        return write_data(root, pairs)
    return write_lines(root)


def same_wording(form: Format, one: str, other: str, name: str) -> bool:
    """Whether two texts differ at most in their formatting."""
    if one == other:
        return True
    first, second = (
        [(rule.role == "marker" or rule.scope, rule.wording) for rule in document.rules]
        for document in read_versions(form, one, other, name)
    )
    return first == second
