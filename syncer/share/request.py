"""What a person asks to share."""

from collections.abc import Sequence
from dataclasses import dataclass

from syncer.errors import SyncError


@dataclass(frozen=True)
class Sharing:
    """With no `names`, `text` or `page`: all that is tagged shared."""

    names: Sequence[str] = ()  # ids of changes or lessons, and paths
    text: str | None = None  # a new rule, or the new wording of a lesson
    why: str = ""
    under: str = ""
    topic: str = ""
    translation: str = ""
    page: str = ""  # a file
    publish: bool = False

    def __post_init__(self) -> None:
        from syncer.backflow.fragments import TOPIC_NAME

        is_about_rules = bool(self.names) or self.text is not None
        has_details = bool(self.under or self.topic or self.translation)
        if self.page and (is_about_rules or has_details):
            raise SyncError("A page is shared by itself, and as it is.", "Give --page with --why and --publish only.")
        if has_details and not is_about_rules:
            raise SyncError("--under, --for and --translation are about a rule.", "Add -m TEXT, or a change's id.")
        if self.under and self.topic:
            raise SyncError("A topic's rules have a section of their own.", "Give --under or --for, not both.")
        if self.topic and not TOPIC_NAME.fullmatch(self.topic):
            raise SyncError("A topic's name holds only letters, digits, _, + and -.", "Write it like --for python.")
