"""The providers' keys that Kingfisher's catalogue knows. Its `Scanner` is offline; its `Validator` is never used."""

import re
from functools import cache
from typing import TYPE_CHECKING

from syncer.cache import remember
from syncer.disk import cache_folder

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Its rules expect code: a key that ends a sentence, or touches Chinese text, would be missed.
_PROSE = re.compile(r"[^ -~\n]|[.,:!?)*]+(?![!-~])")


def provider_keys(text: str) -> list[tuple[int, int]]:
    """Where they stand. Loading the rules is slow, so the places are cached; the text is not."""
    return remember("provider-keys", text, lambda: _scan(text))


def _scan(text: str) -> list[tuple[int, int]]:
    plain = _PROSE.sub(lambda found: " " * len(found[0]), text)  # ASCII, so that its offsets are the text's
    places = (finding.location for finding in _scanner().scan(plain + "\n") if finding.visible)
    return [(place["start_offset"], place["end_offset"]) for place in places]


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=cache_folder() / "scanner"), base64=False)
