"""Merge the front matter of a Markdown file."""

from syncer.merge.data import merge_data
from syncer.merge.result import Conflict, Merged, assemble, one_sided
from syncer.text import lines


def merge_front_matter(base: str, ours: str, theirs: str) -> Merged:
    """Each text has its `---` fences, or is empty where the file has no front matter."""
    if merged := one_sided(base, ours, theirs):
        return merged
    if not ours or not theirs:
        return assemble([Conflict(ours, theirs)], blended=False)
    insides = ["".join(lines(text)[1:-1]) for text in (base, ours, theirs)]
    merged = merge_data("The front matter", "yaml", *insides, lenient=True)
    return assemble([lines(ours)[0], *merged.parts, lines(ours)[-1]], blended=merged.outcome == "blended")
