"""Merge the front matter of a Markdown file."""

from syncer.merge.data import merge_data
from syncer.merge.result import Merged


def merge_front_matter(base: str, ours: str, theirs: str) -> Merged:
    """Each text has its `---` fences, or is empty where the file has no front matter."""
    return merge_data("The front matter", "yaml", base, ours, theirs)
