"""What a project is called."""

import re

from syncer.changes.names import is_distinctive
from syncer.sync.baseline import Baseline

_NAMES_THE_PROJECT = re.compile(
    r"(?i)(project|package|repo|repository|app|module|service|distribution|import).*(name|slug)|^name$"
)


def own_names(baseline: Baseline) -> list[str]:
    """Its folder's name and the answers that name it."""
    variables = baseline.render.variables
    answers = [
        v.value for name, v in variables.items() if _NAMES_THE_PROJECT.search(name) and not v.choices and not v.secret
    ]
    names = [*(answer for answer in answers if isinstance(answer, str)), baseline.project.root.name]
    names.append(baseline.recipe.folder)
    return list(dict.fromkeys(filter(is_distinctive, names)))
