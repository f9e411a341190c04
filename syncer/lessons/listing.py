"""The lessons of some projects: listing them, finding one, and dismissing one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from syncer import likeness
from syncer.disk import config_folder, digest, save
from syncer.errors import SyncError
from syncer.hazards import scan as hazards
from syncer.lessons.locations import MemoryLocations
from syncer.lessons.memories import memories, read_body
from syncer.lessons.written import WrittenRules


@dataclass(frozen=True)
class Lesson:
    id: str
    text: str
    why: str
    how: str
    source: str  # the agent
    path: Path
    line: int
    project: Path
    similar: list[str]  # where the project's rules say something like it


@dataclass(frozen=True)
class LessonGroup:
    """One lesson, each time that it was learned. The wordings may differ a little."""

    learned: list[Lesson]

    @property
    def projects(self) -> list[Path]:
        return list(dict.fromkeys(lesson.project for lesson in self.learned))


@dataclass(frozen=True)
class LessonListing:
    groups: list[LessonGroup]  # those of the most projects first
    skipped: list[str]


def list_lessons(roots: Sequence[Path]) -> LessonListing:
    skipped: list[str] = []
    groups = _grouped(_waiting(roots, skipped))
    return LessonListing(sorted(groups, key=lambda group: -len(group.projects)), list(dict.fromkeys(skipped)))


def find_lesson(roots: Sequence[Path], lesson_id: str) -> Lesson | None:
    """With its text and reason. None if these projects have no such lesson waiting."""
    return next((lesson for lesson in _waiting(roots, []) if lesson.id == lesson_id.strip().lower()), None)


def dismiss(roots: Sequence[Path], lesson_ids: Iterable[str]) -> list[str]:
    """Hide the lessons in every project, each with the wordings that are listed with it. Returns the ids."""
    groups, before = list_lessons(roots).groups, _dismissed()
    ids_with = {one.id: [other.id for other in group.learned] for group in groups for one in group.learned}
    wanted = [name.strip().lower() for name in lesson_ids]
    if unknown := [name for name in wanted if name not in ids_with and name not in before]:
        raise SyncError(
            f"There is no lesson {unknown[0]}.", "Take the id from `wf-sync lessons`, with the same folders."
        )
    hidden = sorted({other for name in wanted for other in ids_with.get(name, [name])})
    save(_dismissed_file(), "".join(f"{name}\n" for name in sorted({*before, *hidden})).encode())
    return hidden


def _dismissed_file() -> Path:
    return config_folder() / "dismissed-lessons.txt"


def _dismissed() -> set[str]:
    path = _dismissed_file()
    return set(path.read_text("utf-8-sig", "replace").split()) if path.is_file() else set()


def _waiting(roots: Sequence[Path], skipped: list[str]) -> Iterator[Lesson]:
    dismissed = _dismissed()
    return (lesson for root in roots for lesson in _lessons_of(root, skipped) if lesson.id not in dismissed)


def _lessons_of(root: Path, skipped: list[str]) -> Iterator[Lesson]:
    locations, guidance = MemoryLocations(root, skipped), []
    for path, cli in locations.files().items():
        try:
            found = memories(path, read_body(path), cli, locations.is_this_project)
            guidance += [(path, cli.name, one) for one in found if one.is_guidance]
        except (SyncError, OSError) as error:
            skipped.append(error.cause if isinstance(error, SyncError) else f"{path}: {error.strerror}.")
    if not guidance:
        return
    written = WrittenRules(root, (one.text for _, _, one in guidance))
    for path, source, one in guidance:
        if (similar := written.similar_to(one.text)) is None:
            continue
        if secrets := hazards.secrets("\n".join([one.text, one.why, one.how])):
            skipped.append(f"{path}, line {one.start + 1}: the memory holds {secrets[0].what}.")
        else:
            name = f"m{digest(likeness.words(one.text))[:7]}"
            yield Lesson(name, one.text, one.why, one.how, source, path, one.start + 1, root, similar)


def _grouped(lessons: Iterable[Lesson]) -> list[LessonGroup]:
    groups: list[LessonGroup] = []
    index: likeness.Index[LessonGroup] = likeness.Index()
    for lesson in lessons:
        alike = (group for score, group in index.nearest(lesson.text) if score >= likeness.NEARLY_THE_SAME)
        if group := next((group for group in alike if _belongs(lesson, group)), None):
            group.learned.append(lesson)
        else:
            groups.append(LessonGroup([lesson]))
            index.add(lesson.text, groups[-1])
    return groups


def _belongs(lesson: Lesson, group: LessonGroup) -> bool:
    """An agent does not note one lesson twice in a project, so two of its notes that are alike are two lessons."""
    first = group.learned[0]
    is_second_note = any((one.project, one.source) == (lesson.project, lesson.source) for one in group.learned)
    return lesson.id == first.id or (not is_second_note and likeness.stance(lesson.text) == likeness.stance(first.text))
