"""Choose the merge for a kind of file."""

from syncer.formats.data import DATA_FORMATS
from syncer.formats.markdown import front_matter_end
from syncer.formats.registry import format_of, is_markdown
from syncer.merge.data import merge_data
from syncer.merge.front_matter import merge_front_matter
from syncer.merge.lines import join_lines, merge_lines
from syncer.merge.patterns import merge_patterns
from syncer.merge.prose import joined, merge_prose, split_front_matter
from syncer.merge.regions import narrowed
from syncer.merge.result import Merged, assemble
from syncer.merge.union import containing
from syncer.text import lines


def with_base(path: str, base: str, ours: str, theirs: str) -> Merged:
    form = format_of(path)
    if form in (*DATA_FORMATS, "requirements"):
        return merge_data(path, form, base, ours, theirs)
    if form in ("ignore", "attributes"):
        return merge_patterns(form, base, ours, theirs)
    if is_markdown(path):
        return merge_prose(path, base, ours, theirs)
    return merge_lines(base, ours, theirs)


def without_base(path: str, ours: str, theirs: str) -> Merged:
    form = format_of(path)
    if form in ("ignore", "attributes"):
        return merge_patterns(form, "", ours, theirs)
    if form in (*DATA_FORMATS, "requirements"):
        return merge_data(path, form, "", ours, theirs)
    if is_markdown(path) and front_matter_end(ours) and front_matter_end(theirs):
        (our_front, mine), (their_front, new) = map(split_front_matter, (ours, theirs))
        front = merge_front_matter("", our_front, their_front)
        return joined(front, _contained(mine, new))
    return _contained(ours, theirs) if form == "markdown" else join_lines(ours, theirs)


def _contained(ours: str, theirs: str) -> Merged:
    mine, new = lines(ours), lines(theirs)
    if longer := containing(mine, new):
        return assemble(longer, blended=True)
    return assemble(narrowed(mine, new), blended=True)
